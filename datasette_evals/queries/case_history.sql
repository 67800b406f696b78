-- title: History of a case
-- description: One case in each series and job, newest first, also under its other names. case is its name or key; left blank, it is the newest failure.
-- topic: failures

with wanted as (
  select key, :suite as suite from cases where name = :case or key = :case
  union
  select * from (
    select cases.key, runs.suite
    from runs
    cross join results on results.run_id = runs.id
    cross join cases on cases.id = results.case_id
    where :case = '' and runs.id in (select value from json_each(evals_runs(:branch, :suite)))
    order by status not in ('failed', 'errored'), runs.sort_key desc, cases.name
    limit 1
  )
),
step as (
  select distinct
    json_extract(value, '$.result') as result_id, json_extract(value, '$.series') as series,
    json_extract(value, '$.place') as place, json_extract(value, '$.commit') as git_commit,
    json_extract(value, '$.branch') as git_branch, json_extract(value, '$.started_at') as started_at
  from wanted, json_each(evals_case_history(wanted.key, wanted.suite, :branch))
)
select
  cases.name as "case", coalesce(step.started_at, runs.started_at) as started_at, runs.key as run,
  runs.suite, results.variant, results.repeat, results.status, why.reason, series, step.git_commit,
  step.git_branch, cases.key as case_key
from step
cross join results on results.id = step.result_id
cross join cases on cases.id = results.case_id
cross join runs on runs.id = results.run_id
cross join _reasons as why
where why.result_id = results.id
order by runs.suite, place desc, series, runs.sort_key desc, results.repeat
