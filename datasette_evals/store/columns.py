"""Rows held as one list a column, and their way into a stage's tables.

`map` fills a column without a Python call for each cell. A column that holds only NULL is left
out, which halves the time that sqlite3 spends on binding.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import nan
from typing import Any

from ..errors import EvalsError
from ..redaction import Redactor, texts_among
from ..sqlfiles import identifier
from .cells import SMALLEST_ATTACHMENT, Attachments
from .redacted_columns import columns_of, redact

Columns = dict[str, list[Any]]

_ROWS_A_STATEMENT = (100, 10, 1)


class TableWriter:
    """Numbers rows, makes their text fit to store, and inserts them."""

    def __init__(self, conn: sqlite3.Connection) -> None:
        self.redactor = Redactor()
        self.attachments = Attachments()
        self._conn = conn
        self._last_id: Counter[str] = Counter()

    def new_ids(self, table: str, how_many: int) -> list[int]:
        first = self._last_id[table] + 1
        self._last_id[table] += how_many
        return list(range(first, first + how_many))

    def clean_cell(self, table: str, column: str, text: str | None) -> str | None:
        """As `clean`, for one cell."""
        if not text:
            return text
        return self.redactor.cell(self.attachments.storable(text), columns_of(table)[column])

    def clean(self, table: str, columns: Columns) -> list[tuple[int, set[str]]]:
        """Makes every text cell storable and redacts it. Gives the attachments of each row.

        Do this before making a digest of the text, since a digest would confirm a guess.
        """
        attached: list[tuple[int, set[str]]] = []
        for name, how in columns_of(table).items():
            texts = texts_among(columns.get(name, ()))
            if storable := self._made_storable(texts):
                columns[name] = [storable.get(cell, cell) for cell in columns[name]]
                texts = texts_among(columns[name])
            if self.attachments.files:
                found = {text: keys for text in texts if (keys := self.attachments.keys_in(text))}
                places = enumerate(columns[name]) if found else ()
                attached += [(place, found[cell]) for place, cell in places if cell in found]
            if redacted := self.redactor.changes_to(texts, how):
                columns[name] = [redacted.get(cell, cell) for cell in columns[name]]
        return attached

    def _made_storable(self, texts: list[str]) -> dict[str, str]:
        """What each text that holds an attachment or half a character becomes."""
        if all(map(str.isascii, texts)) and max(map(len, texts), default=0) < SMALLEST_ATTACHMENT:
            return {}
        pairs = zip(texts, map(self.attachments.storable, texts), strict=True)
        return {text: storable for text, storable in pairs if storable != text}

    def insert_rows(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Also redacts them."""
        columns = as_columns(rows)
        redact(self.redactor, table, columns)
        self.insert(table, columns)

    def insert(self, table: str, columns: Columns, *, if_new: bool = False) -> None:
        """Many rows a statement, because stepping through them one by one takes twice as long."""
        width = len(columns)
        cells: list[Any] = [None] * sum(map(len, columns.values()))
        for place, column in enumerate(columns.values()):
            cells[place::width] = column if all(column) else _with_quick_nulls(column)
        done = 0
        for rows in _ROWS_A_STATEMENT if cells else ():
            step = rows * width
            if starts := range(done, len(cells) - step + 1, step):
                sql = _insert_statement(table, tuple(columns), rows, if_new)
                try:
                    self._conn.executemany(sql, [cells[n : n + step] for n in starts])
                except sqlite3.OperationalError as error:  # Not the run file's fault.
                    raise EvalsError(f"The temporary folder has no room: {error}.") from error
                done += len(starts) * step


def as_columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}


def all_null(cells: list[Any]) -> bool:
    return not cells or (cells[0] is None and cells.count(None) == len(cells))


def without_null_columns(columns: Columns) -> Columns:
    return {name: cells for name, cells in columns.items() if not all_null(cells)}


def _with_quick_nulls(cells: list[Any]) -> list[Any]:
    """SQLite stores NaN as NULL, and sqlite3 binds it ten times as fast as None."""
    return [nan if cell is None else cell for cell in cells]


@lru_cache(maxsize=256)
def _insert_statement(table: str, names: tuple[str, ...], rows: int, if_new: bool) -> str:
    values = ", ".join([f"({', '.join('?' * len(names))})"] * rows)
    conflict = " on conflict do nothing" if if_new else ""
    # "Or fail" spares SQLite the journal with which it could undo half a statement.
    listed = ", ".join(map(identifier, names))
    return f"insert or fail into {table} ({listed}) values {values}{conflict}"
