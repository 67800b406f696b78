-- name: one_file
pragma journal_mode = delete;

-- name: set_unjudged
insert into _settings (name, value) values ('unjudged', ?);

-- name: has_id
select 1 from {}s where id = ?;

-- name: run_keys
select key from _run_keys;

-- name: pruned_keys
select key from _pruned;

-- name: tables
select name from sqlite_master where type in ('table', 'view') and name not like 'sqlite%';

-- name: stored_tables
select name from sqlite_master where type = 'table';

-- name: count
select count(*) from {};

-- name: used_bytes
select (page_count - freelist_count) * page_size
from pragma_page_count, pragma_freelist_count, pragma_page_size;

-- name: root_pages
select rootpage from sqlite_master where rootpage order by tbl_name, name;

-- name: page_size
pragma page_size;
