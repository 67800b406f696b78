-- name: declared_types
select name, type from pragma_table_info(?);

-- name: no_rows
select * from ({flat}) limit 0;

-- name: rows_of_run
select {columns} from ({flat}) as flat
where run_id = :run and {is_variant(variant, :variant)} {among}
order by id;

-- name: chosen_results
select id from results
where run_id = :run and {is_variant(variant, :variant)} and {condition}
order by id;

-- name: is_reviewed
exists (
  select 1 from _review_outcomes
  where result_id = results.id and coalesce(overall = :outcome, true)
);

-- name: passage_keys
(select retrieved from results where id = flat.id);

-- name: rows_by_id
select {columns} from ({flat}) as flat where id in (select value from json_each(?));
