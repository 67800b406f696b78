"""Offers the canned queries on our databases."""

from __future__ import annotations

import sqlite3
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from datasette import hookimpl

from .. import queries
from ..queries import functions
from .access import is_ours

if TYPE_CHECKING:  # Datasette loads plugins while `datasette.app` is still being imported.
    from datasette.app import Datasette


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
