-- A source has the faceted column as `value`, and says how many rows (n) each of its own stands
-- for, how many of those passed, and how many had a verdict. The by_* summaries have some of a
-- large table's columns, with the same names and affinities.

-- name: scan
-- The limit has SQLite work out `value` only once a row.
select {column} as value, 1 as n, {n_passed} as n_passed, {n_judged} as n_judged
from {table} {where} limit -1;

-- name: ids
select {rows.key} from {rows.table} {rows.where} {order} limit {limit};

-- name: among
where {key} in (select listed.value from json_each('[{ids}]') as listed limit {limit});

-- name: summary
select {column} as value, n, n_passed, n_judged from ({summary}) as {rows.table} {rows.where};

-- name: with_runs
select summary.*, {columns} from ({summary}) as summary
cross join flat_runs on flat_runs.id = summary.run_id;

-- name: by_status
select * from (
  select run_id, variant, provider, model, cast(verdict.column1 as text) as status,
    case verdict.column1 when 'passed' then passed when 'failed' then failed
      when 'errored' then errored when 'skipped' then skipped else unscored end as n,
    iif(verdict.column1 = 'passed', passed, 0) as n_passed,
    case verdict.column1 when 'passed' then passed when 'failed' then failed
      when 'errored' then errored else 0 end as n_judged
  from run_variants
  cross join (values ('passed'), ('failed'), ('errored'), ('skipped'), ('unscored')) as verdict
)
where n;

-- name: by_metric
select * from (
  select run_id, variant, provider, metric, cast(verdict.column1 as integer) as passed,
    case verdict.column1 when 1 then passed when 0 then failed
      else scored + left_out - passed - failed end as n,
    iif(verdict.column1, passed, 0) as n_passed,
    case verdict.column1 when 1 then passed when 0 then failed else 0 end as n_judged
  from run_metrics
  cross join (values (1), (0), (null)) as verdict
)
where n;

-- name: by_bins
select run_id, variant, provider, model, status, metric, passed, type,
  bins as {column}, 1 as n, {n_passed} as n_passed, {n_judged} as n_judged
from _run_bins
where measure = '{measure}';

-- name: by_directory
select run_id, name as directory, total as n, passed as n_passed,
  {judged} as n_judged
from run_groups
where kind = 'directory';

-- name: by_tag
select run_id, json_array(name) as tags, total as n, passed as n_passed,
  {judged} as n_judged
from run_groups
where kind = 'tag';

-- name: values
select value, sum(n), sum(n_passed), sum(n_judged)
from ({source})
where value is not null
group by 1
order by 2 desc, 1
limit {limit};

-- name: items
with lists as (
  select value as list, sum(n) as n, sum(n_passed) as n_passed, sum(n_judged) as n_judged
  from ({source})
  group by 1
)
select item, sum(n), sum(n_passed), sum(n_judged)
from (
  select distinct list, item.value as item, n, n_passed, n_judged
  from lists, json_each(iif(json_valid(list), list, null)) as item
)
where item is not null
group by 1
order by 2 desc, 1
limit {limit};

-- name: days
select substr(value, 1, 10), sum(n), sum(n_passed), sum(n_judged)
from ({source})
where date(substr(value, 1, 10), '+0 days') = substr(value, 1, 10) and value between '1' and '9999'
group by 1
order by 1;

-- name: stored_bins
select n_passed, n_judged, '[' || group_concat(value) || ']' from ({source}) group by 1, 2;

-- name: is_number
typeof(value) in ('integer', 'real') and value between -1e300 and 1e300;

-- name: extent
select min(value), max(value), min(typeof(value) = 'integer') from ({source}) where {is_number};

-- name: bin_below
when value < {edge} then {place};

-- name: bins
-- The same comparisons as a bar's filter makes; arithmetic would round differently at an edge.
select case {below} end, sum(n), sum(n_passed), sum(n_judged)
from ({source})
where {is_number}
group by 1;
