-- Conditions on runs.

-- name: any
true;

-- name: of_suite
suite = :suite;

-- name: within_suite
(:suite is null or suite = :suite);

-- name: without_commit_since
-- As for --commit, no job lasts more than a day.
git_commit is null and sort_key > :after and julianday(:head) - julianday(started_at) <= 1;

-- name: by_key
runs.id in (select run_id from _run_keys where key = :name);

-- name: id
tool_id = :name;

-- name: label
label = :name;

-- name: branch
git_branch = :name;

-- name: commit
-- Every commit that starts like the name, or like its short form.
runs.id in (
  select id from runs
  where git_commit >= substr(:name, 1, 7) and git_commit < substr(:name, 1, 7) || char(1114111)
);
