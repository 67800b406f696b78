-- name: any_table
select 1 from sqlite_master limit 1;

-- name: settings
-- Large pages save an import a twentieth of its time, and make the smallest database 2 MB.
pragma page_size = 32768;
pragma synchronous = normal;
pragma cache_size = -32000;
pragma journal_size_limit = 33554432;

-- name: write_ahead_log
pragma journal_mode = wal;

-- name: checkpoint
pragma wal_checkpoint(passive);

-- name: attach
attach ? as incoming;

-- name: detach
detach incoming;
