-- name: result
select run, "case", case_key, variant, repeat, retrieved from flat_results where id = ?;
