-- Permission rules for Datasette 1.0. :evals_denied holds a `Withheld` for each database.

-- name: deny_databases
select key as parent, null as child, 0 as allow, :evals_reason as reason
from json_each(:evals_denied);

-- name: deny_table
select denied.key as parent, name.value as child, 0 as allow, :evals_reason as reason
from json_each(:evals_denied) as denied, json_each(denied.value, '$.tables') as name;

-- name: deny_query
select database_name as parent, name as child, 0 as allow, :evals_reason as reason
from queries
join json_each(:evals_denied) as denied on denied.key = database_name
where source = :evals_source
  or name in (select value from json_each(denied.value, '$.users_queries'));
