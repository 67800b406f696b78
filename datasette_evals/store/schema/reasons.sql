-- Why each result did not pass: its error, or its first failing score. Inner-join it on result_id.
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
