select 'run total' as fault, key as place from runs
where total != (select count(*) from results where run_id = runs.id)
  or passed != (select count(*) from results where run_id = runs.id and status = 'passed')
  or total != (select coalesce(sum(total), 0) from run_variants where run_id = runs.id)
  or not exists (select 1 from _run_facts where run_id = runs.id)
union all
select 'metric total', key from runs
where (select coalesce(sum(scored + left_out), 0) from run_metrics where run_id = runs.id) != (
  select count(*) from scores join results on results.id = result_id where run_id = runs.id
)
union all
select 'binned scores', key from runs
where (
  select total(bin.value) from _run_bins, json_each(bins, '$[1]') as bin
  where run_id = runs.id and measure = 'scores.value'
) != (select total(scored) from run_metrics where run_id = runs.id)
union all
select 'unused case', key from cases where id not in (select case_id from results)
union all
select 'passage uses', key from (
  select key, uses from passages
  union all
  select value, -1 from results, json_each(retrieved)
) group by key having sum(uses) != 0 or count(*) = 1
union all
select 'attachment uses', key from (
  select key, uses from attachments
  union all
  select value, -1 from results, json_each(results.attachments)
) group by key having sum(uses) != 0 or count(*) = 1
