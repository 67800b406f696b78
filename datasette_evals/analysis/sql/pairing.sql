-- name: results
select cases.key, variant, case_id, cases.input_key, flaky, status, results.id
from results
cross join cases on cases.id = results.case_id
where run_id = :run and (:variant is null or coalesce(variant, '') = :variant);

-- name: without_twin
and not exists (
  select 1 from results as twin indexed by results_case
  where twin.case_id = results.case_id and twin.run_id = :other and twin.status = results.status
    and (:other_variant is null or coalesce(twin.variant, '') = :other_variant)
    and (not :by_variant or twin.variant is results.variant)
);
