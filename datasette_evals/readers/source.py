"""One input file, decoded once however many readers look at it."""

import gzip
import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from ..errors import Unreadable
from ..model import Json
from ..sqlfiles import statements

MAX_BYTES = 2 * 1024**3
_HEAD_BYTES = 64 * 1024
_BLANKS = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
_COLUMNS = statements(__file__, "sql/source.sql")["columns"]


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about reading, for the formats that need telling."""

    columns: Mapping[str, str] = field(default_factory=dict)  # --column FIELD=HEADER


class Source:
    def __init__(self, path: Path, options: ReadOptions | None = None) -> None:
        self.path = path
        self.options = options or ReadOptions()
        self.name = path.name.removesuffix(".gz")
        self.notes: list[str] = []  # Lines for the import summary, such as how columns were read.
        with path.open("rb") as file:
            self._compressed = file.read(2) == b"\x1f\x8b"

    def open(self) -> IO[bytes]:
        """The content, unpacked if the file is gzipped."""
        return cast(IO[bytes], gzip.open(self.path)) if self._compressed else self.path.open("rb")

    @cached_property
    def head(self) -> bytes:
        with self.open() as file:
            return file.read(_HEAD_BYTES)

    @cached_property
    def head_text(self) -> str:
        """The start of the file, for recognising it: bytes that are not text are replaced."""
        return self.head.decode(json.detect_encoding(self.head), "replace")

    @property
    def text(self) -> str:
        """The whole file. Not cached, so that it is freed once parsed."""
        with self.open() as file:
            data = file.read()
        if len(data) > MAX_BYTES:
            raise Unreadable("It is larger than the limit of 2 GiB. Split the run.")
        return data.decode(json.detect_encoding(data))

    @cached_property
    def documents(self) -> list[Json]:
        """The JSON values that stand one after another: one for JSON, one a line for JSONL."""
        if not self.head_text.lstrip().startswith(("{", "[")):
            return []
        source, found = self.text, []
        position = _skip_blanks(source, 0)
        while position < len(source):
            document, position = _DECODER.raw_decode(source, position)
            found.append(document)
            position = _skip_blanks(source, position)
        return found

    def has_keys(self, *keys: str) -> bool:
        """Whether the first JSON value is an object with all of these keys."""
        first = self.documents[0] if self.documents else None
        return isinstance(first, dict) and all(key in first for key in keys)

    @cached_property
    def tables(self) -> dict[str, set[str]]:
        """For a SQLite database, the columns of each table. Empty for any other file."""
        if not self.head.startswith(b"SQLite format 3\0"):
            return {}
        found: dict[str, set[str]] = {}
        with self.database() as conn:
            for table, column in conn.execute(_COLUMNS):
                found.setdefault(table, set()).add(column)
        return found

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """One consistent, read-only view of a SQLite file. Rows are `sqlite3.Row`."""
        with self.database_uri() as uri, closing(sqlite3.connect(uri, uri=True)) as conn:
            conn.row_factory = sqlite3.Row
            conn.execute("begin")
            yield conn

    @contextmanager
    def database_uri(self) -> Iterator[str]:
        if self._compressed:
            with tempfile.TemporaryDirectory() as folder:
                unpacked = Path(folder) / "unpacked.db"
                with self.open() as packed, unpacked.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield f"{unpacked.as_uri()}?mode=ro&immutable=1"
            return
        # Opening a WAL database creates side files, even read-only; `immutable` does not, but
        # would miss the commits in a write-ahead log that is already there.
        path = self.path.resolve()
        at_rest = self.head[18:19] == b"\x02" and not Path(f"{path}-wal").exists()
        yield f"{path.as_uri()}?mode=ro{'&immutable=1' if at_rest else ''}"


def _skip_blanks(source: str, position: int) -> int:
    return cast(re.Match[str], _BLANKS.match(source, position)).end()
