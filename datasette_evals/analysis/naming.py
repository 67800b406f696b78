"""Turns the names that users give (key, label, commit, branch) into runs."""

import sqlite3
from dataclasses import dataclass, replace
from typing import Literal, NoReturn

from ..errors import WrongUsage
from ..sqlfiles import statements
from .history import History
from .jobs import Job
from .runs import StoredRun, runs_where, suites

_SQL = statements(__file__, "sql/naming.sql")
_SHORTEST_PREFIX = 4
_MOST_CANDIDATES = 10

Kind = Literal["key", "id", "label", "branch", "commit"]


class UnknownRun(WrongUsage):
    """A name means no run, or more than one. `candidates` are what the user may have meant."""

    def __init__(self, problem: str, candidates: list[StoredRun]) -> None:
        self.problem = problem
        self.candidates = candidates[:_MOST_CANDIDATES]
        advice = ["Use the key of one of these runs:"] if candidates else []
        super().__init__("\n".join([problem, *advice, *map(StoredRun.describe, self.candidates)]))


@dataclass(frozen=True)
class Named:
    kind: Kind
    runs: list[StoredRun]  # All that have the name, those of the newest job first.

    @property
    def is_job(self) -> bool:
        return self.kind in ("branch", "commit")


def run_by_key(conn: sqlite3.Connection, key: str) -> StoredRun | None:
    """The run that has this key, or that had it before a fuller form came."""
    runs = list(runs_where(conn, _SQL["by_key"], [key.partition("@")[0]]))
    return next((run for run in runs if run.key == key), runs[-1] if runs else None)


def required_run(conn: sqlite3.Connection, key: str) -> StoredRun:
    return run_by_key(conn, key) or _unknown(History(conn), "key", key, None)


def check_suite(conn: sqlite3.Connection, suite: str | None) -> None:
    if suite and suite not in (known := suites(conn)):
        listed = ", ".join(known[: _MOST_CANDIDATES * 5]) or "none yet"
        raise UnknownRun(f"No suite is named {suite!r}. The suites are: {listed}.", [])


def named(history: History, name: str, suite: str | None = None) -> Named:
    name = name.strip()
    if run := _by_key(history, name):
        return Named("key", [run])
    runs = _newest_first(history.jobs, suite)
    with_id = {run_id for (run_id,) in history.conn.execute(_SQL["with_tool_id"], [name])}
    candidates = [
        Named("id", [run for run in runs if run.id in with_id and not run.job_key]),
        Named("label", [run for run in runs if run.label == name and not run.job_key]),
        Named("branch", _newest_first(_jobs_of_branch(history, name), suite)),
        Named("commit", _newest_first(_jobs_of_commit(history, name), suite)),
    ]
    meanings = [meaning for meaning in candidates if meaning.runs]
    if not meanings:
        _unknown(history, "key, label, commit or branch", name, suite)
    if any(meaning.runs != meanings[-1].runs for meaning in meanings):
        kinds = " and a ".join(meaning.kind for meaning in meanings)
        raise UnknownRun(f"{name!r} is both a {kinds}.", [meaning.runs[0] for meaning in meanings])
    return meanings[-1]


def named_job(history: History, commit: str | None, branch: str | None, suite: str | None) -> Named:
    """By --commit, --branch or both."""
    jobs = _jobs_of_commit(history, commit) if commit else _jobs_of_branch(history, branch)
    runs = _newest_first([job for job in jobs if branch in (None, job.branch)], suite)
    if not runs and commit:
        kind = "commit and branch" if branch else "commit"
        _unknown(history, kind, f"{commit} {branch}" if branch else commit, suite)
    if not runs:
        newest_first = (run.git_branch for run in _newest_first(history.jobs, suite))
        known = ", ".join([*filter(None, dict.fromkeys(newest_first))][:_MOST_CANDIDATES])
        advice = f"The latest are: {known}." if known else "Give one to evals-import with --branch."
        where = f" of {suite}" if suite else ""
        raise UnknownRun(f"No run{where} has the branch {branch!r}. {advice}", [])
    return Named("commit", runs)


def _by_key(history: History, name: str) -> StoredRun | None:
    in_job, colon, variant = name.partition(":")
    key, _, job_key = in_job.partition("@")
    if not (run := run_by_key(history.conn, key)):
        return None
    if job_key:
        seen = (other for job in history.jobs for other in job.runs)
        run = next((other for other in seen if (other.id, other.job_key) == (run.id, job_key)), run)
    if colon and variant not in run.variants:
        known = [replace(run, only_variant=known) for known in run.variants]
        raise UnknownRun(f"Run {key} has no variant {variant!r}.", known)
    return replace(run, only_variant=variant) if colon else run


def _jobs_of_branch(history: History, branch: str | None) -> list[Job]:
    """Oldest first. On the main branch, an old job that ran again does not become the newest."""
    jobs = history.main_line() if branch in history.main_branches else history.jobs
    return [job for job in jobs if job.branch == branch]


def _jobs_of_commit(history: History, prefix: str) -> list[Job]:
    jobs = history.jobs_of_commit(prefix)
    if not jobs and len(prefix) >= _SHORTEST_PREFIX:
        jobs = [job for job in history.jobs if (job.commit or "").startswith(prefix)]
    if not all(job.is_of_commit(jobs[0].commit) for job in jobs):
        runs = _newest_first(jobs, None)
        raise UnknownRun(f"More than one commit starts with {prefix!r}.", runs)
    return sorted(jobs, key=lambda job: job.ended)


def _newest_first(oldest_first: list[Job], suite: str | None) -> list[StoredRun]:
    runs = (run for job in reversed(oldest_first) for run in reversed(job.runs))
    return [run for run in runs if suite in (None, run.suite)]


def _unknown(history: History, kind: str, name: str, suite: str | None) -> NoReturn:
    where = f" of {suite}" if suite else ""
    recent = _newest_first(history.jobs, suite)
    raise UnknownRun(f"No run{where} has the {kind} {name!r}.", recent)
