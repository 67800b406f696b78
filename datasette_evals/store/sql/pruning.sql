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
