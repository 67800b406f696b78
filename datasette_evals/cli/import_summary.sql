-- name: suites
select suite, count(*) as runs, sum(total) as results, sum(undated) as undated,
  sum(not complete) as partial
from runs
where id in (select value from json_each(?))
group by suite
order by suite;
