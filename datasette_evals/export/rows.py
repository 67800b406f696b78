"""The rows of a flat view for chosen runs, with a column for every JSON key."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

from ..analysis.runs import StoredRun
from ..sqlfiles import identifier, statements
from ..store import views
from ..store.json_keys import json_keys
from .choice import ResultChoice

_SQL = statements(__file__, "export.sql")
MAX_KEYS = 500  # Of each scope, which keeps a row under SQLite's limit of 2,000 columns.
_BATCH_ROWS = 2000
_CHARACTERS_KEPT, _OVERHEAD = 16_000_000, 500  # For recurring columns, and what a row adds.
_ROW_IDS = ("run_id", "case_id")  # They mean nothing outside the database; keys do.
_OF_RUN = ("run", "suite", "label", "started_at", "tool", "git_commit", "git_branch")
_OF_CASE = ("case", "case_key", "input", "expected", "tags", "source_path", "directory")

Kind = Literal["text", "integer", "real", "time", "json"]
Batch = list[tuple[Any, ...]]  # Some rows, column by column.
_KINDS: dict[str, Kind] = {
    "started_at": "time",
    "tags": "json",
    "themes": "json",
    "retrieved": "json",
}


@dataclass
class ExportedRows:
    columns: dict[str, Kind]
    batches: Iterator[Batch]
    keys_left_out: int


def flat_rows(
    conn: sqlite3.Connection, what: str, runs: Sequence[StoredRun], choice: ResultChoice
) -> ExportedRows:
    """`what` is results or scores."""
    every_key = json_keys(conn, MAX_KEYS, [run.id for run in runs])
    keys = [key for key in every_key if key.unpacked]
    flat = views.select(f"flat_{what}", keys)
    kinds: dict[str, Kind] = {
        name: declared.lower()
        for table in ("runs", "cases", "results", "scores")
        for name, declared in conn.execute(_SQL["declared_types"], [table])
    }
    kinds |= _KINDS | {key.column: "real" if key.numeric else "text" for key in keys}
    names = [name for name, *_ in conn.execute(_SQL["no_rows"].format(flat=flat)).description]
    columns = {name: kinds.get(name, "text") for name in names if name not in _ROW_IDS}
    condition, values = choice.condition(conn)
    chosen = _SQL["chosen_results"].format(condition=condition)
    among = f"and {'id' if what == 'results' else 'result_id'} in ({chosen})" if condition else ""
    groups = [_Recurring(conn, flat, key, names) for key, names in _recurring(columns).items()]
    own = [name for name in columns if not any(name in group.names for group in groups)]
    selected = ", ".join([*map(identifier, own), *(group.key for group in groups)])
    sql = _SQL["rows_of_run"].format(flat=flat, columns=selected, among=among)

    def whole(batch: Batch) -> Batch:
        cells = dict(zip(own, batch, strict=False))
        for group, keys in zip(groups, batch[len(own) :], strict=True):
            cells |= group.columns(keys, cells["id"])
        return [cells[name] for name in columns]

    batches = map(whole, _batches(conn, sql, values, runs))
    return ExportedRows(columns, batches, len(every_key) - len(keys))


def _recurring(columns: Collection[str]) -> dict[str, list[str]]:
    """The columns that many rows share, by the SQL for what decides them."""
    groups = {
        "run_id": [name for name in columns if name in _OF_RUN or name.startswith("param_")],
        "case_id": [name for name in columns if name in _OF_CASE],
        _SQL["passage_keys"]: [name for name in columns if name == "retrieved"],
    }
    return {key: names for key, names in groups.items() if names}


class _Recurring:
    """Columns that are fetched once for the rows that share them, within a bound on memory."""

    def __init__(self, conn: sqlite3.Connection, flat: str, key: str, names: list[str]) -> None:
        self.conn, self.key, self.names = conn, key, names
        selected = ", ".join([key, *map(identifier, names)])
        self._sql = _SQL["rows_by_id"].format(flat=flat, columns=selected)
        self._known: dict[Any, list[Any]] = {}
        self._characters = 0

    def columns(self, keys: tuple[Any, ...], ids: tuple[int, ...]) -> dict[str, tuple[Any, ...]]:
        examples = dict(zip(keys, ids, strict=True))
        if self._characters > _CHARACTERS_KEPT:
            self._known, self._characters = {}, 0
        missing = [row_id for key, row_id in examples.items() if key not in self._known]
        for key, *cells in self.conn.execute(self._sql, [json.dumps(missing)]):
            self._known[key] = cells
            self._characters += sum(len(cell) for cell in cells if type(cell) is str) + _OVERHEAD
        rows = map(self._known.__getitem__, keys)
        return dict(zip(self.names, zip(*rows, strict=True), strict=True))


def _batches(
    conn: sqlite3.Connection, sql: str, values: dict[str, object], runs: Sequence[StoredRun]
) -> Iterator[Batch]:
    cursor = conn.cursor()
    cursor.row_factory = None
    rows = chain.from_iterable(
        cursor.execute(sql, values | {"run": run.id, "variant": run.only_variant}) for run in runs
    )
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield list(zip(*batch, strict=True))
