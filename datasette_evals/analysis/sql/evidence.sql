-- name: names
select id, name from cases where id in (select value from json_each(?));

-- name: shown
select
  results.id, runs.key, cases.name, cases.key, results.variant, results.repeat, results.status,
  why.metric, why.value, why.raw_value, why.threshold, why.reason, results.output, cases.input
from results
cross join cases on cases.id = results.case_id
cross join runs on runs.id = results.run_id
cross join _reasons as why
where why.result_id = results.id
  and results.id in (select value from json_each(?));

-- name: scores
select metric, value, reason from scores where result_id = ? and value is not null order by id;
