-- Applied once for each table in format.SEARCHED.

create virtual table {table}_fts using fts5(
  {columns}, content="{table}", content_rowid="id",
  tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
-- An import then writes one segment a batch, and segments are merged less often.
insert into {table}_fts({table}_fts, rank) values ('hashsize', 67108864), ('automerge', 16),
  ('crisismerge', 64);

create trigger {table}_fts_insert after insert on {table} begin
  insert into {table}_fts(rowid, {columns}) values (new.id, {new});
end;

create trigger {table}_fts_delete after delete on {table} begin
  insert into {table}_fts({table}_fts, rowid, {columns}) values ('delete', old.id, {old});
end;

create trigger {table}_fts_update after update of id, {columns} on {table}
when (old.id, {old}) is not (new.id, {new}) begin
  insert into {table}_fts({table}_fts, rowid, {columns}) values ('delete', old.id, {old});
  insert into {table}_fts(rowid, {columns}) values (new.id, {new});
end;

-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index {table}_unspaced on {table}(id) where {unspaced};
