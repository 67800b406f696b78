-- title: Failures
-- description: Results that failed or errored, each with its reason: in one run, or in each suite's latest job on main.
-- topic: failures

select
  cases.name as "case", results.variant, results.status, why.metric, why.value, why.threshold,
  why.reason, runs.suite, runs.key as run, cases.key as case_key, results.repeat
from runs
cross join results on results.run_id = runs.id
cross join cases on cases.id = results.case_id
cross join _reasons as why
where why.result_id = results.id
  and runs.id in (select value from json_each(evals_runs(:run, :suite)))
  and {of_variant}
  and results.status in ('failed', 'errored')
order by runs.sort_key desc, cases.name, results.variant, results.repeat
