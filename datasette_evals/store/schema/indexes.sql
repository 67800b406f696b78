create unique index runs_key on runs(key);
create index runs_sort_key on runs(sort_key);
create index runs_suite on runs(suite, sort_key);
create index runs_commit on runs(git_commit) where git_commit is not null;
create index runs_branch on runs(git_branch, suite, sort_key) where git_branch is not null;

create unique index cases_version on cases(version);
create index cases_key on cases(key);
create index cases_input on cases(input_key);
create index cases_name on cases(name);

-- Both cover the columns that pairing and flakiness read, so neither touches the wide rows.
create index results_run on results(run_id, status, case_id, variant, flaky);
create index results_case on results(case_id, run_id, variant, status);

create index scores_result on scores(result_id);
create index scores_span on scores(span_id) where span_id is not null;
create index spans_result on spans(result_id);
create index spans_parent on spans(parent_id) where parent_id is not null;
create index turns_result on turns(result_id, position);

create index _failures_run on _failures(run_id);
create index _failures_result on _failures(result_id);
create index _failures_pattern on _failures(pattern, case_key);
create index _patterns_theme on _patterns(theme, place) where theme is not null;

create unique index reviews_key on reviews(key);
create index reviews_case on reviews(case_key);
create index reviews_run on reviews(run);
create index _result_reviews_review on _result_reviews(review_id);
create index _review_outcomes_result on _review_outcomes(result_id, overall);

create index run_jobs_run on run_jobs(run_id);
create unique index passages_id on passages(id);

create index run_variants_run on run_variants(run_id);
create index run_metrics_run on run_metrics(run_id);
create index run_groups_run on run_groups(run_id);
create index _run_bins_run on _run_bins(run_id);
create index _run_keys_run on _run_keys(run_id);
create index _run_json_keys_run on _run_json_keys(run_id);
create index _files_origin on _files(origin);
create index _files_run on _files(run_id);
create index _pruned_key on _pruned(key);
