"""Which files have been imported, so that an unchanged one is skipped unparsed."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..sqlfiles import statements

_SQL = statements(__file__, "sql/ledger.sql")


@dataclass(frozen=True)
class Entry:
    origin: str
    stamp: str
    digest: str
    under_commit: str | None
    reading: str  # JSON: the options that it was read with.
    run_ids: tuple[int | None, ...]  # None stands for a pruned run.


def entries(conn: sqlite3.Connection) -> list[Entry]:
    run_ids = defaultdict(list)
    for origin, stamp, digest, under_commit, reading, run_id in conn.execute(_SQL["entries"]):
        run_ids[origin, stamp, digest, under_commit, reading].append(run_id)
    return [Entry(*file, tuple(held)) for file, held in run_ids.items()]


def record(conn: sqlite3.Connection, files: Iterable[Entry]) -> None:
    for file in files:
        conn.execute(_SQL["forget"], [file.origin])
        columns = (file.origin, file.stamp, file.digest, file.under_commit, file.reading)
        conn.executemany(_SQL["record"], [(*columns, run_id) for run_id in file.run_ids])
