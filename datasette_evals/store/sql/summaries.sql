-- Run in this order on a stage, whose runs have no summaries yet.

-- name: variants
insert into run_variants (
  run_id, variant, provider, model, total, passed, failed, errored, skipped, unscored,
  cost_usd, judge_cost_usd, input_tokens, output_tokens, total_tokens, timed, latency_s,
  latency_max_s
)
select
  run_id, variant, provider, model, count(*), sum(status = 'passed'), sum(status = 'failed'),
  sum(status = 'errored'), sum(status = 'skipped'), sum(status = 'unscored'),
  sum(cost_usd), sum(judge_cost_usd), sum(input_tokens), sum(output_tokens), sum(total_tokens),
  count(latency_s), avg(latency_s), max(latency_s)
from results
group by run_id, variant, provider, model;

-- name: percentiles
with ranked as (
  select run_id, variant, provider, model, latency_s, cume_dist() over (
    partition by run_id, variant, provider, model order by latency_s
  ) as share
  from results
  where latency_s is not null
)
update run_variants
set latency_p50_s = p50, latency_p90_s = p90, latency_p95_s = p95, latency_p99_s = p99
from (
  select run_id, variant, provider, model,
    min(latency_s) filter (where share >= 0.5) as p50,
    min(latency_s) filter (where share >= 0.9) as p90,
    min(latency_s) filter (where share >= 0.95) as p95,
    min(latency_s) filter (where share >= 0.99) as p99
  from ranked
  group by run_id, variant, provider, model
) as found
where (found.run_id, found.variant, found.provider, found.model)
  is (run_variants.run_id, run_variants.variant, run_variants.provider, run_variants.model);

-- name: runs
update runs
set model = totals.model, cost_usd = totals.cost_usd, judge_cost_usd = totals.judge_cost_usd,
  latency_s = totals.latency_s
from (
  select run_id, replace(group_concat(distinct model), ',', ', ') as model,
    sum(cost_usd) as cost_usd, sum(judge_cost_usd) as judge_cost_usd,
    sum(latency_s * timed) / sum(timed) as latency_s
  from run_variants
  group by run_id
) as totals
where totals.run_id = runs.id;

-- name: groups
with by_case as (
  select run_id, tags, directory, count(*) as total, sum(status = 'passed') as passed,
    sum(status = 'failed') as failed, sum(status = 'errored') as errored
  from results
  cross join cases on cases.id = results.case_id
  where tags is not null or directory is not null
  group by run_id, tags, directory
)
insert into run_groups
select run_id, 'tag', tag.value, sum(total), sum(passed), sum(failed), sum(errored)
from by_case, json_each(tags) as tag
group by run_id, tag.value
union all
select run_id, 'directory', directory, sum(total), sum(passed), sum(failed), sum(errored)
from by_case
where directory is not null
group by run_id, directory;
