-- name: declared_types
select name, type from pragma_table_info(?);

-- name: no_rows
select * from ({flat}) limit 0;

-- name: rows_of_run
select {columns} from ({flat})
where run_id = :run and (:variant is null or coalesce(variant, '') = :variant)
order by id;
