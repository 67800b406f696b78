"""`datasette evals ci` in a plain checkout, against a bare repository."""

import gzip
import subprocess
import sys

import pytest

from datasette_evals import themes
from datasette_evals.ci import history
from datasette_evals.ci.git import Scratch
from datasette_evals.errors import EvalsError
from tests.ci.team import BROKEN, PASSING, Job, git
from tests.support import ROOT, imported, query, write_deepeval_run

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"


def job_file(team, cases, commit, branch="main"):
    """What one job leaves on the branch."""
    team.hour += 1
    run = write_deepeval_run(team.folder / "earlier", team.hour, cases)
    options = ["--commit", commit, "--branch", branch]
    return imported(run.with_suffix(".db"), run, *options).read_bytes()


def test_a_change_is_judged_against_main_with_no_set_up(team):
    first = team.job(team.main, PASSING).run("--branch=main")
    harmless, breaking = team.change(PASSING), team.change(BROKEN)

    assert [done.exit_code for done in (first, harmless, breaking)] == [0, 0, 1]
    assert breaking.stdout.startswith("### 🔴") and "`b`" in breaking.stdout
    assert "Added 1 run" in breaking.stderr and "Added" not in breaking.stdout
    runs = team.saved_runs()
    assert [(run["git_branch"], run["pr"]) for run in runs] == [
        ("main", None),
        *[("change", 5)] * 2,
    ]
    assert "gh-pages" not in team.branches()


def test_a_developers_clone_needs_no_option_and_is_left_as_it_was(team):
    team.on_main(PASSING)
    team.commit("change")
    clone = team.clone("change")
    git("-C", clone, "remote", "set-url", "origin", "../team/app.git")
    (clone / "evals").mkdir()
    runs = write_deepeval_run(team.folder / "local", 99, BROKEN)

    def state():
        return {path: path.read_bytes() for path in clone.rglob("*") if path.is_file()}

    before, branches = state(), team.branches()
    assert Job(clone / "evals", runs, {}).run("--no-save").exit_code == 1
    assert team.branches() == branches
    assert Job(clone / "evals", runs, {}).run().exit_code == 1
    assert state() == before
    assert team.saved_runs()[-1]["git_commit"] == branches["change"]


def test_the_remotes_default_branch_is_the_main_branch(team):
    trunk = team.commit("trunk")
    team.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    team.job(trunk, PASSING).run("--branch=trunk")
    team.job(team.commit("other", trunk), BROKEN).run("--branch=other")

    assert team.job(team.commit("change", trunk), BROKEN).run("--branch=change").exit_code == 1


def test_outside_a_checkout_or_on_no_branch_it_says_what_is_missing(team):
    job = team.job(team.main, PASSING)
    detached = job.run()
    git("-C", job.checkout, "remote", "remove", "origin")
    no_remote = job.run()

    assert detached.exit_code == 2 and "--branch" in detached.stderr
    assert no_remote.exit_code == 2 and "remote named origin" in no_remote.stderr


def test_a_branch_of_format_1_databases_is_read_and_kept_as_it_is(team, tmp_path):
    old = gzip.decompress((ROOT / "tests" / "formats" / "1.db.gz").read_bytes())
    (tmp_path / "old.db").write_bytes(old)
    old_runs = query(tmp_path / "old.db", "select key from runs")
    files = {"2026-01-01-1-1.db": old, "sub/2.db": job_file(team, PASSING, team.main)}
    team.edit_history(files | {"README.md": b"The history of our evals."})

    assert team.change(BROKEN).exit_code == 1
    assert team.change(PASSING).exit_code == 0

    clone = team.clone("eval-history")
    assert {name: (clone / name).read_bytes() for name in files} == files
    assert len(team.saved_runs()) == len(old_runs) + 3


def test_files_that_are_added_or_deleted_by_hand_are_noticed(team):
    team.on_main(PASSING)
    broken_main = team.commit()
    team.edit_history({"by-hand.db": job_file(team, BROKEN, broken_main)})
    assert team.change(BROKEN).exit_code == 0

    team.edit_history({"by-hand.db": None})
    assert team.change(BROKEN).exit_code == 1


def test_a_damaged_or_deleted_index_is_made_again(team):
    team.on_main(PASSING)
    team.git("update-ref", "refs/heads/eval-history-index", team.main)
    assert team.change(BROKEN).exit_code == 1
    team.git("update-ref", "-d", "refs/heads/eval-history-index")
    assert team.change(BROKEN).exit_code == 1
    assert len(team.saved_runs()) == 3


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda content: POINTER, "Git LFS pointer"),
        (lambda content: content[: len(content) // 2], "malformed"),
        (lambda content: b"", "main.db: "),
    ],
    ids=["pointer", "cut short", "empty"],
)
def test_history_that_cannot_be_read_fails_the_step(team, spoil, cause):
    team.edit_history({"main.db": spoil(job_file(team, PASSING, team.main))})

    for done in team.change(PASSING), team.change(PASSING):
        assert done.exit_code == 1
        assert "main.db" in done.stdout and cause in done.stdout, done.stdout


def test_a_remote_that_cannot_be_reached_is_not_a_first_run(team):
    job = team.job(team.main, BROKEN)
    git("-C", job.checkout, "remote", "set-url", "origin", team.folder / "gone.git")

    done = job.run("--branch=change")

    assert done.exit_code == 1 and "could not be fetched" in done.stdout


def test_lfs_settings_do_not_turn_the_history_into_pointers(team):
    attributes = team.folder / "attributes"
    attributes.write_text("*.db filter=lfs\n")
    git("config", "--global", "core.attributesFile", attributes)
    git("config", "--global", "filter.lfs.clean", "echo pointer")
    job = team.job(team.main, PASSING)
    (job.checkout / ".gitattributes").write_text("*.db filter=lfs\n")
    job.run("--branch=main")

    done = team.change(BROKEN)

    assert done.exit_code == 1 and "`b`" in done.stdout


def test_a_file_over_the_hosts_limit_is_saved_in_parts(team, monkeypatch):
    monkeypatch.setattr(history, "PART_BYTES", 100_000)
    team.on_main(PASSING)
    sizes = team.git("ls-tree", "--format=%(objectsize)", "eval-history").split()
    assert len(sizes) > 1 and max(map(int, sizes)) == 100_000

    assert "`b`" in team.change(BROKEN).stdout
    team.git("update-ref", "-d", "refs/heads/eval-history-index")
    assert "`b`" in team.change(BROKEN).stdout


def test_a_refused_push_leaves_the_comment_and_the_gate(team):
    team.on_main(PASSING)
    team.refuse_pushes("GH001: Large files detected.")

    harmless, breaking = team.change(PASSING), team.change(BROKEN)
    on_main = team.job(team.commit(), PASSING).run("--branch=main")

    assert (harmless.exit_code, breaking.exit_code, on_main.exit_code) == (0, 1, 1)
    assert "`b`" in breaking.stdout and on_main.stdout.startswith("### 🔴")
    for done in harmless, breaking, on_main:
        assert "could not be added" in done.stdout and "Large files detected" in done.stdout


def test_a_refused_index_loses_nothing(team):
    team.refuse_pushes("Not that branch.", "eval-history-index")
    team.on_main(PASSING)

    done = team.change(BROKEN)

    assert "`b`" in done.stdout and "Not that branch." in done.stdout
    assert len(team.saved_runs()) == 2


def test_jobs_that_finish_at_once_lose_nothing(team):
    team.on_main(PASSING)
    outcomes = [PASSING, BROKEN, PASSING, BROKEN]
    jobs = [team.job(team.commit(f"pr{n}"), cases) for n, cases in enumerate(outcomes)]
    command = [sys.executable, "-m", "datasette", "evals", "ci", "--no-themes"]
    processes = [
        subprocess.Popen([*command, job.runs, f"--branch=pr{n}"], cwd=job.checkout)
        for n, job in enumerate(jobs)
    ]

    assert [process.wait() for process in processes] == [0, 1, 0, 1]
    assert [run["git_branch"] for run in team.saved_runs()] == ["main", "pr0", "pr1", "pr2", "pr3"]


def test_a_job_that_is_overtaken_tries_again(team, monkeypatch):
    team.on_main(PASSING)
    push = Scratch.push

    def overtaken(*arguments):
        monkeypatch.setattr(Scratch, "push", push)
        team.change(PASSING)
        push(*arguments)

    monkeypatch.setattr(Scratch, "push", overtaken)
    done = team.change(BROKEN)

    assert done.exit_code == 1 and "could not be added" not in done.stdout
    assert len(team.saved_runs()) == 3


@pytest.mark.parametrize("allows_filters", ["true", "false"])
def test_a_job_fetches_only_what_the_gate_needs(team, monkeypatch, allows_filters):
    team.git("config", "uploadpack.allowFilter", allows_filters)
    others = {f"{n}.db": job_file(team, BROKEN, f"{n:040}", f"other{n}") for n in range(3)}
    team.edit_history(others)
    team.on_main(PASSING)
    unneeded = team.git("rev-parse", *(f"eval-history:{name}" for name in others)).split()
    fetch, still_missing = history.HistoryBranch.fetch, []

    def watched(self, names):
        fetch(self, names)
        still_missing[:] = self._git.missing(unneeded)

    monkeypatch.setattr(history.HistoryBranch, "fetch", watched)

    assert "`b`" in team.change(BROKEN).stdout
    assert still_missing == unneeded
    team.git("fsck", "--strict")


def test_a_server_with_the_older_protocol_works(team):
    git("config", "--global", "protocol.version", "0")
    team.on_main(PASSING)

    assert "`b`" in team.change(BROKEN).stdout
    assert len(team.saved_runs()) == 2


@pytest.mark.parametrize("content", [None, "", '{"testCases": [{"name": '])
def test_a_job_without_whole_runs_fails_and_is_not_saved(team, content):
    job = team.job(team.main, PASSING if content else None)
    if content is not None:
        job.runs.mkdir(exist_ok=True)
    if content:
        (job.runs / "test_run_20260301_090000.json").write_text(content)

    done = job.run("--branch=main")

    assert done.exit_code == 1 and "Could not judge" in done.stdout
    assert "eval-history" not in team.branches()


def test_themes_are_found_before_a_job_is_saved_and_cannot_stop_it(team, monkeypatch):
    team.on_main(PASSING)
    grouped = []

    def find_themes(path, model):
        grouped.append((len(query(path, "select * from runs")), len(team.saved_runs())))
        raise EvalsError("The model could not be fetched.")

    monkeypatch.setattr(themes, "is_installed", lambda: True)
    monkeypatch.setattr(themes, "find_themes", find_themes)
    done = team.change(PASSING)

    assert done.exit_code == 0 and "model could not be fetched" in done.stdout
    assert grouped == [(2, 1)] and len(team.saved_runs()) == 2
