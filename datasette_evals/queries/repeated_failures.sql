-- title: Repeated failures
-- description: Cases that failed or errored in more than one of a series' last 20 jobs, outages apart. of_runs counts the jobs that hold the case.
-- topic: failures

with worst as (
  select
    json_extract(value, '$.result') as result_id, json_extract(value, '$.series') as series,
    json_extract(value, '$.failed') as failed_runs, json_extract(value, '$.runs') as of_runs,
    json_extract(value, '$.age') as age, json_extract(value, '$.last_failed') as last_failed,
    json_extract(value, '$.since') as failing_since
  from json_each(evals_repeated_failures(:suite, :branch, 200))
)
select
  cases.name as "case", runs.suite, failed_runs, of_runs, last_failed, failing_since, why.metric,
  why.reason, runs.key as run, series, cases.key as case_key, results.variant, results.repeat
from worst
cross join results on results.id = worst.result_id
cross join cases on cases.id = results.case_id
cross join runs on runs.id = results.run_id
cross join _reasons as why
where why.result_id = results.id
order by failed_runs desc, age, cases.name, series
