-- name: keys
select scope, path,
  sum(uses) filter (where :runs is null or run_id in (select value from json_each(:runs))) as uses,
  min(numeric)
from main._run_json_keys
group by scope, path
order by scope desc, uses desc, path;

-- name: number
json_extract({document}, {path});

-- name: text
case json_type({document}, {path}) when 'true' then 'true' when 'false' then 'false'
  else json_extract({document}, {path}) end;

-- name: child
(select value from json_each({document}) where key = {key} and type = 'object');

-- name: leaf
(select iif(type in ('true', 'false'), type, value) from json_each({document}) where key = {key});
