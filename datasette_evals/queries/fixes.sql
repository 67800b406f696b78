-- title: Fixes
-- description: Cases that failed or errored in the base run and now pass. base and head take a run's key, label, commit or branch; left blank, each suite's newest job is compared with its baseline.
-- topic: change

with change as (
  select {change}
  from json_each(evals_changes(:base, :head, 'fixed', :suite, :branch))
)
select
  cases.name as "case", head.variant, head.status, base.status as was, why.metric, why.reason as old_reason,
  change.record, change.flaky, change.edited, head_run.suite, head_run.key as run, base_run.key as base_run,
  change.baseline, change.series, change.git_branch,
  cases.key as case_key, head.repeat
from change
{sides_of_change}
cross join _reasons as why
where why.result_id = base.id
order by change.place
