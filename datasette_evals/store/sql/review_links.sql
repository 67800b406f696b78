-- name: any_review
select 1 from main.reviews limit 1;

-- name: of_cases
results.case_id in (select id from main.cases where key in (select value from json_each(?)));

-- name: of_runs
results.run_id in (select value from json_each(?));

-- name: clear
delete from main.{table} where result_id in (select id from main.results where {condition});

-- name: reviewed_outputs
select distinct case_key, substr(answer_key, 1, instr(answer_key, '-') - 1) from main.reviews;

-- name: redacted_outputs
select distinct case_key, output from main.reviews where instr(output, '[redacted:');

-- name: candidates
-- Results of reviewed cases, each with the keys by which its run is known.
select
  results.id, (select group_concat(key, ' ') from main._run_keys where run_id = results.run_id),
  cases.key, results.output
from main.results
cross join main.cases on cases.id = results.case_id
where {condition} and exists (select 1 from main.reviews where case_key = cases.key);

-- name: add_link
insert into main._result_reviews (result_id, review_id, carried) values (?, ?, ?);

-- name: add_outcome
insert into main._review_outcomes (
  result_id, metric, tool_verdict, verdict, passes, fails, outcome, overall, random, carried,
  review_id
) values (
  :result_id, :metric, :tool_verdict, :verdict, :passes, :fails, :outcome, :overall, :random,
  :carried, :review_id
);

-- name: complete_texts
update main.reviews
set suite = coalesce(suite, ?), "case" = coalesce("case", ?), input = ?, expected = ?, output = ?
where id = ?;
