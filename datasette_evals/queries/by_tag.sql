-- title: Pass rate by tag
-- description: The totals of each tag in one run, or in the newest run of each suite.
-- topic: groups
-- chart: bar tag pass_rate

select
  name as tag,
  {counts},
  {pass_rate}
from run_groups
where kind = 'tag' and run_id in (select value from json_each(evals_runs(:run, :suite)))
group by name
order by pass_rate, name
