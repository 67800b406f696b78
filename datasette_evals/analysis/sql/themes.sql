-- :parts lists runs, each as its id and either one variant or null.

-- name: failures
select theme_key, name, result_id, score_id, place is not null
from json_each(:parts) as part
cross join _themed on _themed.run_id = json_extract(part.value, '$[0]')
cross join results on results.id = _themed.result_id
where status in ('failed', 'errored')
  and {is_variant(variant, json_extract(part.value, '$[1]'))}
order by place nulls last, case_key, variant, repeat, score_id;

-- name: answered_in_another_attempt
select errored.id
from json_each(:parts) as part
cross join results as errored on errored.run_id = json_extract(part.value, '$[0]')
where errored.status = 'errored'
  and {is_variant(errored.variant, json_extract(part.value, '$[1]'))}
  and exists (
    select 1
    from json_each(:parts) as attempt
    cross join results on results.run_id = json_extract(attempt.value, '$[0]')
    where results.case_id = errored.case_id
      and results.variant is errored.variant
      and results.run_id != errored.run_id
      and results.status in ('passed', 'failed')
  );

-- name: counts
select coalesce(pattern.theme, pattern.key), count(distinct result_id)
from json_each(:parts) as part
cross join _failures as failure on failure.run_id = json_extract(part.value, '$[0]')
cross join _patterns as pattern on pattern.key = failure.pattern
cross join results on results.id = failure.result_id
where coalesce(pattern.theme, pattern.key) in (select value from json_each(:themes))
  and status in ('failed', 'errored')
  and {is_variant(variant, json_extract(part.value, '$[1]'))}
group by 1;

-- name: totals
select total({judged}), total(failed + errored)
from json_each(:parts) as part
cross join run_variants on run_id = json_extract(part.value, '$[0]')
where {is_variant(variant, json_extract(part.value, '$[1]'))};

-- name: has_theme
(results.status in ('failed', 'errored') and iif(
  :theme = 'none',
  not exists (select 1 from _themed where result_id = results.id and theme_key is not null),
  exists (select 1 from _themed where result_id = results.id and theme_key = :theme)
));

-- name: results
select id from results where run_id in (select value from json_each(:runs)) and {} order by id;

-- name: by_key
select theme from _patterns where theme = :key_or_name
union all
select coalesce(theme, key) from _patterns where key = :key_or_name
limit 1;

-- name: by_name
select coalesce(theme, key) from _patterns where name = :key_or_name;

-- name: name
select name from _patterns where theme = :theme or key = :theme and theme is null
order by theme is null, place, key
limit 1;

-- name: some_names
select name from _patterns order by theme is key desc limit 500;

-- name: example
select
  runs.key, cases.name, cases.key, results.variant, results.repeat, scores.metric,
  coalesce(scores.error, scores.reason, results.error, ''), cases.input, cases.expected,
  results.output
from results
cross join runs on runs.id = results.run_id
cross join cases on cases.id = results.case_id
left join scores on scores.id = :score_id
where results.id = :result_id;
