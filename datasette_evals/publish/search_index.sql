-- name: size
-- A table's rows, and the mean length of their text in a sample.
select (select count(*) from main.{table}), coalesce(avg(length({text})), 0)
from (select * from main.{table} order by id desc limit 5000);

-- name: ids
select id from main.{table} where id > ? and id < ? order by id;

-- name: delete_pages
delete from main.{index}_data where id >= :number << :shift and id < (:number + 1) << :shift;

-- name: delete_terms
delete from main.{index}_idx where segid = :number;

-- name: index_own
insert into main.{index} (rowid, {columns})
select id, {columns} from site.{source.table} where id between :first and :last order by id;

-- name: index_shared
insert into main.{index} (rowid, text) {rows} and {source.table}.id between :first and :last;

-- name: command
insert into main.{index} ({index}) values (?);

-- name: pages
select (:number << :shift) + id % (1 << :shift), block from main.{index}_data where id >> :shift;

-- name: terms
select :number, term, pgno from main.{index}_idx;

-- name: leaves
-- The six bits below a segment's number are zero for a leaf.
select count(*) from main.{index}_data where id >> :shift and (id >> (:shift - 6)) % 64 = 0;

-- name: add_page
replace into main.{index}_data (id, block) values (?, ?);

-- name: add_term
insert into main.{index}_idx (segid, term, pgno) values (?, ?, ?);

-- name: record
select block from main.{index}_data where id = ?;
