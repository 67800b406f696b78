-- name: settings
pragma page_size = 32768;
pragma synchronous = off;
pragma journal_mode = memory;
pragma cache_size = -8000;
pragma temp_store = memory;
create temp table directions (run_id integer, metric text, primary key (run_id, metric));

-- name: note_directions
insert into directions select ?, value from json_each(?);

-- name: add_attachment
insert into attachments (key, uses, media_type, content) values (?, 0, ?, ?);

-- name: index_keys
create index _run_keys_run on _run_keys(run_id);
