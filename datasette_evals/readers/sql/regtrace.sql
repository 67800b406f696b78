-- name: runs
select * from runs order by timestamp, run_id;
