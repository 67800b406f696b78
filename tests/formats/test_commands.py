"""Every command gives for a database of a released format what it gives once that is upgraded."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from datasette_evals.store import database, format
from tests.faults.conftest import in_child  # noqa: F401
from tests.support import (
    assert_sound,
    column,
    contents,
    imported,
    run_datasette,
    run_import,
    value,
    write_deepeval_run,
)

KEYS = "select key from runs order by key"
SUITE = ["--suite", "support-bot"]
READING = {
    "compare": ["--json", *SUITE],
    "check": SUITE,
    "comment": SUITE,
    "export": ["--format", "jsonl", *SUITE],
}


@pytest.fixture
def upgraded(old_db, tmp_path):
    (tmp_path / "upgraded").mkdir()
    copy = Path(shutil.copy(old_db, tmp_path / "upgraded"))
    with database.writing(copy):
        return copy


@pytest.mark.parametrize("command", READING)
def test_reading_leaves_the_file_as_it_is(old_db, upgraded, command):
    before = old_db.read_bytes()
    old, new = (run_datasette("evals", command, db, *READING[command]) for db in (old_db, upgraded))
    assert (old.exit_code, old.stdout) == (new.exit_code, new.stdout)
    assert old.exit_code < 2 and "support-bot" in old.stdout
    assert old_db.read_bytes() == before and list(old_db.parent.glob("*.db*")) == [old_db]


def test_reading_and_serving_in_a_read_only_folder(old_db, in_child):  # noqa: F811
    with tempfile.TemporaryDirectory() as folder:
        db = shutil.copy(old_db, folder)
        serving = ["--get", "/results/-/evals"]
        commands = [["evals", "compare", db, *SUITE], ["-i", db, *serving], [db, *serving]]

        def child():
            for command in commands:  # Loads what nobody may be allowed to read.
                run_datasette(*[old_db if word == db else word for word in command])
            if os.geteuid() == 0:
                os.setuid(65534)
            for command in commands:
                result = run_datasette(*command)
                assert result.exit_code == 0 and "support-bot" in result.stdout, result.output

        Path(folder).chmod(0o555)
        status = in_child(child)
        Path(folder).chmod(0o700)
    assert status == 0


def test_a_site_has_the_same_addresses(old_db, upgraded, tmp_path):
    def pages(db, site):
        result = run_datasette("publish", "static", db, "-o", site, "--last", "2", *SUITE)
        assert result.exit_code == 0, result.output
        return {path.relative_to(site) for path in site.rglob("index.html")}

    before = old_db.read_bytes()
    old = pages(old_db, tmp_path / "old")
    assert old == pages(upgraded, tmp_path / "new") and old_db.read_bytes() == before
    newest = "select key from runs where suite = 'support-bot' order by sort_key desc limit 1"
    assert any(value(old_db, newest) in path.parts for path in old)


@pytest.mark.parametrize("is_packed", [False, True])
def test_merging_gives_the_same_rows(old_db, packed_db, upgraded, tmp_path, is_packed):
    before = old_db.read_bytes()
    merged = imported(tmp_path / "merged.db", packed_db if is_packed else old_db)
    assert contents(merged) == contents(upgraded) and old_db.read_bytes() == before
    for table in format.OWNED_BY_RUN:
        count = f"select count(*) from {table}"
        assert value(merged, count) == value(upgraded, count), table
    assert_sound(merged)


def test_naming_only_the_database_upgrades_it(old_db):
    before, was = column(old_db, KEYS), value(old_db, "select count(*) from _sqlite_migrations")
    assert run_import(old_db).exit_code == (0 if was < format.VERSION else 2)
    assert value(old_db, "select count(*) from _sqlite_migrations") == format.VERSION
    assert column(old_db, KEYS) == before
    assert_sound(old_db)


def test_extending_keeps_every_run(old_db, tmp_path):
    before = column(old_db, KEYS)
    imported(old_db, write_deepeval_run(tmp_path, 0, {"a": True}, "later"))
    assert column(old_db, "select key from runs where suite != 'later' order by key") == before
    assert value(old_db, "select count(*) from _sqlite_migrations") == format.VERSION
    assert_sound(old_db)


@pytest.mark.parametrize("is_archive_old", [False, True])
def test_pruning_into_an_archive_loses_nothing(old_db, upgraded, tmp_path, is_archive_old):
    archive = tmp_path / "archive.db"
    if is_archive_old:
        shutil.copy(old_db, archive)
    result = run_datasette("evals", "prune", old_db, "--keep", "1", "--archive", archive, "--yes")
    assert result.exit_code == 0 and len(column(old_db, KEYS)) < len(column(upgraded, KEYS))
    assert_sound(archive)
    assert contents(imported(old_db, archive, "--replace")) == contents(upgraded)
