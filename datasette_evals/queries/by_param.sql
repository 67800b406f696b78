-- title: Pass rate by parameter
-- description: The totals of all runs for each value of one run parameter, or of every parameter. Nested keys are joined with dots.
-- topic: groups
-- chart: bar setting pass_rate param

with alike as (
  select
    params, count(*) as runs, sum(total) as total, sum(passed) as passed, sum(failed) as failed,
    sum(errored) as errored
  from runs
  where params is not null and id in (select value from json_each(evals_history(:run, :suite)))
  group by params
),
setting as (
  select alike.*, key as param, cast(iif(type in ('true', 'false'), type, value) as text) as value
  from alike, json_each(evals_parameters(params))
  where :param in ('', key)
)
select
  param, value, sum(runs) as runs,
  {counts},
  {pass_rate},
  param || ' = ' || substr(value, 1, 40) as setting
from setting
group by param, value
order by param, value
