-- name: with_same_input
select distinct key from cases where input_key in (select input_key from cases where key = ?);

-- name: suites
select distinct suite
from cases
cross join results indexed by results_case on results.case_id = cases.id
cross join runs on runs.id = results.run_id
where cases.key = ?;

-- name: jobs
select coalesce(git_commit, command, runs.key), cases.key
from cases
cross join results indexed by results_case on results.case_id = cases.id
cross join runs on runs.id = results.run_id
cross join _run_facts on _run_facts.run_id = runs.id
where cases.key in (select value from json_each(?)) and suite = ?;
