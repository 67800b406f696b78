-- name: settings
select * from _settings where name != 'unjudged';

-- name: views
select sql from sqlite_master where type = 'view' order by name;

-- name: reviewed_runs
-- A review links to the run that it was made on only while the site holds that run.
select distinct run from reviews where run in (select key from _run_keys) order by run;

-- name: run
select * from runs where id = ?;

-- name: namesakes
-- An address names a run by a key, and another run can come to have that key too.
select * from _run_keys where key in (select key from _run_keys where run_id = ?);

-- name: owned_by_runs
select * from {table} where run_id = ?;

-- name: owned_by_results
select * from {table} where result_id in (select id from results where run_id = ?);

-- name: patterns
select key, name, theme from _patterns where key in (select pattern from _failures where run_id = ?);

-- name: themes
select * from _themed where run_id = ?;
