"""Who may see what is in our databases.

Datasette applies a table's `allow` rule to that table alone. Our pages, queries, views, summaries
and search indexes mix the tables, so they are for those who may see them all.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from datasette import Forbidden

from ..store import format
from . import compat
from .databases import SOURCE_TABLES, contents
from .visit import visit_of

if TYPE_CHECKING:
    from datasette.app import Datasette

# Set while we ask Datasette for the user's own rules, which ours are derived from.
_asking = ContextVar("asking", default=False)


async def format_version(datasette: Datasette, database: str) -> int:
    """0 for a database that is not ours, or that is not served."""
    return (await contents(datasette, database)).version


async def is_ours(datasette: Datasette, database: str) -> bool:
    return (await contents(datasette, database)).is_ours


async def may_view(datasette: Datasette, actor: Any, database: str) -> bool:
    """Whether the actor may see every one of our tables."""
    verdicts, who = visit_of(datasette).verdicts, (repr(actor), database)
    if who not in verdicts:
        tables = format.tables().keys() & (await contents(datasette, database)).kinds
        asking = _asking.set(True)
        try:
            verdicts[who] = await compat.allows_tables(
                datasette, actor, database, tables or SOURCE_TABLES
            )
        finally:
            _asking.reset(asking)
    return verdicts[who]


async def ensure_may_view(datasette: Datasette, actor: Any, database: str) -> None:
    """Raises `Forbidden` unless the actor may see every one of our tables."""
    if not await may_view(datasette, actor, database):
        raise Forbidden("You do not have permission to view every table that this is drawn from")


async def withheld(datasette: Datasette, actor: Any, database: str) -> frozenset[str]:
    """The tables and views that would show the actor what they are denied."""
    if _asking.get():
        return frozenset()
    ours = (await contents(datasette, database)).our_names
    if not ours or await may_view(datasette, actor, database):
        return frozenset()
    return ours.difference(SOURCE_TABLES)
