-- title: History of a case
-- description: One case in every run, newest first. case is its name or key; left blank, it is the newest failure.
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
)
select
  cases.name as "case", runs.started_at, runs.key as run, runs.suite, results.variant,
  results.repeat, results.status, why.reason, cases.key as case_key
from cases
cross join results on results.case_id = cases.id
cross join runs on runs.id = results.run_id
cross join _reasons as why on why.result_id = results.id
where cases.key in wanted and :suite in ('', runs.suite)
order by runs.sort_key desc, results.variant, results.repeat
