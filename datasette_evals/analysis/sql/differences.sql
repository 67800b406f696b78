-- name: setup
select (
  select json_group_array(distinct model) from run_variants
  where run_id = :run and {is_variant(variant, :variant)}
), prompts
from runs
where id = :run;

-- name: case_texts
select id, input, expected, details from cases where id in (select value from json_each(?));

-- name: judging
select result_id, metric, threshold, judge_model
from json_each(?) as wanted
cross join scores on scores.result_id = wanted.value;
