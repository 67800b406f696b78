-- name: of_results
insert into _run_bins (run_id, measure, variant, provider, model, status, bins)
select run_id, 'results.{column}', variant, provider, model, status, evals_binned({column})
from results
where typeof({column}) = 'real'
group by run_id, variant, provider, model, status;

-- name: of_spans
insert into _run_bins (run_id, measure, type, bins)
select run_id, 'spans.duration_s', type, evals_binned(spans.duration_s)
from spans
cross join results on results.id = spans.result_id
where typeof(spans.duration_s) = 'real'
group by run_id, type;

-- name: of_scores
insert into _run_bins (run_id, measure, variant, provider, metric, passed, bins)
select run_id, 'scores.value', variant, provider, metric, passed, evals_binned(value)
from scores
cross join results on results.id = scores.result_id
where typeof(value) = 'real'
group by run_id, variant, provider, metric, passed;
