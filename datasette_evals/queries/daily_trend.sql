-- title: Pass rate by day
-- description: All results of a day (UTC) taken together, for the newest 500 days and suites.
-- topic: runs
-- chart: line day pass_rate suite

select * from (
  select
    date(started_at) as day, suite, count(*) as runs, sum(total) as total, sum(passed) as passed,
    {pass_rate},
    round(sum(cost_usd), 8) as cost_usd
  from runs
  where :suite in ('', suite)
  group by day, suite
  order by day desc, suite
  limit 500
)
order by day, suite
