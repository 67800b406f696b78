-- name: select
select id, {columns} from main.reviews where {condition};

-- name: of_cases
case_key in (select value from json_each(:listed));

-- name: of_runs
run in (select key from main._run_keys where run_id in (select value from json_each(:listed)));

-- name: standing_for_runs
id in (
  select review_id
  from main._result_reviews
  cross join main.results on results.id = result_id
  where run_id in (select value from json_each(:listed))
);

-- name: insert
insert into main.reviews (key, {columns}) values (?, {values})
on conflict (key) do update set
  suite = coalesce(suite, excluded.suite), "case" = coalesce("case", excluded."case"),
  input = iif(length(input) >= length(coalesce(excluded.input, '')), input, excluded.input),
  expected = iif(
    length(expected) >= length(coalesce(excluded.expected, '')), expected, excluded.expected
  ),
  output = iif(length(output) >= length(coalesce(excluded.output, '')), output, excluded.output);

-- name: delete
delete from main.reviews where id in (select value from json_each(?));
