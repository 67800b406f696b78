"""Which runs a prune removes."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from .baseline import choose_baseline
from .jobs import other_shards
from .runs import Run, runs_where, suites
from .selection import newest_job, select_runs


@dataclass(frozen=True)
class Plan:
    going: list[Run]
    spared: list[Run]  # Due to go, but a current baseline or part of the newest job.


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
    needed = _current_baselines(conn)
    # The newest job goes whole or not at all, so that pruning cannot change what `check` says.
    due_ids = {run.id for run in due}
    for job in (newest_job(conn, name) for name in suites(conn)):
        if any(run.id not in due_ids for run in job):
            needed.update(run.id for run in job)
    return Plan([r for r in due if r.id not in needed], [r for r in due if r.id in needed])


def _current_baselines(conn: sqlite3.Connection) -> set[int]:
    """What each suite's newest runs are compared with, and what its next runs would be."""
    newest = select_runs(conn, None, None)
    baselines = [choose_baseline(conn, run) for run in (*newest, *map(Run.successor, newest))]
    runs = [baseline.run for baseline in baselines if baseline.run]
    return {shard.id for run in runs for shard in (run, *other_shards(conn, run))}
