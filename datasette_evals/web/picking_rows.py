"""Has a page of a large table pick its rows first, and then read only those.

Datasette asks for both at once, and SQLite then works out every column of each row that is among
the best so far. By time, newest first, that is every row.
"""

from __future__ import annotations

import asyncio
import sqlite3
from typing import Any

from datasette.utils.asgi import BadRequest

from ..errors import WrongUsage
from ..sqlfiles import statements
from . import internals
from .asked_query import AskedQuery
from .databases import is_our_table
from .request_state import RequestState, current

_SQL = statements(__file__, "sql/picking_rows.sql")
_LARGE = ("flat_results", "flat_scores", "results", "scores", "spans", "turns")
# The visitor's own SQL keeps Datasette's time limit, and so does a limit that they set.
_KEEP_THE_LIMIT = ("_where", "_timelimit")


async def with_rows_picked(database: str, sql: str, values: Any) -> tuple[str, Any]:
    """A query that gives the same rows, if this is the one behind such a page. Else the same."""
    state = current.get()
    if not state or state.database != database or state.name not in _LARGE or not state.request:
        return sql, values
    parts = internals.parts_of_page_query(sql, state.name)
    is_ours = is_our_table(state.datasette, database, state.name)
    if not parts or not is_ours or not _may_take_longer(state):
        return sql, values
    try:
        ids = await picked_ids(state, _SQL["pick"].format(**parts), values)
    except WrongUsage as problem:
        raise BadRequest(str(problem)) from None
    return _SQL["picked"].format(**parts, ids=ids), {}


def _may_take_longer(state: RequestState) -> bool:
    return not any(name in state.request.args for name in _KEEP_THE_LIMIT)


async def picked_ids(state: RequestState, sql: str, values: Any) -> str:
    """The ids that a query gives, between commas. A request runs each such query only once."""
    if (key := (sql, repr(values))) not in state.picked:
        picking = AskedQuery(state, sql, values).run(_listed, is_download=_may_take_longer(state))
        state.picked[key] = asyncio.ensure_future(picking)
    return await state.picked[key]


def _listed(rows: sqlite3.Cursor) -> str:
    return ",".join(str(int(row_id)) for (row_id,) in rows)
