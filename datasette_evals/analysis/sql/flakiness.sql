-- name: statuses
select cases.key, variant, run_id, status
from cases
cross join results indexed by results_case on results.case_id = cases.id
where cases.key in (select value from json_each(:cases))
  and run_id in (select value from json_each(:runs));

-- name: unsteady
select key, marked
from (
  select cases.key, max(marked) as marked
  from (
    select case_id, max(flaky) as marked
    from results indexed by results_run
    where run_id in (select value from json_each(:runs)) and status in ('failed', 'errored')
    group by case_id
  ) as failing
  cross join cases on cases.id = failing.case_id
  group by cases.key
) as failed
where exists (
  select 1
  from cases
  cross join results indexed by results_case on results.case_id = cases.id
  where cases.key = failed.key and run_id in (select value from json_each(:runs))
    and status = 'passed'
);

-- name: marked
select distinct cases.key, variant
from results
cross join cases on cases.id = results.case_id
where run_id = :run and flaky;
