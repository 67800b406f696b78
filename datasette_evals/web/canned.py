"""Offers the canned queries on our databases, and says why one cannot be answered."""

from __future__ import annotations

import sqlite3
from functools import partial
from typing import TYPE_CHECKING

from datasette import hookimpl

from ..errors import WrongUsage
from ..queries import canned_queries, functions
from ..store import format
from ..store.database import enlarge_cache
from . import compat
from .asked_query import advice_on
from .catalogue import read_contents
from .databases import contents
from .parameters import Mistake, mistake_in, nearest_values
from .request_state import RequestState

if TYPE_CHECKING:
    from datasette.app import Datasette


@hookimpl
def prepare_connection(conn: sqlite3.Connection, database: str, datasette: Datasette) -> None:
    served = datasette.databases.get(database)
    if served and not served.is_memory:
        found = read_contents(conn)
        # An import can make an empty file ours while this connection stays open.
        if found.version or not found.kinds:
            functions.register(conn)
            if not datasette.setting("cache_size_kb"):
                enlarge_cache(conn)


async def offered(datasette: Datasette, database: str) -> compat.Settings:
    found = await contents(datasette, database)
    return {
        name: {
            "title": query.title,
            "description": query.description,
            "sql": query.sql,
            "params": list(query.parameters),
            "fragment": query.fragment,
            "hide_sql": True,
        }
        for name, query in canned_queries().items()
        if found.is_ours and name not in found.kinds  # A query would hide the user's table.
    }


async def mistake_in_parameters(state: RequestState) -> Mistake | None:
    if not any(state.parameters.values()):
        return None
    served = state.datasette.get_database(state.database)
    found: Mistake | None = await served.execute_fn(partial(mistake_in, supplied=state.parameters))
    return found


async def mistake_behind(state: RequestState, error: object) -> Mistake | None:
    """For a query of the user's that failed, what one of our SQL functions had to say."""
    if not (problem := await advice_on(state, error)):
        return None
    supplied = {name: state.request.args[name] for name in state.request.args}
    served = state.datasette.get_database(state.database)
    return Mistake(problem, await served.execute_fn(lambda c: nearest_values(c, supplied, problem)))


async def upgrade_advice(datasette: Datasette, database: str) -> str | None:
    try:
        format.refuse_newer((await contents(datasette, database)).version, database)
    except WrongUsage as advice:
        return str(advice)
    return None
