"""Which databases are ours, and who may see what is in them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..store import format

if TYPE_CHECKING:  # Datasette loads plugins while `datasette.app` is still being imported.
    from datasette.app import Datasette


async def format_version(datasette: Any, database: str) -> int:
    """0 for a database that is not ours, or that is not served."""
    if database not in datasette.databases:
        return 0
    return int(await datasette.get_database(database).execute_fn(format.stored_version))


async def is_ours(datasette: Any, database: str) -> bool:
    return await format_version(datasette, database) == format.VERSION


async def ensure_may_view(datasette: Any, actor: Any, database: str) -> None:
    """Raises `Forbidden` unless the actor may see every one of our tables."""
    for table in format.tables():
        await datasette.ensure_permissions(
            actor, [("view-table", (database, table)), ("view-database", database), "view-instance"]
        )
