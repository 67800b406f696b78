"""A job is the runs of one commit: its suites, their variants, and their shards."""

import sqlite3

from ..sqlfiles import statements
from .runs import Run, holds_most, runs_where, same_commit

_SQL = statements(__file__, "sql/selection.sql")


def with_commit_like(conn: sqlite3.Connection, commit: str, suite: str | None) -> list[Run]:
    condition = f"{_SQL['commit']} and {_SQL['within_suite']}"
    return list(runs_where(conn, condition, {"name": commit, "suite": suite}))


def of_same_commit(conn: sqlite3.Connection, run: Run, suite: str | None) -> list[Run]:
    """Newest first, with the run itself."""
    if not run.git_commit:
        return [run]
    alike = with_commit_like(conn, run.git_commit, suite)
    return [other for other in alike if same_commit(other.git_commit, run.git_commit)]


def job_of(conn: sqlite3.Connection, run: Run, suite: str | None) -> list[Run]:
    return without_repeats(conn, of_same_commit(conn, run, suite))


def without_repeats(conn: sqlite3.Connection, newest_first: list[Run]) -> list[Run]:
    """Leaves out each run that a later one repeats. Shards of a suite are not repeats."""
    kept: list[Run] = []
    for run in newest_first:
        later = [other for other in kept if other.suite == run.suite]
        if not any(_repeats(conn, other, run) for other in later):
            kept.append(run)
    return sorted(kept, key=lambda run: (run.suite, run.variants, run.sort_key))


def other_shards(conn: sqlite3.Connection, run: Run) -> list[Run]:
    """The runs that hold the rest of the suite for this commit, branch and these variants."""
    if run.only_variant is not None:
        return []
    alike = [
        other
        for other in of_same_commit(conn, run, run.suite)
        if other.id != run.id
        and (other.variants, other.git_branch) == (run.variants, run.git_branch)
    ]
    return [other for other in without_repeats(conn, [run, *alike]) if other.id != run.id]


def _repeats(conn: sqlite3.Connection, later: Run, run: Run) -> bool:
    covers = set(run.variants) <= set(later.variants)
    return not run.total or (covers and holds_most(conn, later, run))
