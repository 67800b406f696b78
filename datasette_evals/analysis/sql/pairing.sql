-- name: results
select cases.key, variant, case_id, cases.input_key, flaky, status, results.id
from results
cross join cases on cases.id = results.case_id
where run_id = :run and (:variant is null or coalesce(variant, '') = :variant);
