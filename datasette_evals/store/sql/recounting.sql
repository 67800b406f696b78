-- name: documents
select id, 'param', 1, params, null from runs where params like '{%' and json_valid(params)
union all
select run_id, 'meta', count(*), results.metadata, cases.metadata
from results
join cases on cases.id = results.case_id
where coalesce(results.metadata, cases.metadata) is not null
  and json_valid(coalesce(results.metadata, '{}')) and coalesce(results.metadata, '{') like '{%'
  and json_valid(coalesce(cases.metadata, '{}')) and coalesce(cases.metadata, '{') like '{%'
group by run_id, results.metadata, cases.metadata;

-- name: add
insert into _run_json_keys (run_id, scope, path, uses, numeric, irregular) values (?, ?, ?, ?, ?, ?);
