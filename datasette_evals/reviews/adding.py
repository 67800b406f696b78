"""Adds reviews files to a database."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..store import database, reviews
from . import entries, file
from .entries import Added


def add_files(
    path: Path, files: Sequence[Path], is_random: bool = False, reviewer: str | None = None
) -> Added:
    """Adds nothing if a file is malformed. A row that names no known result is only left out."""
    entered = [entry for source in files for entry in file.read(source, reviewer)]
    unread = sorted({name for source in files for name in file.unread_columns(source)})
    if is_random:
        entered = [replace(entry, random=True) for entry in entered]
    with database.writing(path) as conn:
        reviews.commit_to_disk(conn)
        with database.transaction(conn):
            added = entries.add(conn, entered)
    return replace(added, unread_columns=unread)
