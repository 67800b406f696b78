-- name: columns
select tables.name, columns.name
from sqlite_master as tables, pragma_table_info(tables.name) as columns
where tables.type = 'table' and tables.rootpage > 0;
