-- name: setups
select metric, max(lower_is_better), json_group_array(distinct threshold),
  json_group_array(distinct judge_model), max(max_value) - min(min_value), sum(scored)
from run_metrics
where run_id = :run and (:variant is null or coalesce(variant, '') = :variant)
group by metric
order by metric;

-- name: scores
select result_id, metric, scores.value
from json_each(?) as wanted
cross join scores on scores.result_id = wanted.value;

-- name: usage
select id, cost_usd, judge_cost_usd, total_tokens, latency_s
from results
where id in (select value from json_each(?));
