-- title: Search
-- description: Words and "quoted phrases" in inputs, outputs, reasons, errors, turns, passages, tool calls and trace steps, newest run first. OR, -word and prefix* work too. The CSV has every hit. Left blank, it lists the newest failures' reasons.
-- topic: failures

with hit as (
  select
    key as place, json_extract(value, '$.result') as result_id, json_extract(value, '$.field') as field,
    (select metric from scores where id = json_extract(found.value, '$.score')) as metric,
    json_extract(value, '$.text') as text, json_extract(value, '$.turn') as turn,
    json_extract(value, '$.step') as step
  from json_each(evals_search(:q, :run, :suite)) as found
  union all
  select * from (
    select 0, results.id, 'reason', why.metric, why.reason, null, null
    from results
    cross join _reasons as why
    where why.result_id = results.id
      and trim(:q) = '' and results.status in ('failed', 'errored')
      and results.run_id in (select value from json_each(evals_runs(:run, :suite))) and {of_variant}
  )
)
select
  cases.name as "case", hit.field, hit.metric, hit.text, results.status, runs.suite,
  runs.key as run, cases.key as case_key, results.variant, results.repeat, hit.turn, hit.step
from hit
cross join results on results.id = hit.result_id
cross join cases on cases.id = results.case_id
cross join runs on runs.id = results.run_id
order by hit.place, runs.sort_key desc, cases.name, results.variant, results.repeat
