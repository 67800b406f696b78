"""Which files have been imported, so that an unchanged one is skipped unparsed."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..sqlfiles import statements

_SQL = statements(__file__, "sql/imported_files.sql")


@dataclass(frozen=True)
class ImportedFile:
    """One file's rows in `_files`."""

    path_digest: str
    stamp: str  # Its size and times.
    digest: str  # Of its name and its bytes.
    under_commit: str | None  # The commit of its anonymous run, if it has one; "" if unknown.
    reading: str  # JSON: the options that it was read with.
    run_ids: tuple[int | None, ...]  # None stands for a pruned run.

    @property
    def holds_anonymous_run(self) -> bool:
        return self.under_commit is not None


def entries(conn: sqlite3.Connection) -> list[ImportedFile]:
    run_ids = defaultdict(list)
    for path_digest, stamp, digest, under_commit, reading, run_id in conn.execute(_SQL["entries"]):
        run_ids[path_digest, stamp, digest, under_commit, reading].append(run_id)
    return [ImportedFile(*file, tuple(held)) for file, held in run_ids.items()]


def record(conn: sqlite3.Connection, files: Iterable[ImportedFile]) -> None:
    for file in files:
        conn.execute("delete from main._files where origin = ?", [file.path_digest])
        columns = (file.path_digest, file.stamp, file.digest, file.under_commit, file.reading)
        conn.executemany(_SQL["record"], [(*columns, run_id) for run_id in file.run_ids])
