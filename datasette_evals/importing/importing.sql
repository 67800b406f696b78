-- name: time_span
select min(started_at), max(started_at)
from main.runs
where id in (select value from json_each(?)) and git_commit = ? and not undated;

-- name: suites
select id, suite from runs;

-- name: set_main_branch
insert or replace into _settings (name, value) values ('main_branch', ?);

-- name: damage
pragma quick_check(1);
