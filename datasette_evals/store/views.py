"""The flat views, with a column for each common key of parameters and metadata."""

import sqlite3
from collections.abc import Iterable

from ..sqlfiles import identifier, statements
from .json_keys import JsonKey, json_keys

_VIEWS = statements(__file__, "schema/views.sql")
_SQL = statements(__file__, "sql/views.sql")

NAMES = tuple(_VIEWS)
# The JSON columns in which each scope's keys are looked up, the first taking precedence.
DOCUMENTS = {"param": ("runs.params",), "meta": ("results.metadata", "cases.metadata")}


def select(view: str, keys: Iterable[JsonKey]) -> str:
    """A flat view's query, with a column for each of these keys."""
    columns = dict.fromkeys(DOCUMENTS, "")
    for key in sorted(keys, key=lambda key: key.column):
        columns[key.scope] += f",\n  {key.sql(*DOCUMENTS[key.scope])} as {identifier(key.column)}"
    return _VIEWS[view].format(**columns)


def refresh(conn: sqlite3.Connection) -> None:
    """Brings the views in step with the keys. Writes nothing if they are."""
    unpacked = [key for key in json_keys(conn) if key.unpacked]
    stored = {name: sql for name, sql in conn.execute(_SQL["stored"])}  # noqa: C416
    for view in NAMES:
        wanted = _SQL["create"].format(view=view, select=select(view, unpacked))
        if stored.get(view) != wanted:
            conn.execute(f"drop view if exists main.{view}")
            conn.execute(wanted)
