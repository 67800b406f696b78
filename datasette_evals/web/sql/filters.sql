-- name: by_key
id in (select id from ({select}) as {view} where {condition});
