-- name: remember_keys
insert into _pruned (key, under_commit, given)
select _run_keys.key, iif(evals_is_anonymous(undated, tool_id), coalesce(git_commit, ''), null),
  iif(:leave_no_trace, '{}', given)
from _run_keys
join runs on runs.id = _run_keys.run_id
join _run_facts on _run_facts.run_id = runs.id
where runs.id in (select value from json_each(:ids));

-- name: release_files
update _files set run_id = null where run_id in (select value from json_each(:ids));

-- name: delete_runs
delete from runs where id in (select value from json_each(:ids));

-- name: has_values
select 1 from {table} where {column} is not null and {rows} limit 1;

-- name: own_runs
id in (select value from json_each(:ids));

-- name: own_cases
id not in (select case_id from results where run_id not in (select value from json_each(:ids)));

-- name: owned_by_runs
run_id in (select value from json_each(:ids));

-- name: owned_by_results
result_id in (select id from results where run_id in (select value from json_each(:ids)));
