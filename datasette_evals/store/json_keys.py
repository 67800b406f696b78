"""The keys inside run parameters and metadata, and the column that each becomes."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..digests import digest
from ..model import Json
from ..sqlfiles import literal, statements

MAX_COLUMNS = 40  # Of each scope. Rarer keys can still be filtered on, through `JsonKey.sql`.
MAX_DEPTH = 6

KeyPath = tuple[str, ...]

_SQL = statements(__file__, "sql/json_keys.sql")
_NOT_IN_A_NAME = re.compile(r"[\W_]+")
_ESCAPED_IN_JSON = re.compile(r'["\\\x00-\x1f]')
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,9}[1-9]|\.0)?")


@dataclass(frozen=True)
class JsonKey:
    scope: str  # "param" for run parameters, "meta" for case and result metadata.
    path: KeyPath
    column: str
    numeric: bool
    uses: int
    unpacked: bool  # Whether the flat views have the column.

    @property
    def label(self) -> str:
        return ".".join(self.path)

    def sql(self, *documents: str) -> str:
        """The key's value in the first of these JSON columns that has it.

        The cast gives the expression an affinity, so that it equals a filter's text parameter.
        """
        values = [self._value_in(document) for document in documents]
        value = values[0] if len(values) == 1 else f"coalesce({', '.join(values)})"
        return f"cast({value} as {'numeric' if self.numeric else 'text'})"

    def _value_in(self, document: str) -> str:
        if any(not key or _ESCAPED_IN_JSON.search(key) for key in self.path):
            # A JSON path cannot name these keys on every SQLite that we support.
            *parents, leaf = self.path
            for key in parents:
                document = _SQL["child"].format(document=document, key=literal(key))
            return _SQL["leaf"].format(document=document, key=literal(leaf))
        path = literal("$" + "".join(f'."{key}"' for key in self.path))
        return _SQL["number" if self.numeric else "text"].format(document=document, path=path)


def flattened(document: Json, parents: KeyPath = ()) -> Iterator[tuple[KeyPath, Json]]:
    """Each value in a JSON object, with the keys that lead to it."""
    for key, value in document.items():
        path = (*parents, key)
        if isinstance(value, dict) and len(path) < MAX_DEPTH:
            yield from flattened(value, path)
        elif value is not None:
            yield path, value


def leaves(document: Json) -> Iterator[tuple[KeyPath, bool]]:
    """The path of each value in a JSON object, and whether the value is a number."""
    # No SQL statement can hold a NUL, so such a key cannot become a column.
    named = ((path, value) for path, value in flattened(document) if "\0" not in "".join(path))
    return ((path, _is_number(value)) for path, value in named)


def _is_number(value: Json) -> bool:
    # deepeval and CSV files write numbers as text. A version such as "1.10" must stay text.
    if isinstance(value, str):
        return bool(_PLAIN_NUMBER.fullmatch(value))
    return type(value) in (int, float) and abs(value) < 2**53  # A longer id would be rounded.


def json_keys(
    conn: sqlite3.Connection, max_columns: int = MAX_COLUMNS, run_ids: list[int] | None = None
) -> list[JsonKey]:
    """The keys of these runs or of all, the most used of each scope first.

    A key's column and type are the same whichever runs are asked for.
    """
    rows = [
        (scope, tuple(json.loads(path)), uses, bool(numeric))
        for scope, path, uses, numeric in conn.execute(
            _SQL["keys"], {"runs": None if run_ids is None else json.dumps(run_ids)}
        )
    ]
    names = Counter(_plain_name(scope, path) for scope, path, _, _ in rows)
    seen: Counter[str] = Counter()
    keys = []
    for scope, path, uses, numeric in rows:
        name = _plain_name(scope, path)
        if names[name] > 1 and (len(path) > 1 or name != f"{scope}_{path[0]}"):
            name = f"{name}_{digest(*path)[:6]}"
        if uses:
            seen[scope] += 1
            keys.append(JsonKey(scope, path, name, numeric, uses, seen[scope] <= max_columns))
    return keys


def _plain_name(scope: str, path: KeyPath) -> str:
    words = _NOT_IN_A_NAME.sub("_", "_".join(path).lower()).strip("_")[:60].rstrip("_")
    return f"{scope}_{words or 'key'}"
