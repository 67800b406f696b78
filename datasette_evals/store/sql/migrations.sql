-- name: create_record
-- sqlite-utils' record of migrations. A new database needs none run, and so need not load it.
create table if not exists _sqlite_migrations (
  id integer primary key, migration_set text, name text, applied_at text
);

-- name: record
insert into _sqlite_migrations (migration_set, name, applied_at)
values (?, ?, strftime('%Y-%m-%d %H:%M:%f+00:00'));

-- name: object
select type, name, sql from sqlite_master where lower(name) = ?;

-- name: rename_column
alter table {table} rename column "{column}" to {name};
