-- name: time_span
select min(started_at), max(started_at)
from main.runs
where id in (select value from json_each(?)) and git_commit = ? and not undated;

-- name: set_main_branch
insert or replace into _settings (name, value) values ('main_branch', ?);

-- name: describe_job
-- Importing a job again brings its policy up to date. New runs may have a newer base than the old.
update main.run_jobs
set base_commit = iif(:has_new_runs, coalesce(base_commit, :base_commit), coalesce(:base_commit, base_commit)),
  policy = coalesce(:policy, policy)
where git_commit = :git_commit and (:git_branch is null or git_branch = :git_branch)
  and (base_commit, policy) is not (coalesce(:base_commit, base_commit), coalesce(:policy, policy));

-- name: suites_of_runs
select distinct suite from main.runs where id in (select value from json_each(?));

-- name: suites_of_new_names
select distinct suite
from main._files
cross join main.runs on runs.id = _files.run_id
where origin in (select value from json_each(?)) and not exists (
  select 1 from main.runs as other
  where other.suite = runs.suite and other.source_file = runs.source_file and other.id != runs.id
);
