-- name: settings
pragma page_size = 32768;
pragma synchronous = off;
pragma journal_mode = memory;
pragma cache_size = -32000;
pragma temp_store = memory;

-- name: add_attachment
insert into attachments (key, uses, media_type, content) values (?, 0, ?, ?);
