-- title: Pass rate over time
-- description: The pass rate of each of the newest 500 runs.
-- topic: runs
-- chart: line started_at pass_rate suite

select key as run, suite, label, started_at, round(pass_rate, 4) as pass_rate, passed, total
from (
  select * from runs
  where :suite in ('', suite) and pass_rate is not null
  order by sort_key desc
  limit 500
)
order by sort_key
