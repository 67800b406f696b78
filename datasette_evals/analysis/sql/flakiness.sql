-- name: versions
select id from cases where key in (select value from json_each(?));

-- name: statuses
select cases.key, variant, run_id, status
from cases
cross join results indexed by results_case on results.case_id = cases.id
where cases.id in (select value from json_each(:cases))
  and run_id between :first_run and :last_run and +run_id in (select value from json_each(:runs));

-- name: unsteady
with by_version as (
  select case_id, max(status = 'passed') as passed, max(status in ('failed', 'errored')) as failed,
    max(flaky) as marked
  from results indexed by results_run
  where run_id in (select value from json_each(?))
  group by case_id
)
select cases.key, max(marked), json_group_array(case_id)
from by_version
cross join cases on cases.id = by_version.case_id
group by cases.key
having max(passed) and max(failed);

-- name: marked
select distinct cases.key, variant
from results
cross join cases on cases.id = results.case_id
where run_id = :run and flaky;
