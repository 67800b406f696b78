"""The jobs that a run belongs to: its rows in `run_jobs`, and how two lists of them are united."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from ..sqlfiles import statements
from ..text import TIME_IN_NAME, same_commit

Row = dict[str, Any]

_SQL = statements(__file__, "sql/run_jobs.sql")
# `runs` has these columns too, and shows the run's first job in them.
SHOWN_IN_RUNS = ("git_commit", "git_branch", "pr")


def read(conn: sqlite3.Connection, schema: str, run_ids: Collection[int]) -> dict[int, list[Row]]:
    """Each run's jobs, the earliest first."""
    jobs = defaultdict(list)
    for found in conn.execute(_SQL["read"].format(schema=schema), [json.dumps(list(run_ids))]):
        job = dict(found)
        jobs[job.pop("run_id")].append(job)
    return jobs


def write(conn: sqlite3.Connection, run_id: int, jobs: Iterable[Row]) -> None:
    conn.execute("delete from main.run_jobs where run_id = ?", [run_id])
    conn.executemany(_SQL["add"], [job | {"run_id": run_id} for job in jobs])


def shown_in_runs(row: Row) -> Row:
    return {name: row[name] for name in SHOWN_IN_RUNS if name in row}


def united(jobs: Iterable[Row], *, ran_again: bool) -> list[Row]:
    """Each job once, the earliest first. Every row must have its `started_at`.

    A row with no commit is taken for any job, unless the run is known to have been made again.
    """
    kept: list[Row] = []
    for job in sorted(jobs, key=lambda job: (job["started_at"], job["imported_at"] or "")):
        for place, earlier in enumerate(kept):
            if _is_same_job(earlier, job, ran_again):
                first = {name: earlier[name] for name in ("started_at", "imported_at")}
                kept[place] = earlier | _known(job) | _known(first)
                break
        else:
            kept.append(job)
    return kept


def are_two_tables(one: Row, other: Row) -> bool:
    return len({TIME_IN_NAME.sub("", job["file"]) for job in (one, other) if job["file"]}) > 1


def _known(job: Row) -> Row:
    return {name: cell for name, cell in job.items() if cell is not None}


def _is_same_job(one: Row, other: Row, ran_again: bool) -> bool:
    if len({one["git_branch"], other["git_branch"]} - {None}) > 1:
        return False
    if one["git_commit"] and other["git_commit"]:
        return same_commit(one["git_commit"], other["git_commit"]) and not are_two_tables(
            one, other
        )
    return not ran_again or bool(one["started_at"] == other["started_at"])
