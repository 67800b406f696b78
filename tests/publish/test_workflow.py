"""Runs the example workflow's own shell steps against a local bare repository."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.publish.support import database_of, give_up, ready_made
from tests.support import ROOT, query, write_deepeval_run

WORKFLOW = ROOT / "examples" / "github-actions" / "evals.yml"
REPORT = yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"]["report"]
STEPS = {step["name"]: step for step in REPORT["steps"] if "run" in step}
IMPORT, SAVE = "Import this job's runs", "Add them to the history"
PUBLISH, COMMENT, GATE = "Merge the history and publish it", "Write the comment", "Gate"
URL = "https://pages.example/evals"
PASSING = {"a": True, "b": True, "c": True}

needs_bash = pytest.mark.skipif(os.name == "nt", reason="The workflow runs on Linux")


class Job:
    def __init__(self, remote, number, branch, cases, **environment):
        self.temp = remote.parent / f"job{number}"
        self.checkout = self.temp / "checkout"
        self.commit = str(number) * 40
        write_deepeval_run(self.temp / "eval-runs", number, cases)
        git("clone", "--depth=1", remote.as_uri(), self.checkout)
        self.environment = {
            **os.environ,
            **REPORT["env"],
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_RUN_ID": str(number),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary.md"),
            "SITE_URL": URL,
            "COMMIT": self.commit,
            "BRANCH": branch,
            "PR": "" if branch == "main" else str(number),
            "CAN_WRITE": "true",
            "WANTS_SITE": "true",
            **environment,
        }

    def step(self, name):
        output = self.temp / "output"
        url = output.read_text().strip().removeprefix("url=") if output.exists() else ""
        return subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]],
            cwd=self.temp if "working-directory" in STEPS[name] else self.checkout,
            env=self.environment | {"URL": url},
            capture_output=True,
            text=True,
        )

    def run(self, *names):
        for name in names:
            done = self.step(name)
            assert done.returncode == 0, done.stdout + done.stderr
        return self

    def before_first_push(self, other, name):
        """Lets another job run a step between this job's fetch and its push."""
        started, finished = self.temp / "started", self.temp / "finished"
        hook = self.checkout / ".git" / "hooks" / "pre-push"
        hook.write_text(
            f"#!/bin/sh\nrm \"$0\"\necho > '{started}'\ncat '{finished}'\n", encoding="utf-8"
        )
        hook.chmod(0o755)
        for pipe in (started, finished):
            pipe.unlink(missing_ok=True)
            os.mkfifo(pipe)

        def overtake():
            started.read_text()
            try:
                other.run(*name)
            finally:
                finished.write_text("")

        return overtake

    @property
    def summary(self):
        return (self.temp / "summary.md").read_text(encoding="utf-8")


def git(*arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def remote(tmp_path):
    bare, seed = tmp_path / "remote.git", tmp_path / "seed"
    git("init", "--bare", "--initial-branch=main", bare)
    git("init", "--initial-branch=main", seed)
    (seed / ".gitignore").write_text("*.db\n*.bin\n")
    git("-C", seed, "add", ".")
    git("-C", seed, "commit", "-m", "Start")
    git("-C", seed, "push", bare, "main")
    return bare


def site_on(remote):
    git("clone", "--branch=gh-pages", remote, remote.parent / "pages")
    return remote.parent / "pages"


def test_workflow_is_clean_under_actionlint():
    path = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools" / "bin")])
    actionlint = shutil.which("actionlint", path=path) or give_up("actionlint is not installed")
    done = subprocess.run(
        [actionlint, WORKFLOW], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_no_expression_is_pasted_into_a_script():
    assert not [name for name, step in STEPS.items() if "${{" in step["run"]]


@needs_bash
def test_two_pull_requests_that_overtake_each_other_are_both_kept_and_judged_apart(remote):
    Job(remote, 1, "main", PASSING).run(IMPORT, SAVE, PUBLISH, COMMENT, GATE)
    awkward_branch = "-x/$(touch${IFS}made)'\""
    breaking = Job(remote, 2, awkward_branch, PASSING | {"b": False}).run(IMPORT)
    harmless = Job(remote, 3, "harmless", PASSING).run(IMPORT)
    late = Job(remote, 4, "late", PASSING).run(IMPORT)

    with ThreadPoolExecutor(1) as pool:
        for other, its_steps, step in ((harmless, [SAVE], SAVE), (late, [SAVE, PUBLISH], PUBLISH)):
            overtaking = pool.submit(breaking.before_first_push(other, its_steps))
            breaking.run(step)
            overtaking.result()
    harmless.run(PUBLISH, COMMENT, GATE)
    breaking.run(COMMENT)

    assert breaking.step(GATE).returncode == 1
    site = site_on(remote)
    runs = query(database_of(site, remote.parent / "db"), "select * from runs order by sort_key")
    assert [(run["git_branch"], run["pr"]) for run in runs] == [
        ("main", None),
        (awkward_branch, 2),
        ("harmless", 3),
        ("late", 4),
    ]
    pair = f"?base={runs[0]['key']}&head={runs[1]['key']}"
    assert f"({URL}/results/regressions{pair})" in breaking.summary
    assert f"results/regressions/{pair}" in ready_made(site)
    assert git("-C", remote, "rev-list", "--count", "gh-pages") == "1\n"
    assert not list(remote.parent.rglob("made"))


@needs_bash
def test_a_fork_is_judged_against_main_and_writes_nothing(remote):
    private = Job(remote, 1, "main", PASSING, WANTS_SITE="false").run(IMPORT, SAVE, PUBLISH)
    before = git("-C", remote, "show-ref")
    fork = Job(remote, 2, "main", PASSING | {"b": False}, CAN_WRITE="false")

    fork.run(IMPORT, PUBLISH, COMMENT)

    assert STEPS[SAVE]["if"] == "env.CAN_WRITE == 'true'"
    assert fork.step(GATE).returncode == 1
    assert "`b`" in fork.summary and "https://" not in fork.summary
    assert git("-C", remote, "show-ref") == before
    assert "gh-pages" not in before and not (private.temp / "output").exists()


@needs_bash
def test_another_site_on_the_pages_branch_is_not_replaced(remote):
    git("-C", remote, "branch", "gh-pages", "main")

    done = Job(remote, 1, "main", PASSING).run(IMPORT).step(PUBLISH)

    assert done.returncode == 2 and "did not write" in done.stderr
    assert len(set(git("-C", remote, "rev-parse", "main", "gh-pages").split())) == 1
