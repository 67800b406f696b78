-- title: Fixes
-- description: Cases that failed or errored in the base run and now pass. base and head take a run's key, label, commit or branch; left blank, the newest runs are compared with their baselines.
-- topic: change

with change as (
  select
    key as place, json_extract(value, '$.base') as base_id, json_extract(value, '$.head') as head_id,
    json_extract(value, '$.flaky') as flaky, json_extract(value, '$.edited') as edited,
    json_extract(value, '$.why') as baseline
  from json_each(evals_changes(:base, :head, 'fixed'))
)
select
  cases.name as "case", head.variant, head.status, base.status as was, why.metric, why.reason as old_reason,
  change.flaky, change.edited, head_run.suite, head_run.key as run, base_run.key as base_run,
  change.baseline, cases.key as case_key, head.repeat
from change
cross join results as head on head.id = change.head_id
cross join results as base on base.id = change.base_id
cross join cases on cases.id = head.case_id
cross join runs as head_run on head_run.id = head.run_id
cross join runs as base_run on base_run.id = base.run_id
cross join _reasons as why on why.result_id = base.id
order by change.place
