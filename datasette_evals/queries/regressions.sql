-- title: Regressions
-- description: Cases that passed in the base run and now fail or error. base and head take a run's key, label, commit or branch; left blank, each suite's newest job is compared with its baseline.
-- topic: change

with change as (
  select {change}
  from json_each(evals_changes(:base, :head, 'regressed', :suite, :branch))
)
select
  cases.name as "case", head.variant, head.status, why.metric, why.value, why.threshold, why.reason,
  change.record, change.flaky, change.edited, head_run.suite, head_run.key as run, base_run.key as base_run,
  change.baseline, change.series, change.git_branch,
  cases.key as case_key, head.repeat
from change
{sides_of_change}
cross join _reasons as why
where why.result_id = head.id
order by change.place
