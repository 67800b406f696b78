-- The longer conditions, each named after its parameter; then the values to offer for each filter.

-- name: failing
results.status in ('failed', 'errored');

-- name: metric
exists (select 1 from scores where result_id = results.id and metric = :metric and passed = 0);

-- name: review
exists (select 1 from _review_outcomes where result_id = results.id and overall = :review);

-- name: reviewed
exists (select 1 from _review_outcomes where result_id = results.id);

-- name: unreviewed
not exists (select 1 from _review_outcomes where result_id = results.id);

-- name: tag
:tag in (select value from json_each(cases.tags));

-- name: suite_choices
select distinct suite from runs;

-- name: branch_choices
select distinct git_branch from json_each(:ids) as listed cross join runs on runs.id = listed.value;

-- name: variant_choices
select distinct variant from json_each(:ids) cross join run_variants on run_id = value;

-- name: provider_choices
select distinct provider from json_each(:ids) cross join run_variants on run_id = value;

-- name: metric_choices
select distinct metric from json_each(:ids) cross join run_metrics on run_id = value where failed;

-- name: tag_choices
select distinct name from json_each(:ids) cross join run_groups on run_id = value
where kind = 'tag';

-- name: directory_choices
select distinct name from json_each(:ids) cross join run_groups on run_id = value
where kind = 'directory';

-- name: key_choices
select distinct keys.path from json_each(:ids) cross join _run_json_keys as keys on run_id = value
where scope = 'meta';
