-- name: indexed_ids
select rowid from {table}_fts
where {table}_fts match :search_fts and rowid between :first_id and :last_id;

-- name: unspaced_ids
select id from {table} indexed by {table}_unspaced
where ({unspaced}) and id between :first_id and :last_id and {globs};

-- name: glob
lower(' ' || {text} || ' ') glob :{name};

-- name: result_ids
select id from results indexed by results_run where run_id = :search_run order by id;

-- name: case_ids
select case_id from results indexed by results_run
where run_id = :search_run and id between :search_first and :search_last;

-- name: id_range
select min(id), max(id) from {table}
where {owner} in (
  select id from results indexed by results_run
  where run_id = :search_run and id between :search_first and :search_last
);

-- name: owners
select results.run_id, results.id, found.id
from {table} as found
cross join results on results.id = found.{owner}
left join cases on cases.id = results.case_id
where found.id in (select value from json_each(:search_ids))
  and (:search_run is null or results.run_id = :search_run) and ({condition});

-- name: first_results
select min(results.id), cases.id, cases.key
from cases
cross join results indexed by results_case on results.case_id = cases.id
where cases.id in (select value from json_each(:search_ids))
  and results.run_id = :search_run and results.id between :search_first and :search_last
  and ({condition})
group by cases.id
order by 1;

-- name: mark
highlight({table}_fts, {place}, char(2), char(3));

-- name: marked
select {marks} from {table}_fts where {table}_fts match ? and rowid = ?;

-- name: plain
select {columns} from {table} where id = ?;
