-- name: stored
select name, sql from main.sqlite_master where type = 'view';

-- name: drop
drop view if exists main.{view};

-- name: create
CREATE VIEW {view} AS {select};
