"""Which runs the gate rests on, and which a prune may remove."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from ..sqlfiles import statements
from .baseline import with_baselines
from .gate import Check
from .history import History
from .jobs import Job
from .runs import StoredRun, runs_where, suites
from .selection import of_job

_SQL = statements(__file__, "sql/retention.sql")


@dataclass(frozen=True)
class Plan:
    going: list[StoredRun]
    spared: list[StoredRun]  # Due to go, but the gate needs it, or it is part of the newest job.


def plan(
    conn: sqlite3.Connection, suite: str | None, age: timedelta | None, keep: int | None
) -> Plan:
    """A run goes if it is older than `age` and not among its suite's newest `keep`."""
    now = datetime.now(timezone.utc).replace(tzinfo=None)
    seen: Counter[str] = Counter()
    due = []
    for run in runs_where(conn, "true"):
        seen[run.suite] += 1
        is_old = age is None or now - datetime.fromisoformat(run.started_at[:-1]) > age
        if is_old and seen[run.suite] > (keep or 0) and suite in (None, run.suite):
            due.append(run)
    history = History(conn)
    needed = needed_now(history) | _needed_by_the_rest(history, {run.id for run in due})
    needed |= _needed_without_main(history, {run.id for run in due} - needed)
    return Plan([r for r in due if r.id not in needed], [r for r in due if r.id in needed])


def needed_now(history: History) -> set[int]:
    """The ids of the runs on which each suite's newest verdict rests, and its next one will."""
    needed: set[int] = set()
    for suite in suites(history.conn):
        for job in filter(None, {history.newest_job(suite), *history.main_line(suite)[-1:]}):
            needed |= needed_runs(history, job, suite)
    return needed


def _needed_without_main(history: History, going: set[int]) -> set[int]:
    """A suite that has no main branch keeps its history only if its verdict would change."""
    newest = {suite: job for suite in suites(history.conn) if (job := history.newest_job(suite))}
    read = {s: needed_runs(history, job, s, on_any_branch=True) for s, job in newest.items()}
    at_risk = [suite for suite in newest if read[suite] & going]
    if not at_risk:
        return set()
    before = {suite: _fails(history, suite) for suite in at_risk}
    with _without(history.conn, going) as pruned:
        changed = [suite for suite in at_risk if _fails(pruned, suite) != before[suite]]
    return {run_id for suite in changed for run_id in read[suite]}


def _fails(history: History, suite: str) -> bool:
    job = history.newest_job(suite)
    return bool(job and Check(of_job(history, job, suite)).fails)


@contextmanager
def _without(conn: sqlite3.Connection, run_ids: set[int]) -> Iterator[History]:
    """The history as it would be with these runs gone."""
    for statement in ("hide_runs", "hide_jobs"):
        conn.execute(_SQL[statement].format(ids=", ".join(map(str, run_ids))))
    try:
        yield History(conn)
    finally:
        for view in ("runs", "run_jobs"):
            conn.execute(f"drop view temp.{view}")


def _needed_by_the_rest(history: History, due: set[int]) -> set[int]:
    """A job's shards stay together, and a pull request that stays may be checked again."""
    needed: set[int] = set()
    for job in history.jobs:
        is_change = history.has_main and job.branch and not history.is_on_main(job)
        for suite, runs in job.by_suite.items():
            if not due.issuperset(own := {run.id for run in runs}):
                needed |= needed_runs(history, job, suite) if is_change else own
    return needed


def needed_runs(
    history: History, job: Job, suite: str | None = None, *, on_any_branch: bool = False
) -> set[int]:
    """The ids of the job's runs and of all that its verdict rests on.

    Of the jobs that are not on the main branch, only the baselines count, unless `on_any_branch`.
    """
    runs = [run for run in job.runs if suite in (None, run.suite)]
    for head in history.measurements(job, suite):
        (pair,) = with_baselines(history, [head]).series
        for earlier in pair.past:
            earlier_job = history.job_of(earlier.latest)
            if on_any_branch or earlier is pair.base or history.is_on_main(earlier_job):
                # The suite's other runs in that job are what tells this series from them.
                runs += earlier_job.by_suite[earlier.series.suite]
    for earlier_job in history.recent_jobs(job):
        runs += earlier_job.runs if history.is_on_main(earlier_job) else ()
    return {run.id for run in runs}
