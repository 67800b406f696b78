-- name: reports
select * from reports order by generated_at;

-- name: executions
select * from execution_runs where report_id = ? order by rowid;

-- name: invocations
select invocations.*
from execution_runs join invocations using (execution_id)
where report_id = ?
order by invocations.id;

-- name: evaluations
select evaluator_results.*
from execution_runs join evaluator_results using (execution_id)
where report_id = ?
order by evaluator_results.id;

-- name: documented_runs
select * from evaluation_runs order by timestamp, run_id;

-- name: documented_cases
select * from test_cases where run_id = ? order by rowid;
