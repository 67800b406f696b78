-- name: search_triggers
select name from sqlite_master where type = 'trigger' and name glob '*_fts_*';

-- name: settings
pragma journal_mode = off;
pragma synchronous = off;
pragma secure_delete = on;
pragma cache_size = -64000;

-- name: take_case_ids
create temp table moved (id integer primary key, earlier_id);
insert into moved
select new.id, old.id from main.cases as new join previous.cases as old using (version)
where old.id not in (select id from main.cases);
update main.cases set id = earlier_id from moved where moved.id = cases.id;
update main.results set case_id = earlier_id from moved where moved.id = results.case_id;

-- name: code
select type, name, sql from {schema}.sqlite_master where type in ('view', 'trigger') order by rowid;

-- name: tables
-- Adding a run changes sqlite_sequence, so that comes last.
select name from public.sqlite_master where type = 'table' order by name = 'sqlite_sequence', rowid;

-- name: columns
select name, pk from pragma_table_info(?, 'public');

-- name: delete_others
delete from main.{table} as old
where not exists (select 1 from public.{table} as new where {same_row})
{returning};

-- name: add_missing
insert into main.{table} ({columns})
select {values} from public.{table} as new
where not exists (select 1 from main.{table} as old where {same_key})
order by {keys}
{returning};

-- name: next_id
-- Search lists a result's passages in the order of their ids.
(select coalesce(max(id), 0) from main.passages) + row_number() over (order by new.id);

-- name: count_uses
update main.{table} as old set uses = new.uses
from public.{table} as new
where new.key = old.key and new.uses != old.uses;

-- name: runs_by_run_id
select value from json_each(?);

-- name: runs_by_result_id
select run_id from public.results where id in (select value from json_each(?));

-- name: runs_by_id
select distinct run_id from public.results where case_id in (select value from json_each(?));

-- name: runs_by_key
select distinct run_id from public.results, json_each(results.{}) as used
where used.value in (select value from json_each(?));

-- name: free_share
select 1.0 * freelist_count / page_count from pragma_freelist_count, pragma_page_count;
