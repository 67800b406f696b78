-- title: Cost over time
-- description: What the application and the judges cost in each of the newest 500 runs that report either.
-- topic: runs
-- chart: line started_at both_usd suite

select
  key as run, suite, started_at, round(cost_usd, 8) as cost_usd,
  round(judge_cost_usd, 8) as judge_cost_usd,
  round(coalesce(cost_usd, 0) + coalesce(judge_cost_usd, 0), 8) as both_usd
from (
  select * from runs
  where :suite in ('', suite) and coalesce(cost_usd, judge_cost_usd) is not null
  order by sort_key desc
  limit 500
)
order by sort_key
