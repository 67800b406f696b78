-- name: labels
select tags, directory, cases.metadata, results.metadata, count(*)
from results
cross join cases on cases.id = results.case_id
where results.id in (select value from json_each(?))
group by 1, 2, 3, 4;
