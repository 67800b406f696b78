-- name: results
select
  results.id, cases.key, results.variant, results.repeat,
  exists (select 1 from _review_outcomes where result_id = results.id),
  exists (select 1 from _review_outcomes where result_id = results.id and random),
  results.status not in ('errored', 'skipped')
from results
cross join cases on cases.id = results.case_id
where results.run_id = ?;

-- name: recent
-- One line for all that a reviewer said of a result: the last word, on the whole if there is one.
select *, exists (select 1 from _run_keys where _run_keys.key = said.run) as has_run
from (
  select *, row_number() over (
    partition by run, case_key, variant, repeat, reviewer
    order by metric is not null, reviewed_at desc, id desc
  ) as place
  from reviews
) as said
where place = 1
order by reviewed_at desc, id desc
limit :limit;
