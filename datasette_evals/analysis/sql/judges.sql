-- name: reviewed
-- :runs is a JSON list of pairs of a run's id and its only variant, or NULL for every run.
-- Results that were themselves reviewed come first, and among those the newest.
select
  outcomes.result_id, runs.id, runs.key, runs.suite, coalesce(results.variant, ''),
  outcomes.metric, max(scores.judge_model),
  -- A metric that judged several spans has no one score.
  iif(count(scores.id) = 1, max(scores.value), null), max(scores.threshold),
  outcomes.tool_verdict, outcomes.verdict, outcomes.passes, outcomes.fails, outcomes.random,
  outcomes.review_id
from _review_outcomes as outcomes
cross join results on results.id = outcomes.result_id
cross join runs on runs.id = results.run_id
left join scores on scores.result_id = results.id and scores.metric = outcomes.metric
where outcomes.passes + outcomes.fails
  and (:suite is null or runs.suite = :suite)
  and (:runs is null or exists (
    select 1 from json_each(:runs) as chosen
    where json_extract(chosen.value, '$[0]') = runs.id
      and {is_variant(results.variant, json_extract(chosen.value, '$[1]'))}
  ))
group by outcomes.rowid
order by outcomes.carried, runs.sort_key desc, results.id;

-- name: verdicts
select status, count(*)
from results
where run_id = :run and status in ('passed', 'failed')
  and {is_variant(variant, :variant)}
group by status;

-- name: verdicts_of_metric
select iif(passed, 'passed', 'failed'), count(*)
from (
  select min(iif(scores.error is null, scores.passed, null)) as passed
  from results
  cross join scores on scores.result_id = results.id
  where run_id = :run and metric = :metric
    and {is_variant(variant, :variant)}
  group by results.id
  having not :by_model or max(judge_model) is :model
)
where passed is not null
group by passed;
