-- title: Errors
-- description: Results that could not be judged because the application or a judge broke, newest first.
-- topic: failures

select
  cases.name as "case", results.variant, why.metric, why.reason as error, runs.suite,
  runs.started_at, runs.key as run, cases.key as case_key, results.repeat
from runs
cross join results on results.run_id = runs.id
cross join cases on cases.id = results.case_id
cross join _reasons as why
where why.result_id = results.id
  and +runs.id in (select value from json_each(evals_history(:run, :suite)))
  and {of_variant}
  and results.status = 'errored'
order by runs.sort_key desc, cases.name, results.variant, results.repeat
