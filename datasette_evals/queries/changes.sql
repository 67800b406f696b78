-- title: Cases of a comparison
-- description: One group of a comparison: regressed, fixed, still_failing, still_passing, no_verdict, added or removed. Left blank, the cases that regressed, were fixed, added or removed.
-- topic: change

with change as (
  select {change}
  from json_each(evals_changes(:base, :head, :group, :suite, :branch))
)
select
  cases.name as "case", latest.variant, change."group", head.status, base.status as was, why.metric,
  why.reason, change.edited, runs.suite, runs.key as run, base_run.key as base_run,
  change.series, change.git_branch,
  cases.key as case_key, latest.repeat
from change
{sides_of_change}
cross join results as latest on latest.id = coalesce(head.id, base.id)
cross join runs on runs.id = latest.run_id
cross join _reasons as why
where why.result_id = latest.id
order by change.place
