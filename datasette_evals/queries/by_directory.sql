-- title: Pass rate by directory
-- description: The totals of each source directory in one run, or in the newest run of each suite.
-- topic: groups
-- chart: bar directory pass_rate

select
  name as directory,
  {counts},
  {pass_rate}
from run_groups
where kind = 'directory' and run_id in (select value from json_each(evals_runs(:run, :suite)))
group by name
order by pass_rate, name
