-- name: failed
select key, input_key from cases where id in (
  select case_id from results
  where run_id in (select value from json_each(?)) and status in ('failed', 'errored')
);

-- name: of_variant
{is_variant(results.variant, :variant)};
