-- title: Repeated failures
-- description: Cases that failed or errored in more than one of their suite's newest 20 runs.
-- topic: failures

with recent as (
  select * from (
    select id, key, suite, started_at, count(*) over (partition by suite) as runs,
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
)
select
  cases.name as "case", failing.suite, failed_runs, min(recent.runs, 20) as of_runs,
  recent.started_at as last_failed, why.metric, why.reason, recent.key as run, case_key,
  results.variant, results.repeat
from failing
cross join results on results.id = failing.newest
cross join recent on recent.id = results.run_id
cross join cases on cases.id = results.case_id
cross join _reasons as why on why.result_id = results.id
order by failed_runs desc, failing.age, cases.name, failing.suite
limit 200
