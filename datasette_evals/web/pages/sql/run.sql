-- name: facts
select * from runs where id = :run;

-- name: variants
select
  coalesce(variant, '') as name, sum(passed) as passed, sum({judged}) as judged,
  sum(cost_usd) as cost_usd, sum(latency_s * timed) / sum(timed) as latency_s
from run_variants
where run_id = :run
group by 1
order by 1;

-- name: failures_of_metric
select result_id, min(id), metric, value, raw_value, threshold, coalesce(error, reason) as reason
from scores
where result_id in (select value from json_each(:ids)) and metric = :metric and passed = 0
group by result_id;

-- name: groups
select kind, name, passed, {judged} as judged
from run_groups
where run_id = :run
order by 1.0 * passed / {judged} nulls last, kind, name;

-- name: failures_of_theme
select
  scores.result_id, min(id), metric, value, raw_value, threshold, coalesce(error, reason) as reason
from _themed
cross join scores on scores.id = _themed.score_id
where _themed.result_id in (select value from json_each(:ids)) and theme_key = :theme
group by scores.result_id;
