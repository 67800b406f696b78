-- title: Pass rate by tag
-- description: The totals of each tag in one run, or in the newest run of each suite.
-- topic: groups
-- chart: bar tag pass_rate

select
  name as tag,
  sum(total) as total, sum(passed) as passed, sum(failed) as failed, sum(errored) as errored,
  round(1.0 * sum(passed) / sum(passed + failed + errored), 4) as pass_rate
from run_groups
where kind = 'tag' and run_id in (select value from json_each(evals_runs(:run, :suite)))
group by name
order by pass_rate, name
