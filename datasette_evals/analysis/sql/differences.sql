-- name: setup
select (
  select group_concat(model, ', ') from (
    select distinct model from run_variants
    where run_id = :run and (:variant is null or coalesce(variant, '') = :variant)
    order by model
  )
), params, prompts
from runs
where id = :run;
