"""Query results in the shape that templates read fastest."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from types import SimpleNamespace
from typing import Any

Row = SimpleNamespace


def rows(conn: Connection, sql: str, values: Mapping[str, Any]) -> list[Row]:
    cursor = conn.execute(sql, values)
    names = [name for name, *_ in cursor.description]
    return [Row(**dict(zip(names, row, strict=True))) for row in cursor]


def rows_for(conn: Connection, sql: str, ids: Iterable[int], **values: Any) -> list[Row]:
    """For SQL that takes the JSON list `:ids`."""
    return rows(conn, sql, {"ids": json.dumps(list(ids)), **values})


def grouped(found: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in found:
        groups[getattr(row, column)].append(row)
    return groups
