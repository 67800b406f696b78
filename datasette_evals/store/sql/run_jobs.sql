-- name: read
select run_id, git_commit, git_branch, pr, base_commit, started_at, file, imported_at, policy
from {schema}.run_jobs
where run_id in (select value from json_each(?))
order by started_at, imported_at, git_commit, git_branch, file;

-- name: add
insert into main.run_jobs
  (run_id, git_commit, git_branch, pr, base_commit, started_at, file, imported_at, policy)
values
  (:run_id, :git_commit, :git_branch, :pr, :base_commit, :started_at, :file, :imported_at, :policy);
