-- All but the first are conditions on runs.

-- name: main_branch
select value from _settings where name = 'main_branch';

-- name: eligible
sort_key < :before and complete and total > 0
and (not :on_main or +git_branch in (select value from json_each(:branches)));

-- name: of_suite
suite = :suite and (:variants is null or facts.variants = :variants);

-- name: of_other_suites
suite != :suite and facts.case_count * 2 > :head_cases and (
  git_branch in (select value from json_each(:branches))
  or suite not in (
    select suite from runs
    where git_branch in (select value from json_each(:branches)) and sort_key < :before
  )
);

-- name: pinned
runs.key = ?;
