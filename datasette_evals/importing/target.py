"""Catches a command whose last argument is not a database, before anything is written."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..errors import WrongUsage
from ..store.database import is_foreign, read_only_uri

_RUN_FILE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".eval", ".gz", ".txt", ".lock"}


def check_target(path: Path) -> None:
    if cause := _why_not_a_database(path):
        raise WrongUsage(
            f"The last argument must be the database to write, but {path} {cause}. Nothing was "
            "written. Add the database's name at the end: evals-import FILES... results.db"
        )


def _why_not_a_database(path: Path) -> str | None:
    if path.is_dir():
        return "is a folder"
    if not path.exists() or not path.stat().st_size:
        if "*" in str(path) or "?" in str(path):
            return "is a pattern"
        return "is named like a run file" if path.suffix.lower() in _RUN_FILE_SUFFIXES else None
    with path.open("rb") as file:
        if file.read(16) != b"SQLite format 3\0":
            return "is a run file or some other file"
    return "is another tool's database" if _holds_other_tables(path) else None


def _holds_other_tables(path: Path) -> bool:
    """Looks without locks, which would leave side files beside another tool's database.

    A database in use is not judged here: opening it for writing checks again, with locks.
    """
    if any(Path(f"{path}{suffix}").exists() for suffix in ("-wal", "-journal")):
        return False
    with closing(sqlite3.connect(f"{read_only_uri(path)}&immutable=1", uri=True)) as conn:
        try:
            return is_foreign(conn)
        except sqlite3.DatabaseError:
            return False
