"""A full disk, a read-only folder, a file that is still being written, and a crowd."""

import os
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from datasette_evals.importing import importer
from tests.support import (
    IMPORT_COMMAND,
    MORE,
    assert_sound,
    column,
    contents,
    imported,
    make_history,
    run_datasette,
    run_import,
    value,
)

NOBODY = 65534


def on_a_disk_of(size, command):
    """Writes past a limit on file size fail as they do on a full disk."""

    def child():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        result = command()
        assert "room" in result.stderr, result.output
        return result.exit_code

    return child


@pytest.mark.parametrize("room", [100_000, 600_000])
def test_a_full_disk_during_import(in_child, db, runs, room, monkeypatch):
    folder, whole = runs
    monkeypatch.setattr(importer, "BATCH_BYTES", 1)
    first = sorted(folder.iterdir())[0]
    imported(db, first)
    assert in_child(on_a_disk_of(room, lambda: run_import(folder, db))) == 1
    assert_sound(db)
    assert first.name in column(db, "select source_file from runs")
    assert contents(imported(db, folder)) == whole


def test_a_full_disk_during_prune(in_child, db, runs):
    folder, whole = runs
    shutil.copy(folder.parent / "whole.db", db)
    options = ["--keep", "2", "--archive", db.with_name("old.db"), "--yes"]
    assert (
        in_child(on_a_disk_of(500_000, lambda: run_datasette("evals", "prune", db, *options))) == 1
    )
    assert_sound(db)
    assert contents(db) == whole


def test_a_read_only_folder(in_child, runs):
    folder, whole = runs
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        db = Path(shutil.copy(folder.parent / "whole.db", place))
        files = shutil.copytree(folder, place / "runs")
        run_datasette("evals", "compare", db)  # Loads what the child will not be allowed to read.

        def child():
            if os.geteuid() == 0:
                os.setuid(NOBODY)
            assert run_datasette("evals", "compare", db).exit_code == 0
            for target in (db, place / "new.db"):
                result = run_import(files, target, "--replace")
                assert (result.exit_code, "can be written to" in result.stderr) == (1, True)

        place.chmod(0o555)
        status = in_child(child)
        place.chmod(0o700)
        assert status == 0
        assert_sound(db)
        assert contents(db) == whole


def test_a_file_that_is_still_being_written(tmp_path, db, runs):
    source = sorted(runs[0].iterdir())[0]
    growing, content = tmp_path / source.name, source.read_bytes()
    for share in (0, 0.001, 0.5, 0.9999):
        growing.write_bytes(content[: int(len(content) * share)])
        result = run_import(growing, db)
        assert (result.exit_code, "still being written" in result.stderr) == (1, True)
    growing.write_bytes(content)
    assert column(imported(db, growing), "select total from runs") == [15]
    assert_sound(db)


def test_json_lines_that_grow_stay_one_run(tmp_path, db):
    lines = (MORE / "promptfoo" / "features" / "mixed.jsonl").read_bytes().splitlines(keepends=True)
    for written in (2, 7, len(lines)):
        (tmp_path / "run.jsonl").write_bytes(b"".join(lines[:written]))
        assert column(imported(db, tmp_path / "run.jsonl"), "select total from runs") == [written]
    assert_sound(db)


def start_imports(db, groups):
    return [
        subprocess.Popen(
            [*IMPORT_COMMAND, *group, db], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        for group in groups
    ]


def assert_all_succeed(imports):
    for process in imports:
        output, _ = process.communicate()
        assert process.returncode == 0, output


def test_imports_that_all_create_the_database(db, runs):
    folder, whole = runs
    assert_all_succeed(start_imports(db, [[folder]] * 4))
    assert contents(db) == whole
    assert_sound(db)


def test_eight_imports_while_twenty_clients_browse(tmp_path, db, serve):
    cases = 200
    make_history(tmp_path / "runs", runs=17, cases=cases)
    first, *files = sorted((tmp_path / "runs").iterdir())
    address = serve(imported(db, first), "--setting", "sql_time_limit_ms", "20000")
    sizes = "select (select count(*) from results where run_id = runs.id) from runs"
    done = threading.Event()

    def browse(client_number):
        pages = ["/-/evals", "/-/evals/compare", "/regressions", "/runs", "/-/evals/search?q=ba"]
        with httpx.Client(base_url=f"{address}/results", timeout=120, trust_env=False) as client:
            for turn in range(client_number, client_number + 200):
                page = client.get(pages[turn % len(pages)])
                assert page.status_code == 200, page.text
                rows = client.get(
                    f"{address}/results.json",
                    params={"sql": sizes, "_shape": "arrayfirst"},
                    follow_redirects=True,
                )
                assert set(rows.json()) == {cases}
                if done.is_set():
                    return

    with ThreadPoolExecutor(20) as clients:
        browsing = [clients.submit(browse, number) for number in range(20)]
        try:
            # Each shares a file with the next, so that they also race to add the same run.
            assert_all_succeed(start_imports(db, [files[n : n + 3] for n in range(0, 16, 2)]))
        finally:
            done.set()
        for client in browsing:
            client.result()
    newest = value(db, "select key from runs order by sort_key desc limit 1")
    assert newest in httpx.get(f"{address}/results/-/evals", trust_env=False).text
    assert value(db, "select count(*) from runs") == 17
    assert_sound(db)


def test_workers_and_their_files_do_not_outlive_a_killed_import(tmp_path, db, runs):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    dying = (
        "import os; from datasette_evals.importing import batch, importer; "
        "importer.BATCH_BYTES = 1; batch.Batch.store = lambda *_: os._exit(9); "
    )
    command = [*IMPORT_COMMAND[:-1], dying + IMPORT_COMMAND[-1], runs[0], db]
    # The pipes close only when every process that holds them has ended.
    done = subprocess.run(
        command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True, timeout=120
    )
    assert (done.returncode, list(scratch.iterdir())) == (9, [])
