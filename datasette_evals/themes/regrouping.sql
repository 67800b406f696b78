-- name: patterns
-- The newest come first, so that they shape the clusters of a suite that has very many.
with failing as (
  select failure.pattern, failure.case_key, failure.result_id, failure.score_id, runs.suite,
    row_number() over (
      partition by failure.pattern
      order by runs.sort_key, failure.case_key, results.variant, results.repeat, failure.score_id
    ) as nth,
    max(runs.sort_key) over (partition by failure.pattern) as newest
  from _failures as failure
  cross join runs on runs.id = failure.run_id
  cross join results on results.id = failure.result_id
)
select
  pattern.key, pattern.name, pattern.theme, failing.suite, failing.case_key,
  (select count(distinct case_key) from _failures where _failures.pattern = pattern.key),
  -- An error is not worded by the judge, so it says nothing about how that metric words reasons.
  iif(scores.error is null, coalesce(scores.metric, ''), ''),
  substr(coalesce(scores.error, scores.reason, results.error, ''), 1, 4000),
  substr(coalesce(cases.input, ''), 1, 4000), known.source, known.vector
from failing
cross join _patterns as pattern on pattern.key = failing.pattern
cross join results on results.id = failing.result_id
cross join cases on cases.id = results.case_id
left join scores on scores.id = failing.score_id
left join _pattern_vectors as known on known.pattern = pattern.key
where nth = 1
order by failing.suite, failing.newest desc, pattern.key;

-- name: set_place
update _patterns set theme = ?, place = ? where key = ?;

-- name: set_vector
insert or replace into _pattern_vectors (pattern, source, vector)
select key, ?, ? from _patterns where key = ?;
