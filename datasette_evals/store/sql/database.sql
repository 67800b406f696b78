-- name: any_table
select 1 from sqlite_master limit 1;

-- name: settings
pragma page_size = {page_bytes};
pragma synchronous = normal;
pragma cache_size = -32000;
pragma journal_size_limit = 33554432;

-- name: scratch_settings
pragma synchronous = off;
pragma journal_mode = memory;

-- name: write_ahead_log
pragma journal_mode = wal;

-- name: cache
pragma cache_size = -32000;

-- name: checkpoint
pragma wal_checkpoint(passive);

-- name: read_only
pragma query_only = on;

-- name: vacuum
vacuum;

-- name: attach
attach ? as incoming;

-- name: detach
detach incoming;
