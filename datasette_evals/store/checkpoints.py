"""Moves an import's rows from SQLite's log into the file, while the import goes on."""

import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from . import database

_LONGEST_LOG_BYTES = 256 * 1024**2


@contextmanager
def checkpoints_in_background(conn: sqlite3.Connection) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each transaction. SQLite's own checkpoint would leave the one
    writer waiting for the disk, which is a sixth of its time."""
    path = Path(conn.execute("pragma database_list").fetchall()[0][2])
    ((usual_pages,),) = conn.execute("pragma wal_autocheckpoint")
    started: list[Future[None]] = []

    def checkpoint() -> None:
        if Path(f"{path}-wal").stat().st_size > _LONGEST_LOG_BYTES:
            # The log starts again only if nothing was added to it during a checkpoint.
            thread.submit(database.checkpoint_at_once, other).result()
        elif all(one.done() for one in started):
            started[:] = [thread.submit(database.checkpoint_at_once, other)]

    conn.execute("pragma wal_autocheckpoint = 0")
    try:
        with closing(database.open_as_it_is(path)) as other, ThreadPoolExecutor(1) as thread:
            yield checkpoint
    finally:
        conn.execute(f"pragma wal_autocheckpoint = {usual_pages}")
