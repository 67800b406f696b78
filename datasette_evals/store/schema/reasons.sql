-- Why each result did not pass: its error, or its first failing score. Match result_id in WHERE:
-- with an ON clause, the browser's SQLite 3.39 works the view out for every stored result.
create view _reasons as
select
  results.id as result_id, scores.id as score_id, scores.metric, scores.value, scores.raw_value,
  scores.threshold,
  coalesce(iif(results.status = 'errored', results.error, null), scores.error, scores.reason,
    results.error) as reason
from results
left join scores on scores.id = (
  select id from scores
  where result_id = results.id and results.status in ('failed', 'errored')
    and (passed = 0 or error is not null)
  order by error is null, json_extract(details, '$.flaky') is 1, id
  limit 1
);

-- Each failure with its theme, which is NULL for a one-off. A theme is a sentence model's group of
-- patterns, named after the most typical, or else one pattern that different cases share.
create view _themed as
select
  failure.run_id, failure.result_id, failure.score_id, failure.case_key, pattern.place,
  coalesce(pattern.theme, iif(
    (select min(case_key) from _failures where pattern = failure.pattern)
      < (select max(case_key) from _failures where pattern = failure.pattern),
    pattern.key, null
  )) as theme_key,
  iif(pattern.theme is null, pattern.name, (
    select name from _patterns where theme = pattern.theme order by place, key limit 1
  )) as name
from _failures as failure
cross join _patterns as pattern on pattern.key = failure.pattern;
