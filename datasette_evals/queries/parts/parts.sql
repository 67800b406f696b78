-- What several queries share. In a query, a name in braces stands for one of these.

-- name: pass_rate
round(1.0 * sum(passed) / sum({judged}), 4) as pass_rate;

-- name: counts
sum(total) as total, sum(passed) as passed, sum(failed) as failed, sum(errored) as errored;

-- name: spend
round(sum(cost_usd), 8) as cost_usd, round(sum(latency_s * timed) / sum(timed), 3) as latency_s;

-- name: change
key as place, json_extract(value, '$.group') as "group",
    json_extract(value, '$.base') as base_id, json_extract(value, '$.head') as head_id,
    json_extract(value, '$.flaky') as flaky, json_extract(value, '$.edited') as edited,
    json_extract(value, '$.record') as record, json_extract(value, '$.series') as series,
    json_extract(value, '$.branch') as git_branch, json_extract(value, '$.why') as baseline;

-- name: sides_of_change
left join results as head on head.id = change.head_id
left join results as base on base.id = change.base_id
left join runs as head_run on head_run.id = head.run_id
left join runs as base_run on base_run.id = base.run_id
cross join cases on cases.id = coalesce(head.case_id, base.case_id);

-- name: of_variant
{is_variant(variant, (select json_extract(evals_variant(:run, :suite), '$')))};

-- name: point
json_extract(value, '$.series') as series, json_extract(value, '$.suite') as suite,
    json_extract(value, '$.variant') as variant, json_extract(value, '$.runs') as run_ids,
    json_extract(value, '$.run') as run, json_extract(value, '$.label') as label,
    json_extract(value, '$.commit') as git_commit, json_extract(value, '$.started_at') as started_at,
    json_extract(value, '$.place') as place;

-- name: totals_of_point
cross join json_each(point.run_ids) as own
cross join run_variants as totals
  on totals.run_id = own.value and coalesce(totals.variant, '') = point.variant;

-- name: chosen_and_wanted
chosen as (
  select value as run_id from json_each(evals_runs(:run, :suite))
),
wanted as (
  select json_extract(evals_variant(:run, :suite), '$') as variant
);
