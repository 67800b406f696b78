-- A map holds incoming ids and the stored ids that they become.

-- name: create_map
create temp table if not exists {table}_map (source integer primary key, target integer);

-- name: map_runs
insert into runs_map select value, cast(key as integer) from json_each(?);

-- name: free_id
select coalesce(max(id), 0) + 1 from main.{table};

-- name: lowest_id
select coalesce(min(id), 0) from incoming.{table};

-- name: row_count
select count(*) from incoming.{table};

-- name: insert_trigger
select sql from main.sqlite_master where name = '{table}_fts_insert';

-- name: stored_cases
select distinct case_id from main.results where run_id in (select target from runs_map);

-- name: match_results
insert into results_map
select max(source), max(target)
from (
  select results.id as source, null as target, runs_map.target as run_id, key, variant, repeat
  from incoming.results
  join runs_map on runs_map.source = results.run_id
  join incoming.cases on cases.id = results.case_id
  union all
  select null, results.id, results.run_id, cases.key, results.variant, results.repeat
  from main.results
  join main.cases on cases.id = results.case_id
  where results.run_id in (select target from runs_map)
)
group by run_id, key, variant, repeat
having count(source) and count(target);

-- name: drop_unmatched_results
delete from main.results
where run_id in (select target from runs_map) and id not in (select target from results_map);

-- name: match_children
insert into {table}_map
select max(source), max(target)
from (
  select child.id as source, null as target, results_map.target as result_id, {kind},
    row_number() over (partition by child.result_id, {kind} order by child.id) as place
  from incoming.{table} as child
  join results_map on results_map.source = child.result_id
  union all
  select null, id, result_id, {kind}, row_number() over (partition by result_id, {kind} order by id)
  from main.{table}
  where result_id in (select target from results_map)
)
group by result_id, {kind}, place
having count(*) = 2;

-- name: drop_unmatched_children
delete from main.{table}
where result_id in (select target from results_map) and id not in (select target from {table}_map);

-- name: add_uses
insert into main.{table} (key, uses, {content})
select item.key, counted.uses, {values}
from (
  select listed.rowid as source, sum(times) as uses
  from (
    select {column} as keys, count(*) as times
    from incoming.results
    where run_id in (select source from runs_map) and {column} is not null
    group by {column}
  )
  cross join json_each(keys) as used
  cross join incoming.{table} as listed on listed.key = used.value
  group by source  -- So that the text is read in the order in which it lies in the file.
) as counted
cross join incoming.{table} as item on item.rowid = counted.source
where true
on conflict (key) do update set uses = uses + excluded.uses;

-- name: release_uses
update main.{table} set uses = {table}.uses - counted.uses
from (
  select value as key, count(*) as uses
  from main.results, json_each(results.{column})
  where results.id in (select target from results_map)
  group by value
) as counted
where counted.key = {table}.key;

-- name: drop_unused
delete from main.{table}
where uses <= 0 and key in (
  select value
  from main.results, json_each(results.{column})
  where results.id in (select target from results_map)
);

-- name: copy_cases
insert into main.cases (id, {columns})
select id + ?, {columns}
from incoming.cases
where id in (select case_id from incoming.results where run_id in (select source from runs_map))
order by id
on conflict (version) do nothing;

-- name: map_cases
insert into cases_map
select source.id, target.id
from incoming.cases as source
cross join main.cases as target on target.version = source.version;

-- name: mapped_id
(select target from {table}_map where source = copied.{column});

-- name: kept_or_moved_id
coalesce((select target from {table}_map where source = copied.{column}), {column} + :{table});

-- name: wanted_results
:every_run or +run_id in (select source from runs_map);

-- name: wanted_children
:every_run
or +result_id in (select id from incoming.results where run_id in (select source from runs_map));

-- name: copy
insert into main.{table} ({columns})
select {values}
from incoming.{table} as copied
where {wanted}
order by copied.id
on conflict (id) do update set {updates};

-- name: clear_summary
delete from main.{table} where run_id in (select target from runs_map);

-- name: copy_summary
insert into main.{table} ({columns})
select {values}
from incoming.{table} as copied
where run_id in (select source from runs_map)
order by copied.rowid;

-- name: drop_unused_cases
delete from main.cases
where id in (select value from json_each(?))
  and not exists (select 1 from main.results where case_id = cases.id);
