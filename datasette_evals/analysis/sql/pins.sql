-- name: exist
select 1 from sqlite_master where name = '_pins';

-- name: create
create table if not exists _pins (
  run text primary key,
  sort_key text not null,
  base text,
  base_is_left_out integer not null,
  why text not null,
  flaky text not null
);

-- name: add
insert into _pins values (?, ?, ?, ?, ?, ?);

-- name: of_run
-- A run that has yet to happen shares the key of the newest one, but not its place in time.
select base, base_is_left_out, why, flaky from _pins where run = ? and sort_key = ?;
