import shutil

import pytest

from tests.support import (
    CORE,
    assert_sound,
    column,
    contents,
    deepeval_case,
    imported,
    key_of,
    query,
    run_datasette,
    run_import,
    value,
    write_deepeval_run,
)

HISTORY = CORE / "deepeval" / "history"
FILES = sorted(path.name for path in HISTORY.iterdir())


def prune(db, *options, **how):
    return run_datasette("evals", "prune", db, *options, **how)


def kept(db):
    return column(db, "select source_file from runs order by sort_key")


def test_it_shows_what_would_go_and_asks_first(db):
    imported(db, HISTORY)
    for answer in ("n\n", ""):
        result = prune(db, "--keep", "3", input=answer)
        assert result.exit_code == 1 and key_of(db, FILES[0]) in result.stdout
        assert kept(db) == FILES
    assert prune(db, "--keep", "3", input="y\n").exit_code == 0
    assert kept(db) == FILES[3:]
    assert_sound(db)


def test_the_history_that_the_gate_needs_stays(tmp_path, db):
    paths = [write_deepeval_run(tmp_path, hour, {"a": True}) for hour in range(5)]
    imported(db, *paths[:2], "--branch", "main")
    imported(db, *paths[2:], "--branch", "feature")
    assert "Kept as a current baseline" in prune(db, "--keep", "1", "--yes").stdout
    assert kept(db) == [path.name for path in (*paths[:2], paths[4])]
    prune(db, "--older-than", "1d", "--yes")
    assert kept(db) == [path.name for path in (*paths[:2], paths[4])]


def test_older_than_and_suite_narrow_what_goes(db):
    imported(db, HISTORY, CORE / "regtrace" / "runs")
    assert "No run to remove" in prune(db, "--older-than", "500y").stdout
    prune(db, "--older-than", "1h", "--keep", "4", "--suite", "support-bot", "--yes")
    assert value(db, "select count(*) from runs") == 4 + 5


def test_pruned_runs_stay_out_until_replace(tmp_path, db):
    whole = contents(imported(db, HISTORY))
    prune(db, "--keep", "2", "--yes")
    (tmp_path / "renamed.json").write_bytes((HISTORY / FILES[0]).read_bytes())
    for source in (HISTORY, shutil.copytree(HISTORY, tmp_path / "copy"), tmp_path / "renamed.json"):
        assert "pruned" in run_import(source, db).stdout
        assert kept(db) == FILES[4:]
    assert contents(imported(db, HISTORY, "--replace")) == whole


def test_an_archive_brings_runs_back_whole(tmp_path, db):
    whole = contents(imported(db, CORE, "--label", "mine"))
    archive = tmp_path / "old.db"
    for keep in ("4", "1"):
        assert prune(db, "--keep", keep, "--archive", archive, "--yes").exit_code == 0
    count = "select count(*) from runs"
    assert value(archive, count) > 0 and value(db, count) + value(archive, count) == 43
    assert_sound(archive)
    assert contents(imported(db, archive, "--replace")) == whole
    assert_sound(db)


def test_nothing_goes_if_the_archive_cannot_be_written(tmp_path, db):
    imported(db, HISTORY)
    (tmp_path / "notes.txt").write_text("Not a database, and long enough to be sure. " * 20)
    for archive in (tmp_path / "notes.txt", db, tmp_path / "no" / "folder.db"):
        assert prune(db, "--keep", "1", "--archive", archive, "--yes").exit_code
        assert kept(db) == FILES


def test_none_of_a_removed_runs_text_stays_in_the_file(tmp_path, db, history):
    shutil.copy(history[1], db)
    word = "zzleakzz"
    case = deepeval_case(
        word, reason=word, retrievalContext=[word], tags=[word], metadata={word: word}
    )
    path = write_deepeval_run(tmp_path / "runs", 0, [case], word, hyperparameters={word: word})
    key = key_of(imported(db, path), path)
    assert word.encode() in db.read_bytes()
    assert prune(db, "--run", key, "--yes").exit_code == 0
    assert not [file for file in tmp_path.glob("results.db*") if b"leakzz" in file.read_bytes()]
    assert_sound(db)


def test_the_space_comes_back(db, history):
    shutil.copy(history[1], db)
    prune(db, "--keep", "2", "--yes")
    assert db.stat().st_size < history[1].stat().st_size / 3


@pytest.mark.parametrize(
    "options", ["", "--older-than 90", "--keep 0", "--run nope", "--keep 1 --run x"]
)
def test_wrong_usage_removes_nothing(db, options):
    assert prune(imported(db, HISTORY), "--yes", *options.split()).exit_code == 2
    assert kept(db) == FILES


def test_a_restored_run_gets_its_label_and_branch_back(db):
    whole = contents(imported(db, HISTORY, "--label", "v1", "--branch", "main", "--suite", "mine"))
    prune(db, "--keep", "2", "--yes")
    assert contents(imported(db, HISTORY, "--replace")) == whole


def test_a_removed_run_stays_out_whatever_form_or_commit_it_comes_with(tmp_path, db):
    dated = write_deepeval_run(tmp_path, 0, {"a": True})
    undated = shutil.copy(dated, tmp_path / "latest.json")
    for first, second in (
        ([dated], [undated, "--commit", "2222222"]),
        ([undated, "--commit", "1111111"], [undated]),
    ):
        db.unlink(missing_ok=True)
        prune(db, "--run", value(imported(db, *first), "select key from runs"), "--yes")
        assert kept(imported(db, *second)) == []


def test_the_newest_job_and_its_baseline_keep_all_their_shards(tmp_path, db):
    for job in range(3):
        shards = [
            write_deepeval_run(tmp_path, 2 * job + n, {name: True}) for n, name in enumerate("ab")
        ]
        imported(db, *shards, "--commit", str(job) * 7)
    prune(db, "--keep", "1", "--yes")
    assert column(db, "select git_commit from runs order by 1") == ["1111111"] * 2 + ["2222222"] * 2


@pytest.mark.parametrize("breaks", [False, True])
def test_a_suite_with_no_main_branch_keeps_the_history_that_its_verdict_needs(tmp_path, db, breaks):
    """Only the earlier runs show that `shaky` is flaky. With three more failures, none could."""
    steady = dict.fromkeys("abcdefghijklmnop", True)
    for hour, passed in enumerate([True, False] * 4):
        broken = dict.fromkeys("abc", False) if breaks and hour == 7 else {}
        write_deepeval_run(tmp_path / "runs", 24 * hour, steady | {"shaky": passed} | broken)
    imported(db, tmp_path / "runs")
    assert run_datasette("evals", "check", db).exit_code == breaks
    assert prune(db, "--keep", "1", "--yes").exit_code == 0
    assert run_datasette("evals", "check", db).exit_code == breaks
    assert len(kept(db)) == (2 if breaks else 8)


@pytest.mark.parametrize("table", ["runs", "results", "scores"])
def test_an_archive_that_would_lack_the_users_values_is_refused(tmp_path, db, table):
    imported(db, HISTORY)
    query(db, f"alter table {table} add column my_note")
    query(db, f"update {table} set my_note = 'seen' where id = 1")
    result = prune(db, "--keep", "3", "--archive", tmp_path / "old.db", "--yes")
    assert result.exit_code == 2 and f"{table}.my_note" in result.output
    assert kept(db) == FILES
    query(db, f"update {table} set my_note = iif(id = (select max(id) from {table}), 'seen', null)")
    assert prune(db, "--keep", "3", "--archive", tmp_path / "old.db", "--yes").exit_code == 0
    assert kept(db) == FILES[3:]
