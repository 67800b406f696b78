-- name: set_unjudged
insert into _settings (name, value) values ('unjudged', ?);

-- name: run_keys
select key from _run_keys;

-- name: pruned_keys
select key from _pruned;

-- name: tables
select name from sqlite_master where type in ('table', 'view') and name not like 'sqlite%';

-- name: stored_tables
select name from sqlite_master where type = 'table';

-- name: used_bytes
select (page_count - freelist_count) * page_size
from pragma_page_count, pragma_freelist_count, pragma_page_size;

-- name: root_pages
select rootpage from sqlite_master where rootpage order by tbl_name, name;
