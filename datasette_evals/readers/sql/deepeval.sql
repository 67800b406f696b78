-- name: runs
select created_at, payload_json from test_runs order by id;
