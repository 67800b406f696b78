"""Keeps a database's `History` from one request to the next, until the data changes.

Datasette reads with several threads, each on a connection of its own. They share one history, so
that what one has worked out, such as a verdict, serves them all.
"""

import sqlite3
import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from ..store.database import file_stamp
from .history import History
from .runs import fingerprint

Answer = TypeVar("Answer")

_MOST_DATABASES = 16
_MOST_CONNECTIONS = 4 * _MOST_DATABASES
_MOST_ANSWERS = 5000


class Snapshot(History):
    """A history, and what has been worked out from the same state of the database."""

    def __init__(self, conn: sqlite3.Connection) -> None:
        self._of_thread = threading.local()
        super().__init__(conn)
        self._answers: dict[Hashable, Any] = {}

    @property
    def conn(self) -> sqlite3.Connection:
        """The one with which this thread last asked for the history."""
        conn: sqlite3.Connection = self._of_thread.conn
        return conn

    @conn.setter
    def conn(self, conn: sqlite3.Connection) -> None:
        self._of_thread.conn = conn

    def remembered(self, question: Hashable, work_out: Callable[[], Answer]) -> Answer:
        """For small answers: a `Comparison` holds every case of its runs, and goes in `recent`."""
        if len(self._answers) >= _MOST_ANSWERS:
            self._answers = {}
        answers = self._answers
        if question not in answers:
            answers.setdefault(question, work_out())
        answer: Answer = answers[question]
        return answer


def current_history(conn: sqlite3.Connection) -> Snapshot:
    # The first counts other connections' commits, and the second this one's changes.
    version = conn.execute("pragma data_version").fetchall()[0][0], conn.total_changes
    snapshot = _latest(_kept_for_connection(conn), version, lambda: _shared(conn))
    snapshot.conn = conn
    return snapshot


def _shared(conn: sqlite3.Connection) -> Snapshot:
    """SQLite cannot say whether two connections see the same data, so the file and the runs do.

    The file's times show any edit. The runs show a transaction that began before the last import.
    """
    file = conn.execute("pragma database_list").fetchall()[0][2]
    if not file or conn.total_changes:
        return Snapshot(conn)
    state = file_stamp(file), fingerprint(conn)
    return _latest(_kept_for_file(file), state, lambda: Snapshot(conn))


def _latest(kept: dict[Any, Snapshot], state: Hashable, load: Callable[[], Snapshot]) -> Snapshot:
    if not (snapshot := kept.get(state)):
        kept.clear()
        snapshot = kept[state] = load()
    return snapshot


@lru_cache(maxsize=_MOST_CONNECTIONS)
def _kept_for_connection(conn: sqlite3.Connection) -> dict[Any, Snapshot]:
    return {}


@lru_cache(maxsize=_MOST_DATABASES)
def _kept_for_file(file: str) -> dict[Any, Snapshot]:
    return {}
