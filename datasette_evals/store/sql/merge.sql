-- name: copies
-- Facts come first, so that a column of the same name that a user added to runs is not read.
select facts.*, runs.*, (
  select json_group_array(key) from {schema}._run_keys where run_id = runs.id
) as all_keys
from {schema}.runs
join {schema}._run_facts as facts on facts.run_id = runs.id
where runs.id in (select value from json_each(?))
order by runs.id;

-- name: sharing_a_key
select distinct run_id from main._run_keys where key in (select value from json_each(?));

-- name: lost
-- A result of the stored run that the incoming one does not have.
select cases.key, variant, repeat, status, output
from main.results cross join main.cases on cases.id = results.case_id
where run_id = :stored
except
select cases.key, variant, repeat, status, output
from incoming.results cross join incoming.cases on cases.id = results.case_id
where run_id = :incoming
limit 1;

-- name: pruned
select rowid, given from main._pruned
where key in (select value from json_each(:keys))
  and (under_commit is null or :commit is null or under_commit = :commit);

-- name: unprune
delete from main._pruned where rowid in (select value from json_each(?));

-- name: upsert
insert into main.{} ({}) values ({}) on conflict ({}) do update set {};

-- name: add_keys
insert or ignore into main._run_keys (run_id, key) select ?, value from json_each(?);

-- name: adopt_settings
-- What a site could not judge, the database that takes in its runs may.
insert or ignore into main._settings (name, value)
select name, value from incoming._settings where name != 'unjudged';
