-- name: replace
update main.{table} set {column} = evals_replacement({column})
where evals_replacement({column}) is not null;

-- name: renew_versions
-- Two versions that differed only in what was removed stay two rows.
update or ignore main.cases set version = evals_digest({columns})
where version != evals_digest({columns});

-- name: changed_passages
select key, uses, evals_replacement(content) from main.passages
where evals_replacement(content) is not null;

-- name: add_passage
insert into main.passages (key, uses, content) values (?, ?, ?)
on conflict (key) do update set uses = uses + excluded.uses;
