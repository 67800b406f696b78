import os
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from datasette_evals.sqlfiles import file_uri
from datasette_evals.store import format
from tests.support import (
    CORE,
    ask,
    assert_sound,
    column,
    contents,
    imported,
    names,
    query,
    run_datasette,
    run_import,
    value,
)

HISTORY = CORE / "deepeval" / "history"
PUBLIC_COLUMNS = {
    "runs": "id key tool suite label started_at complete total passed failed errored skipped "
    "pass_rate cost_usd duration_s git_commit git_branch params source_file",
    "cases": "id key name input expected tags source_path metadata",
    "results": "id run_id case_id variant provider model repeat status output retrieved error "
    "latency_s cost_usd",
    "scores": "id result_id span_id metric value threshold passed reason error judge_model",
    "spans": "id result_id parent_id type name model input_tokens output_tokens",
    "turns": "id result_id position role content",
}


def columns_of(database, table):
    return column(database, "select name from pragma_table_info(?)", table)


def test_the_schema_has_the_public_names_and_is_sound(core_db):
    for table, public in PUBLIC_COLUMNS.items():
        assert set(public.split()) <= set(columns_of(core_db, table))
    assert value(core_db, "pragma journal_mode") == "wal"
    assert_sound(core_db)


def test_the_declared_format_is_what_a_new_database_has(core_db):
    for name, table in format.tables().items():
        assert list(table.columns) == columns_of(core_db, name)


def test_what_runs_share_is_stored_once(db):
    imported(db, HISTORY)
    assert value(db, "select count(*) from cases") == 17
    assert value(db, "select count(*) - count(distinct content) from passages") == 0
    retrieved = column(
        db, "select distinct retrieved from flat_results where \"case\" = 'refund_window'"
    )
    assert "Items can be returned within 30 days" in retrieved[0]


def test_a_newer_database_is_refused_with_advice(db, tmp_path):
    imported(db, HISTORY)
    query(
        db,
        "insert into _sqlite_migrations (migration_set, name) values (?, 'later')",
        format.MIGRATION_SET,
    )
    before = contents(db)
    for result in (
        run_import(CORE, db),
        run_datasette("evals", "compare", db),
        run_datasette("evals", "prune", db, "--keep", "1", "--yes"),
        run_import(db, tmp_path / "other.db"),
    ):
        assert result.exit_code and "Upgrade datasette-evals" in result.stderr
    assert contents(db) == before


@pytest.mark.parametrize("foreign_keys", ["on", "off"])
def test_a_plain_delete_leaves_what_a_rebuild_would(db, tmp_path, foreign_keys):
    imported(db, CORE)
    with closing(sqlite3.connect(db)) as conn, conn:
        conn.execute(f"pragma foreign_keys = {foreign_keys}")
        conn.execute("delete from runs where tool != 'regtrace'")
    assert_sound(db)
    rebuilt = imported(tmp_path / "rebuilt.db", CORE / "regtrace")
    assert contents(db)["cases"] == contents(rebuilt)["cases"]
    for name in ("metric_trend", "by_variant", "regressions"):
        assert ask(db, name) == ask(rebuilt, name)
    assert ask(db, "search", q="kettle") == ask(db, "search", q="返品") == []
    assert value(imported(db, CORE), "select count(*) from runs") == 43


def test_an_edit_by_hand_reaches_the_search(db):
    query(
        imported(db, HISTORY),
        "update results set output = 'redacted' where output like '%toaster range%'",
    )
    assert names(ask(db, "search", q="redacted")) == ["cancel_order"]
    assert_sound(db)


def test_users_tables_and_columns_survive(db):
    imported(db, CORE / "regtrace" / "reports")
    for table in ("runs", "cases", "results", "scores"):
        query(db, f"alter table {table} add column note")
        query(db, f"update {table} set note = 'mine ' || id")
    query(db, "alter table runs add column digest")
    query(db, 'create table my_notes as select id as result_id, "case" as name from flat_results')
    query(db, "create view mine as select run from flat_runs")
    imported(db, CORE / "regtrace" / "runs")
    imported(db, CORE / "regtrace", "--replace")
    kept = {
        t: value(db, f"select count(*) from {t} where note = 'mine ' || id")
        for t in ("runs", "results")
    }
    assert kept == {"runs": 3, "results": 18}
    unnoted = "select count(*) from scores join my_notes using (result_id) where note is null"
    assert value(db, unnoted) == 0
    still_right = (
        'select count(*) from my_notes join flat_results on id = result_id and name = "case"'
    )
    assert (value(db, still_right), len(query(db, "select * from mine"))) == (18, 7)
    assert_sound(db)


def test_a_row_added_by_hand_reaches_the_search(db):
    query(
        imported(db, HISTORY),
        "insert into turns (result_id, position, role, content) values (1, 1, 'user', 'zugzwang')",
    )
    assert [row["field"] for row in ask(db, "search", q="zugzwang")] == ["turn"]
    assert_sound(db)


def test_the_file_alone_holds_an_import_that_a_slow_query_overlapped(db, tmp_path):
    first, *others = sorted(HISTORY.glob("*.json"))
    with closing(sqlite3.connect(imported(db, first), check_same_thread=False)) as reader:
        reader.execute("begin")
        reader.execute("select count(*) from runs").fetchall()

        def end_once_imported():
            while value(db, "select count(*) from _files") < 1 + len(others):
                time.sleep(0.01)
            time.sleep(0.2)
            reader.rollback()

        (query_thread := threading.Thread(target=end_once_imported, daemon=True)).start()
        imported(db, *others)
        copy = shutil.copy(db, tmp_path / "copy.db")
        query_thread.join()
    assert value(copy, "select count(*) from runs") == 1 + len(others)


def test_the_page_size_that_the_first_import_chose_changes_no_content(tmp_path, monkeypatch):
    first, *others = sorted(HISTORY.glob("*.json"))
    small = imported(tmp_path / "small.db", first)
    monkeypatch.setattr("datasette_evals.store.database._MUCH_INPUT", 0)
    large = imported(tmp_path / "large.db", first)
    for database in (small, large):
        assert_sound(imported(database, *others))
    assert [value(database, "pragma page_size") for database in (small, large)] == [8192, 32768]
    assert contents(small) == contents(large)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Only a pure path can be another OS's.
def test_a_network_path_gives_a_uri_that_sqlite_takes(db):
    assert file_uri(PureWindowsPath(r"\\host\share\a b.db")) == "file:////host/share/a%20b.db"
    assert file_uri(PureWindowsPath(r"C:\runs\a.db")) == "file:///C:/runs/a.db"
    if os.name == "posix":  # Where two slashes at the start of a path count as one.
        as_if_on_a_share = PureWindowsPath(f"/{imported(db, HISTORY)}")
        with closing(sqlite3.connect(file_uri(as_if_on_a_share), uri=True)) as conn:
            assert format.stored_version(conn) == format.VERSION


def test_a_database_that_ci_saved_in_parts_is_imported_whole(tmp_path, db):
    whole = imported(tmp_path / "job.db", CORE / "deepeval" / "history")
    content, folder = whole.read_bytes(), tmp_path / "history"
    folder.mkdir()
    for number, start in enumerate(range(0, len(content), 300_000), 1):
        (folder / f"job.db.part{number:03}").write_bytes(content[start : start + 300_000])
    assert number > 1
    assert contents(imported(db, folder)) == contents(whole)
