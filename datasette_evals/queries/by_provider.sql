-- title: Pass rate by provider
-- description: The totals of each provider (or model, where the tool names no provider) in one run, or in the newest run of each suite.
-- topic: groups
-- chart: bar provider pass_rate

select
  coalesce(provider, model, '(none)') as provider,
  sum(total) as total, sum(passed) as passed, sum(failed) as failed, sum(errored) as errored,
  round(1.0 * sum(passed) / sum(passed + failed + errored), 4) as pass_rate,
  round(sum(cost_usd), 8) as cost_usd, round(sum(latency_s * timed) / sum(timed), 3) as latency_s
from run_variants
where run_id in (select value from json_each(evals_runs(:run, :suite)))
group by 1
order by pass_rate, 1
