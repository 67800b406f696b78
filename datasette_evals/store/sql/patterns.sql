-- name: record_failures
-- A result's own error is left out where one of its scores says why it failed or errored.
with failing_scores as materialized (
  select result_id, id as score_id, metric, coalesce(error, reason) as reason,
    error is not null as is_error
  from scores
  where (passed = 0 or error is not null) and trim(coalesce(error, reason), char(9, 10, 13, 32)) != ''
),
failing as (
  select result_id, score_id, metric, reason from failing_scores
  union all
  select id, null, null, error
  from results
  where status in ('failed', 'errored') and trim(error, char(9, 10, 13, 32)) != ''
    and id not in (select result_id from failing_scores where is_error)
    and (status = 'errored' or id not in (select result_id from failing_scores))
  union all
  -- A table often gives the verdict for the row, and one reason beside a score that has none.
  select result_id, id, metric, reason
  from scores
  where exists (select 1 from run_metrics where passed + failed < scored + left_out)
    and passed is null and trim(reason, char(9, 10, 13, 32)) != ''
    and result_id in (select id from results where status = 'failed' and error is null)
    and result_id not in (select result_id from failing_scores)
  group by result_id
  having count(*) = 1
)
insert into _failures (run_id, result_id, score_id, case_key, pattern)
select results.run_id, result_id, score_id, cases.key, evals_pattern(reason, metric)
from failing
cross join results on results.id = failing.result_id
cross join cases on cases.id = results.case_id;

-- name: copy_patterns
-- Where both databases have grouped a pattern, the stored theme stays.
insert into main._patterns (key, name, theme, place)
select key, name, theme, place
from incoming._patterns as copied
where exists (select 1 from main._failures where pattern = copied.key)
on conflict (key) do update set theme = excluded.theme, place = excluded.place
where place is null and excluded.place is not null;

-- name: copy_vectors
insert or ignore into main._pattern_vectors (pattern, source, vector)
select pattern, source, vector
from incoming._pattern_vectors as copied
where exists (select 1 from main._patterns where key = copied.pattern);
