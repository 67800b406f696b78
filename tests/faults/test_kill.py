"""`kill -9` and Ctrl-C at seeded moments. The same command must then finish the job."""

import gzip
import itertools
import os
import random
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

import pytest

from datasette_evals.importing import importer
from datasette_evals.store import format
from tests.support import (
    ROOT,
    assert_sound,
    column,
    contents,
    imported,
    query,
    run_datasette,
    run_import,
    value,
)

MOMENTS = 20  # For each of five operations.


def dying_at(moment, action, how=signal.SIGKILL, count_to=None):
    """A moment is a step of SQLite's, a statement, or an operation on a file."""

    def child():
        # A shell makes a background job ignore Ctrl-C, and the test's processes inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ticks, command = itertools.count(), os.getpid()

        def tick(*_):
            if os.getpid() == command and next(ticks) == moment:  # Forked workers tick too.
                os.kill(command, how)

        class Watched(sqlite3.Connection):
            def execute(self, *arguments):
                tick()
                return super().execute(*arguments)

        def watched(*arguments, connect=sqlite3.connect, **options):
            conn = connect(*arguments, **options, factory=Watched)
            if how == signal.SIGKILL:  # An interrupt inside SQLite's callback would be swallowed.
                conn.set_progress_handler(tick, 200)
            return conn

        sqlite3.connect = watched
        sys.addaudithook(lambda event, _: event.startswith(("open", "os.", "shutil.")) and tick())
        status = action().exit_code
        if count_to:
            count_to.write_text(str(next(ticks)))
        return status

    return child


@pytest.fixture
def killed(in_child, tmp_path, monkeypatch):
    """Yields after each time that `action` was killed, having started from `prepare`."""
    monkeypatch.setattr(importer, "BATCH_BYTES", 60_000)

    def each_moment(prepare, action, how=signal.SIGKILL, moments=MOMENTS):
        prepare()
        assert in_child(dying_at(None, action, how, tmp_path / "ticks")) == 0
        ticks = int((tmp_path / "ticks").read_text())
        for moment in random.Random(1).sample(range(ticks * 98 // 100), moments):
            prepare()
            assert in_child(dying_at(moment, action, how)) == (-how if how == signal.SIGKILL else 1)
            yield

    return each_moment


def restoring(db, source=None):
    def prepare():
        for path in db.parent.glob("*.db*"):
            if path != source:
                path.unlink()
        if source:
            shutil.copy(source, db)

    return prepare


def is_made(db):
    return db.exists() and column(db, "select 1 from sqlite_master where name = 'runs'")


def assert_whole_runs_only(db, whole):
    assert_sound(db)
    found, keys = contents(db), column(db, "select key from runs")
    assert set(found["runs"]) <= set(whole["runs"])
    for table in ("results", "scores", "spans"):
        assert found[table] == [row for row in whole[table] if any(key in row for key in keys)]


@pytest.mark.parametrize(("how", "moments"), [(signal.SIGKILL, MOMENTS), (signal.SIGINT, 5)])
def test_import(killed, db, runs, how, moments):
    folder, whole = runs
    stored = set()
    for _ in killed(restoring(db), lambda: run_import(folder, db), how, moments):
        if is_made(db):
            assert_whole_runs_only(db, whole)
            stored.add(value(db, "select count(*) from runs"))
        assert contents(imported(db, folder)) == whole
    assert len(stored) > 1


def test_replace(killed, db, runs):
    folder, whole = runs
    stale = imported(db.with_name("stale.db"), folder)
    query(stale, "update scores set reason = 'stale'")
    mixed = "select run from flat_scores group by run having count(distinct reason = 'stale') > 1"
    for _ in killed(restoring(db, stale), lambda: run_import(folder, db, "--replace")):
        assert_sound(db)
        assert (query(db, mixed), contents(db)["results"]) == ([], whole["results"])
        assert contents(imported(db, folder, "--replace")) == whole


def test_prune(killed, db, runs):
    folder, whole = runs
    archive = db.with_name("archive.db")

    def prune():
        return run_datasette("evals", "prune", db, "--keep", "2", "--archive", archive, "--yes")

    prepare = restoring(db, folder.parent / "whole.db")
    prepare()
    prune()  # Loads the command's modules, whose files would otherwise count as moments only once.
    for _ in killed(prepare, prune):
        for database in filter(is_made, (db, archive)):
            assert_whole_runs_only(database, whole)
        assert prune().exit_code == 0
        assert value(db, "select count(*) from runs") == 2
        assert contents(imported(db, archive, "--replace")) == whole


def test_migration(killed, db, tmp_path):
    old, nothing = db.with_name("old.db"), tmp_path / "nothing"
    old.write_bytes(gzip.decompress((ROOT / "tests" / "formats" / "1.db.gz").read_bytes()))
    nothing.mkdir()
    everything = ["select name, sql from sqlite_master", "select * from flat_scores"]
    before = [query(old, sql) for sql in everything]
    whole = contents(imported(shutil.copy(old, db), nothing))
    for _ in killed(restoring(db, old), lambda: run_import(nothing, db)):
        if value(db, "select count(*) from _sqlite_migrations") < format.VERSION:
            assert [query(db, sql) for sql in everything] == before
        assert contents(imported(db, nothing)) == whole
        assert_sound(db)


def test_publish(killed, db, runs, tmp_path):
    folder, whole = runs
    site, old = tmp_path / "out" / "site", tmp_path / "old"
    shutil.copy(folder.parent / "whole.db", db)

    def publish(*options):
        return run_datasette("publish", "static", db, "-o", site, *options)

    def files(root):
        return {
            path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()
        }

    def prepare():
        shutil.rmtree(site.parent)
        shutil.copytree(old, site)

    assert publish("--last", "1", "--title", "Old").exit_code == 0
    before = files(shutil.copytree(site, old))
    for _ in killed(prepare, lambda: publish("--last", "1", "--title", "New")):
        now = files(site)
        assert now == before or (len(now) == len(before) and b"New" in now[Path("index.html")])
        assert_sound(db)
        assert contents(db) == whole
    assert publish("--last", "1").exit_code == 0
    assert list(site.parent.iterdir()) == [site]
