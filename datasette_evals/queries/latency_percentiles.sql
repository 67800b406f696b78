-- title: Latency percentiles
-- description: Latency in seconds, by nearest rank, for each variant in one run, or in the newest run of each suite.
-- topic: cost
-- chart: bar series p95_s

select
  suite, variant, key as run, timed as results, round(run_variants.latency_s, 4) as mean_s,
  latency_p50_s as p50_s, latency_p90_s as p90_s, latency_p95_s as p95_s, latency_p99_s as p99_s,
  latency_max_s as max_s, suite || coalesce(' / ' || variant, '') as series
from run_variants
join runs on runs.id = run_variants.run_id
where timed and run_id in (select value from json_each(evals_runs(:run, :suite)))
order by p95_s desc, suite, variant
