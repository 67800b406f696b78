-- name: stored
select name, sql from main.sqlite_master where type = 'view';

-- name: create
CREATE VIEW {view} AS {select};
