-- name: results
select distinct results.id
from cases
cross join results indexed by results_case on results.case_id = cases.id
cross join json_each(:runs) as chosen
where (cases.key = :case or cases.name = :case)
  and results.run_id = json_extract(chosen.value, '$[0]')
  and {is_variant(results.variant, json_extract(chosen.value, '$[1]'))};

-- name: case_keys
select cases.key
from _run_keys
cross join cases
cross join results indexed by results_case
  on results.case_id = cases.id and results.run_id = _run_keys.run_id
where _run_keys.key = ? and cases.name = ?;

-- name: metrics
select distinct metric from run_metrics where run_id = (select id from runs where key = ?);

-- name: present_keys
-- The keys that runs had before a fuller file of them came.
select _run_keys.key, runs.key
from _run_keys
join runs on runs.id = _run_keys.run_id
where _run_keys.key not in (select key from runs);

-- name: without_run
-- A condition on reviews.
not exists (select 1 from _run_keys where _run_keys.key = :run)
  and run = :run and :case in ("case", case_key) and (:variant is null or variant = :variant)
  and (:repeat is null or repeat = :repeat) and metric is :metric and reviewer = :reviewer;
