-- title: Score changes
-- description: The 500 scores that moved the most between two runs, the worst first. Worse follows each metric's direction.
-- topic: change

with moved as (
  select
    key as place, json_extract(value, '$[0]') as result_id, json_extract(value, '$[1]') as metric,
    json_extract(value, '$[2]') as base_value, json_extract(value, '$[3]') as head_value,
    json_extract(value, '$[4]') as worse, json_extract(value, '$[5]') as base_run
  from json_each(evals_score_changes(:base, :head))
)
select
  cases.name as "case", results.variant, metric, round(base_value, 6) as base_value,
  round(head_value, 6) as head_value, round(head_value - base_value, 6) as change,
  iif(worse, 'worse', 'better') as direction, results.status, runs.key as run, base_run,
  cases.key as case_key, results.repeat
from moved
cross join results on results.id = moved.result_id
cross join cases on cases.id = results.case_id
cross join runs on runs.id = results.run_id
order by moved.place
