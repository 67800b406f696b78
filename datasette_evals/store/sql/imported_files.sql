-- name: entries
select origin, stamp, digest, under_commit, reading, run_id from main._files;

-- name: record
-- A run that was deleted meanwhile is not recorded, so its file is read again.
insert into main._files (origin, stamp, digest, under_commit, reading, run_id)
select ?1, ?2, ?3, ?4, ?5, ?6
where ?6 is null or exists (select 1 from main.runs where id = ?6);
