-- title: Runs below a pass rate
-- description: Runs whose pass rate is under the threshold, newest first. The threshold is 0.8 unless you give one.
-- topic: runs

select
  key as run, suite, label, started_at, round(pass_rate, 4) as pass_rate, passed, failed, errored,
  model, git_commit
from runs
where :suite in ('', suite) and runs.pass_rate < (select cast(evals_share(:threshold, 0.8) as real))
order by sort_key desc
