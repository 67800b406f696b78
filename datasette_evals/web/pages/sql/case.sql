-- name: results
select results.id, run_id, suite, cases.key, case_id, input_key, variant, status, flaky
from cases
cross join results indexed by results_case on results.case_id = cases.id
cross join runs on runs.id = results.run_id
where cases.key in (select value from json_each(:keys))
order by sort_key desc, variant, results.id;

-- name: case
select * from cases where id = :id;

-- name: listed_runs
runs.id in (select value from json_each(?));

-- name: scores
select result_id, metric, value, threshold
from scores
where result_id in (select value from json_each(:ids));
