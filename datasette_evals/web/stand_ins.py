"""Serves the files that Datasette's own connections cannot, and leaves them as they are.

One kind is of an older format, and is read through an upgraded copy. The other is in a read-only
folder, where SQLite cannot make the side files that it needs to follow a file that may change.
"""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasette import hookimpl

from ..store import database, format
from . import internals
from .asgi import Message, Send, refuse

if TYPE_CHECKING:
    from datasette.app import Datasette
    from datasette.database import Database

Read = Callable[[sqlite3.Connection], Any]

_NO_DOWNLOAD = (
    "This file is of an older format and may hold credentials, so it cannot be downloaded. "
    "Upgrade it with: evals-import DATABASE"
)


@hookimpl
def startup(datasette: Datasette) -> None:
    for served in datasette.databases.values():
        if served.path and served.is_mutable and _is_ours_and_read_only(Path(served.path)):
            internals.connect_with(served, partial(database.open_as_it_is, Path(served.path)))
            _divert(datasette, served, needs_stand_in=lambda conn: True)


def read_through_upgraded_copy(datasette: Datasette, served: Database) -> None:
    """From now on, each read goes to the copy for as long as the file is in the older format."""
    if not internals.has_redirected_reads(served):  # Unless another request got here first.
        _divert(datasette, served, lambda conn: format.is_older(format.stored_version(conn)))


def guarding_download(served: Database, send: Send) -> Send:
    """Datasette sends the file itself, and one of an older format has not been redacted."""

    async def refusing(message: Message) -> None:
        if message["type"] == "http.response.start":
            await refuse(send, message, _NO_DOWNLOAD, None)

    return refusing if internals.has_redirected_reads(served) and not served.is_mutable else send


def _is_ours_and_read_only(path: Path) -> bool:
    if database.is_at_rest_in_read_only_folder(path):
        with suppress(sqlite3.Error), closing(database.open_as_it_is(path)) as conn:
            return format.stored_version(conn) > 0
    return False


def _divert(datasette: Datasette, served: Database, needs_stand_in: Read) -> None:
    prepare = partial(internals.prepare_as_its_own, datasette, served.name)
    stand_in = _StandIn(Path(served.path), prepare)
    internals.redirect_reads(
        served, lambda read, conn: stand_in.run(read) if needs_stand_in(conn) else read(conn)
    )


class _StandIn:
    """One connection in today's format, which is made anew whenever the file has changed."""

    def __init__(self, path: Path, prepare: Read) -> None:
        self._path, self._prepare = path, prepare
        self._lock = threading.Lock()
        self._stamp: object = None
        self._conn = sqlite3.connect(":memory:", check_same_thread=False)

    def run(self, fn: Read) -> Any:
        with self._lock:
            if (stamp := database.file_stamp(self._path)) != self._stamp:
                self._conn.close()
                self._conn = database.open_in_todays_format(self._path)
                self._prepare(self._conn)
                database.forbid_writes(self._conn)  # Visitors' own SQL runs on it.
                self._stamp = stamp
            return fn(self._conn)
