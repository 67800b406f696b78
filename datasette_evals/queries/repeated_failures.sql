-- title: Repeated failures
-- description: Cases that failed or errored in more than one of their suite's newest 20 runs. of_runs counts those that hold the case.
-- topic: failures

with recent as (
  select * from (
    select id, key, suite, started_at,
      row_number() over (partition by suite order by sort_key desc) as age
    from runs
    where :suite in ('', suite)
  )
  where age <= 20
),
failing as (
  select recent.suite, cases.key as case_key, count(distinct recent.id) as failed_runs,
    min(recent.age) as age, results.id as newest
  from recent
  cross join results on results.run_id = recent.id and results.status in ('failed', 'errored')
  cross join cases on cases.id = results.case_id
  group by recent.suite, cases.key
  having failed_runs > 1
),
worst as (
  select failing.*, cases.name
  from failing
  cross join results on results.id = failing.newest
  cross join cases on cases.id = results.case_id
  order by failed_runs desc, age, cases.name, suite
  limit 200
)
select
  worst.name as "case", worst.suite, failed_runs, (
    select count(*) from recent
    where suite = worst.suite and exists (
      select 1 from results indexed by results_case
      where case_id in (select id from cases where key = case_key) and run_id = recent.id
    )
  ) as of_runs,
  recent.started_at as last_failed, why.metric, why.reason, recent.key as run, case_key,
  results.variant, results.repeat
from worst
cross join results on results.id = worst.newest
cross join recent on recent.id = results.run_id
cross join _reasons as why on why.result_id = results.id
order by failed_runs desc, worst.age, worst.name, worst.suite
