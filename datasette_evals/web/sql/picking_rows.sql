-- name: pick
select id from {table} {rest};

-- name: picked
select {columns} from {table} where id in ({ids}) order by instr(',{ids},', ',' || id || ',');
