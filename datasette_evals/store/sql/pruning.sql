-- name: remember_keys
-- A run with no id and no time shares its other keys with equal runs of other commits.
insert or ignore into _pruned (key)
select _run_keys.key
from _run_keys
join runs on runs.id = _run_keys.run_id
where runs.id in (select value from json_each(?))
  and (_run_keys.key = runs.key or not runs.undated or runs.tool_id is not null);

-- name: release_files
update _files set run_id = null where run_id in (select value from json_each(?));

-- name: delete_runs
delete from runs where id in (select value from json_each(?));

-- name: merge_index
insert into {table}_fts({table}_fts) values ('optimize');

-- name: vacuum
vacuum;

-- name: empty_log
pragma wal_checkpoint(truncate);
