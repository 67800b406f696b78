-- name: runs
select
  runs.id, runs.key, suite, label, started_at, sort_key, total, passed, failed, errored, git_commit,
  git_branch, facts.command, facts.case_count, facts.case_set, facts.digest, facts.has_repeats,
  complete, facts.variants
from runs
cross join _run_facts as facts on facts.run_id = runs.id
where {condition}
order by sort_key desc;

-- name: suites
select distinct suite from runs order by suite;

-- name: shared_cases
with theirs as (
  select key, input_key from cases where id in (select case_id from results where run_id = :other)
)
select count(distinct key)
from cases
where id in (select case_id from results where run_id = :run)
  and (:by_name and +key in (select key from theirs) or +input_key in (select input_key from theirs));

-- name: shared_cases_by_run
select results.run_id, count(distinct ours.key)
from cases as ours
cross join cases as theirs on theirs.key = ours.key or theirs.input_key = ours.input_key
cross join results on results.case_id = theirs.id
where ours.id in (select case_id from results where run_id = :run)
  and (theirs.input_key = ours.input_key
    or results.run_id in (select id from runs where suite = :suite))
group by results.run_id;

-- name: ids
select id from runs where :suite is null or suite = :suite order by sort_key desc;

-- name: statuses
select total(passed), total(failed), total(errored), total(skipped), total(unscored)
from run_variants
where run_id = :run and (:variant is null or coalesce(variant, '') = :variant);
