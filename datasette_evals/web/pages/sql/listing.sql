-- name: results
select results.id, cases.key, results.variant, {directory} as heading
from results
cross join cases on cases.id = results.case_id
where results.run_id = :id and {condition}
order by heading nulls last, {order}, cases.name, cases.key, results.variant, results.id;

-- name: counts
select results.status, count(*)
from results
cross join cases on cases.id = results.case_id
where results.run_id = :id and {condition}
group by 1;

-- name: all_counts
select status, count(*) from results where run_id = :id group by 1;

-- name: by_status
results.status not in ('failed', 'errored'), results.status = 'passed';

-- name: by_score
(
  select min(value * :sign) from scores where result_id = results.id and metric = :sorted_metric
) nulls last;
