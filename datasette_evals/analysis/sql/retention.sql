-- A temporary view hides the table of the same name from this one connection.

-- name: hide_runs
create temp view runs as select * from main.runs where id not in ({ids});

-- name: hide_jobs
create temp view run_jobs as select rowid, * from main.run_jobs where run_id not in ({ids});
