"""Opens our database, for reading or for writing."""

import math
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ..errors import WrongUsage
from ..redaction import Redactor
from ..sqlfiles import file_uri, statements
from ..text import counted
from . import cleaning, format, migrations

_SQL = statements(__file__, "sql/database.sql")
_LOCK_WAIT_S = 3600  # Another import holds the lock for as long as one batch takes.
_READER_WAIT_S = 5
# A new database's page size. Large pages are faster to fill, but its empty tables then take 2 MB.
_SMALL_PAGE, _LARGE_PAGE, _MUCH_INPUT = 8192, 32768, 30_000_000


class NotOurs(WrongUsage):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not a datasette-evals database. Make one with: "
            "evals-import RUN_FILES... results.db"
        )


def read_only_uri(path: Path) -> str:
    return f"{file_uri(path.resolve())}?mode=ro"


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent snapshot, whatever an import does meanwhile. Rows are `sqlite3.Row`.

    It is in today's format. An older file is read through a copy, and stays as it is.
    """
    with closing(open_in_todays_format(path)) as conn:
        conn.execute("begin")
        if not _version(conn, path):
            raise NotOurs(path)
        enlarge_cache(conn)
        yield conn


def open_in_todays_format(path: Path) -> sqlite3.Connection:
    """For reading: the file itself, or an upgraded copy if it is of an older format."""
    conn = open_as_it_is(path)
    with ExitStack() as cleanup:
        cleanup.callback(conn.close)
        if not format.is_older(_version(conn, path)):
            cleanup.pop_all()
            return conn
        # SQLite keeps a database without a name in a temporary file, which even a crash removes.
        copy = _connect("")
        _fill(copy, conn)
        with transaction(copy):
            migrations.upgrade(copy, Redactor())
    return copy


def forbid_writes(conn: sqlite3.Connection) -> None:
    conn.execute("pragma query_only = on")


def open_as_it_is(path: Path) -> sqlite3.Connection:
    return _connect(_reading_uri(path))


def is_at_rest_in_read_only_folder(path: Path) -> bool:
    real = path.resolve()
    return not os.access(real.parent, os.W_OK) and not Path(f"{real}-wal").exists()


@contextmanager
def writing(path: Path, incoming_bytes: int = 0) -> Iterator[sqlite3.Connection]:
    """A connection to a database in today's format, which is created or upgraded if need be."""
    with closing(_connect(file_uri(path.resolve()))) as conn:
        with transaction(conn, "deferred"):
            version = _version(conn, path)
            if is_foreign(conn):
                raise NotOurs(path)
        _configure(conn, _LARGE_PAGE if incoming_bytes > _MUCH_INPUT else _SMALL_PAGE)
        if format.is_older(version):
            _upgrade_in_place(conn, path)
        elif not version:
            with transaction(conn):
                migrations.upgrade(conn, Redactor())
        yield conn
        _checkpoint(conn)


def upgrade_if_older(path: Path) -> bool:
    """Whether there was a database to upgrade."""
    if not path.exists():
        return False
    with closing(open_as_it_is(path)) as conn:
        if not format.is_older(_version(conn, path)):
            return False
    with writing(path):
        return True


def _upgrade_in_place(conn: sqlite3.Connection, path: Path) -> None:
    redactor = Redactor()
    with transaction(conn):
        migrations.upgrade(conn, redactor)
    erase_deleted_text(conn)  # Also of runs that were replaced long ago, and never redacted.
    removed = len(redactor.removed)
    and_redacted = f", and redacted {counted(removed, 'credential')} in it" if removed else ""
    print(f"Upgraded {path} to format {format.VERSION}{and_redacted}.", file=sys.stderr)


def erase_deleted_text(conn: sqlite3.Connection) -> None:
    """Deleted text stays in the search index and in free pages until they are written anew."""
    with transaction(conn):
        cleaning.drop_deleted_words(conn)
    conn.execute("vacuum")


def redact_in_place(conn: sqlite3.Connection, redactor: Redactor | None = None) -> None:
    """Leaves no trace of a credential that reached the database by another way than an import."""
    with transaction(conn):
        is_changed = cleaning.clean(conn, redactor or Redactor())
    if is_changed:
        erase_deleted_text(conn)


def is_foreign(conn: sqlite3.Connection) -> bool:
    """Whether the database has tables, and is not one of ours."""
    has_tables = conn.execute("select 1 from sqlite_master limit 1").fetchall()
    return bool(has_tables) and not format.stored_version(conn)


@contextmanager
def transaction(conn: sqlite3.Connection, mode: str = "immediate") -> Iterator[None]:
    conn.execute(f"begin {mode}")
    with conn:
        yield


@contextmanager
def attached(conn: sqlite3.Connection, uri: str) -> Iterator[None]:
    """Makes another database of ours available, in today's format, under the name `incoming`."""
    with _attached_as_it_is(conn, uri):
        if not format.is_older(format.stored_version(conn, "incoming")):
            yield
            return
    with ExitStack() as cleanup:
        with closing(_connect(uri)) as older:
            copy_uri = cleanup.enter_context(_upgraded_file(older, Redactor()))
        with _attached_as_it_is(conn, copy_uri):
            yield


@contextmanager
def fit_to_merge(uri: str, redactor: Redactor) -> Iterator[str]:
    """The URI of this database if it is in today's format and redacted, else of a copy that is."""
    with ExitStack() as cleanup:
        with closing(_connect(uri)) as conn:
            if format.is_older(format.stored_version(conn)) or not cleaning.is_clean(conn):
                uri = cleanup.enter_context(_upgraded_file(conn, redactor))
        yield uri


@contextmanager
def _upgraded_file(older: sqlite3.Connection, redactor: Redactor) -> Iterator[str]:
    """The URI of a temporary copy to merge from: redacted, with today's tables and the same ids."""
    import tempfile  # Most imports need no copy, and start sooner without it.

    with tempfile.TemporaryDirectory(
        prefix="datasette-evals-", ignore_cleanup_errors=True
    ) as folder:
        uri = file_uri(Path(folder, "upgraded.db"))
        with closing(_connect(uri)) as copy:
            _fill(copy, older)
            with transaction(copy):
                if format.is_older(format.stored_version(copy)):
                    migrations.upgrade(copy, redactor, rows_only=True)
                else:
                    cleaning.clean(copy, redactor)
        yield f"{uri}?mode=ro&immutable=1"


def _fill(copy: sqlite3.Connection, source: sqlite3.Connection) -> None:
    copy.executescript(_SQL["scratch_settings"])
    source.backup(copy)
    copy.executescript(_SQL["scratch_settings"])  # The backup brought its journal mode along.


@contextmanager
def _attached_as_it_is(conn: sqlite3.Connection, uri: str) -> Iterator[None]:
    conn.execute("attach ? as incoming", [uri])
    try:
        yield
    finally:
        conn.execute("detach incoming")


def _reading_uri(path: Path) -> str:
    real = path.resolve()
    # A reader of a WAL database makes side files, which only a writable connection removes.
    if os.access(real, os.W_OK) and os.access(real.parent, os.W_OK):
        return f"{file_uri(real)}?mode=rw"
    return read_only_uri(real) + ("&immutable=1" if is_at_rest_in_read_only_folder(real) else "")


def _connect(uri: str) -> sqlite3.Connection:
    conn = sqlite3.connect(
        uri, uri=True, timeout=_LOCK_WAIT_S, isolation_level=None, check_same_thread=False
    )
    conn.row_factory = sqlite3.Row
    return conn


def _version(conn: sqlite3.Connection, path: Path) -> int:
    try:
        version = format.stored_version(conn)
    except sqlite3.DatabaseError as error:
        if "not a database" in str(error):
            raise NotOurs(path) from None
        raise
    format.refuse_newer(version, str(path))
    return version


def enlarge_cache(conn: sqlite3.Connection) -> None:
    """Our pages are large, so SQLite's usual cache holds only about 60 of them."""
    conn.execute("pragma cache_size = -32000")


def checkpoint_at_once(conn: sqlite3.Connection) -> None:
    """Moves what it can from the log into the file itself, and waits for no reader."""
    conn.execute("pragma wal_checkpoint(passive)").fetchall()


def _checkpoint(conn: sqlite3.Connection) -> None:
    """Moves the new runs from the log into the file. Closing does not, if Datasette has it open.

    An older query keeps them in the log, so this retries. SQLite's own wait would block writers.
    """
    deadline, ours = time.monotonic() + _READER_WAIT_S, math.inf
    while time.monotonic() < deadline:
        ((is_busy, logged, copied),) = conn.execute("pragma wal_checkpoint(passive)")
        if not is_busy and copied >= (ours := min(ours, logged)):
            return
        time.sleep(0.02)


def _configure(conn: sqlite3.Connection, page_bytes: int) -> None:
    conn.executescript(_SQL["settings"].format(page_bytes=page_bytes))
    enlarge_cache(conn)
    deadline = time.monotonic() + _LOCK_WAIT_S
    while True:
        try:
            conn.execute("pragma journal_mode = wal").fetchall()
            return
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock when two imports create the file at once.
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def file_stamp(path: Path | str) -> tuple[tuple[int, int], ...]:
    """The sizes and times of a database's file and its log, which any write changes."""
    stamps = []
    for file in (Path(path), Path(f"{path}-wal")):
        with suppress(FileNotFoundError):
            if size := (status := file.stat()).st_size:  # A reader alone makes an empty log.
                stamps.append((size, status.st_mtime_ns))
    return tuple(stamps)
