-- title: Metrics over time
-- description: Each metric's mean in each run, up to the newest 1,000 points. left_out counts the scores that have no number.
-- topic: runs
-- chart: line started_at mean metric

select run, suite, started_at, metric, mean, scored, left_out
from (
  select
    runs.key as run, suite, started_at, sort_key, metric,
    round(sum(mean * scored) / sum(scored), 6) as mean,
    sum(scored) as scored, sum(left_out) as left_out
  from runs
  cross join run_metrics on run_metrics.run_id = runs.id
  where :suite in ('', suite) and :metric in ('', metric)
  group by sort_key, metric
  order by sort_key desc, metric desc
  limit 1000
)
order by sort_key, metric
