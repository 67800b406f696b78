"""Offers the canned queries on our databases."""

import sqlite3
from collections.abc import Awaitable, Callable
from typing import Any

from datasette import hookimpl

from .. import queries
from ..queries import functions
from .access import is_ours


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    functions.register(conn)


@hookimpl
def canned_queries(datasette: Any, database: str) -> Callable[[], Awaitable[dict[str, Any]]]:
    async def ours() -> dict[str, Any]:
        if not await is_ours(datasette, database):
            return {}
        return {
            name: {
                "title": query.title,
                "description": query.description,
                "sql": query.sql,
                "params": list(query.parameters),
                "fragment": query.fragment,
            }
            for name, query in queries.canned_queries().items()
        }

    return ours
