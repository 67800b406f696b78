"""An upgraded database has the schema of a new one, and keeps what its user added."""

import re

import pytest

from datasette_evals.store import database, definitions, format, migrations, searched, views
from tests.support import assert_sound, column, query, value


def upgraded(path):
    with database.writing(path):
        return path


def schema(path):
    """Each table's columns and references in any order, and the text of everything else."""
    found = {}
    for row in query(path, "select * from sqlite_master where name not like '%sqlite_%'"):
        name = row["name"]
        if name in format.tables():
            columns = 'select name, type, "notnull", dflt_value, pk from pragma_table_info(?)'
            references = 'select "from", "table", "to" from pragma_foreign_key_list(?)'
            rows = query(path, columns, name) + query(path, references, name)
            found[name] = sorted(map(repr, rows))
        elif name in views.NAMES:
            columns = column(path, "select name from pragma_table_info(?)", name)
            found[name] = [each for each in columns if not each.startswith(("param_", "meta_"))]
        else:
            found[name] = re.sub(r"--.*", "", row["sql"]).lower().split()
    return found


def test_an_upgraded_database_has_the_schema_of_a_new_one(old_db, tmp_path):
    assert schema(upgraded(old_db)) == schema(upgraded(tmp_path / "new.db"))
    assert_sound(old_db)


def test_the_frozen_schema_is_the_one_that_was_released(old_db, packed_db):
    frozen = definitions.released(int(packed_db.name.partition(".")[0]))
    names = "select name from sqlite_master where name not like '%sqlite_%'"
    shadows = re.compile(r"_fts_(data|idx|config)$")
    assert {name for name in column(old_db, names) if not shadows.search(name)} == set(frozen)


def test_every_table_that_refers_to_a_run_is_on_the_list(core_db):
    references = """
        select distinct name from sqlite_master, pragma_foreign_key_list(name)
        where type = 'table' and "table" in ('runs', 'results', 'scores', 'spans', 'turns')
    """
    # A file's entry outlives a pruned run, so that the file is not read again.
    assert set(column(core_db, references)) - {"_files"} == set(format.OWNED_BY_RUN)


def test_deleting_the_runs_empties_every_table_on_the_list(old_db):
    query(upgraded(old_db), "delete from runs")
    for table in format.OWNED_BY_RUN:
        assert value(old_db, f"select count(*) from {table}") == 0, table


def test_what_a_user_added_survives(old_db):
    query(old_db, "alter table scores add column my_note")
    query(old_db, "update scores set my_note = 'mine ' || id")
    query(old_db, "create table my_runs as select key from runs")
    query(old_db, "create index my_index on scores(my_note)")
    query(old_db, "create view my_view as select run from flat_runs")
    upgraded(old_db)
    assert column(old_db, "select distinct my_note = 'mine ' || id from scores") == [1]
    assert sorted(column(old_db, "select * from my_view")) == sorted(
        column(old_db, "select * from my_runs")
    )
    assert value(old_db, "select count(*) from sqlite_master where name = 'my_index'") == 1


@pytest.fixture
def later_format(monkeypatch):
    """Today's schema with one more table, column and searched column."""
    schema_file = format.schema_file

    def extended(name):
        text = schema_file(name)
        if name != "tables":
            return text
        text = text.replace(
            "  metric text not null,\n", "  metric text not null,\n  mood text,\n", 1
        )
        return f"{text}\ncreate table moods (\n  -- One mood.\n  name text\n);\n"

    def forget():
        for cached in (format.tables, definitions.current, definitions.new_columns):
            cached.cache_clear()

    monkeypatch.setattr(format, "schema_file", extended)
    with_role = searched.SearchedColumns("turns", ("content", "role"), "turns_fts")
    monkeypatch.setattr(searched, "OWN", [*searched.OWN[:-1], with_role])
    monkeypatch.setitem(migrations.STEPS, format.VERSION + 1, [])
    monkeypatch.setattr(format, "VERSION", format.VERSION + 1)
    forget()
    yield migrations.STEPS[format.VERSION]
    forget()


def test_a_later_format_needs_only_its_schema_and_steps(old_db, tmp_path, later_format):
    later_format.append(lambda conn: conn.execute("update scores set mood = 'calm'"))
    assert schema(upgraded(old_db)) == schema(upgraded(tmp_path / "new.db"))
    assert column(old_db, "select distinct mood from scores") == ["calm"]
    assert value(old_db, "select count(*) from turns_fts('role:assistant')") > 0
    assert_sound(old_db)


@pytest.mark.parametrize("kind", ["table", "view"])
def test_a_name_that_the_format_now_needs_is_moved_aside(old_db, later_format, capsys, kind):
    query(old_db, f"create {kind} Moods as select 'mine' as word")
    query(old_db, "alter table scores add column mood default 'mine'")
    upgraded(old_db)
    assert value(old_db, "select word from moods_own") == "mine"
    assert query(old_db, "select distinct mood, mood_own from scores") == [
        {"mood": None, "mood_own": "mine"}
    ]
    said = capsys.readouterr().err
    assert "Moods is moods_own" in said and "scores.mood is mood_own" in said


def test_an_upgrade_that_fails_leaves_no_trace(old_db, later_format):
    before = old_db.read_bytes()
    later_format.append(lambda conn: conn.execute("update runs set label = 'half done'"))
    later_format.append(lambda conn: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        upgraded(old_db)
    assert old_db.read_bytes() == before
