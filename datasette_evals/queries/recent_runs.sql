-- title: Recent runs
-- description: The newest 100 runs, of one suite or of all.
-- topic: runs

select
  key as run, suite, label, started_at, round(pass_rate, 4) as pass_rate, total, passed, failed,
  errored, complete, model, git_commit, git_branch, cost_usd
from runs
where :suite in ('', suite)
order by sort_key desc
limit 100
