-- title: History of a case
-- description: One case in every run, newest first, also under its other names. case is its name or key; left blank, it is the newest failure.
-- topic: failures

with wanted as (
  select key from cases where name = :case or key = :case
  union
  select * from (
    select cases.key
    from results
    join cases on cases.id = results.case_id
    where :case = '' and run_id = (
      select id from runs where :suite in ('', suite) and total order by sort_key desc limit 1
    )
    order by status not in ('failed', 'errored'), cases.name
    limit 1
  )
),
renamed as (
  select of_suite.key as suite, other.value as key
  from wanted, json_each(evals_renames(wanted.key)) as of_suite, json_each(of_suite.value) as other
)
select
  cases.name as "case", runs.started_at, runs.key as run, runs.suite, results.variant,
  results.repeat, results.status, why.reason, cases.key as case_key
from cases
cross join results on results.case_id = cases.id
cross join runs on runs.id = results.run_id
cross join _reasons as why on why.result_id = results.id
where cases.key in (select key from wanted union select key from renamed)
  and (cases.key in wanted or (runs.suite, cases.key) in renamed) and :suite in ('', runs.suite)
order by runs.sort_key desc, results.variant, results.repeat
