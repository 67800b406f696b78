"""Who may see what is in our databases.

Datasette applies a table's `allow` rule to that table alone, but tools save the same text in many
places: a message is also a case's input, a result's output, a quote in a reason and a run's prompt.
So our tables, and all that is drawn from them, are for those who may see every one.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection
from contextvars import Context, ContextVar
from typing import TYPE_CHECKING, Any

from datasette import Forbidden

from ..sqlfiles import statements
from ..store import format, views
from . import compat
from .databases import contents
from .request_state import state_of

if TYPE_CHECKING:
    from datasette.app import Datasette

_SQL = statements(__file__, "sql/access.sql")
# Set while we ask Datasette for the user's own rules, which ours are derived from.
_asking = ContextVar("asking", default=False)


async def is_ours(datasette: Datasette, database: str) -> bool:
    return (await contents(datasette, database)).is_ours


async def may_view(datasette: Datasette, actor: Any, database: str) -> bool:
    """Whether the actor may see every one of our tables."""
    verdicts, who = state_of(datasette).verdicts, (repr(actor), database)
    if who not in verdicts:
        kinds = (await contents(datasette, database)).kinds
        tables = {*format.tables(), *views.NAMES} & kinds.keys()

        async def ask() -> bool:
            _asking.set(True)
            return await compat.allows_tables(datasette, actor, database, tables or ["runs"])

        # In a context of its own. Datasette 1.0 would else remember, for the rest of the request,
        # the verdicts that it gave while our rules were left out.
        verdicts[who] = await Context().run(lambda: asyncio.ensure_future(ask()))
    return verdicts[who]


async def ensure_may_view(datasette: Datasette, actor: Any, database: str) -> None:
    """Raises `Forbidden` unless the actor may see every one of our tables."""
    if not await may_view(datasette, actor, database):
        raise Forbidden("You do not have permission to view every table that this is drawn from")


async def withheld(datasette: Datasette, actor: Any, database: str) -> compat.Withheld | None:
    """What would show the actor what they are denied. None if they are denied nothing of ours."""
    if _asking.get():
        return None
    if database == "_memory" and datasette.crossdb:  # Its SQL reads every other database.
        others = datasette.databases.keys() - {database}
        is_restricted = any([await withheld(datasette, actor, other) for other in others])
        return compat.Withheld() if is_restricted else None
    ours = (await contents(datasette, database)).our_names
    if not ours or await may_view(datasette, actor, database):
        return None
    ruled = compat.users_tables_with_rule(datasette, database)
    # A run's row holds only totals and settings, so the user can let it out by a rule of its own.
    hidden = set(ours - (ruled & {"runs"}))
    hidden |= await _users_views_of(datasette, database, hidden, ruled)
    queries = compat.users_queries_without_rule(datasette, database)
    return compat.Withheld([*hidden], [name for name in queries if _reads(queries[name], hidden)])


async def _users_views_of(
    datasette: Datasette, database: str, hidden: set[str], ruled: Collection[str]
) -> set[str]:
    """The user's views and search indexes that read these tables, directly or through another."""
    kinds = (await contents(datasette, database)).kinds
    drawn = (await datasette.execute(database, _SQL["drawn_from_others"])).rows
    found = set(hidden)
    while more := [row for row in drawn if row[0] not in found and _reads(row[2], found)]:
        for name, is_virtual, _ in more:
            found |= {name, *(part for part in kinds if is_virtual and part.startswith(f"{name}_"))}
    return found.difference(ruled)


def _reads(sql: str, names: Collection[str]) -> bool:
    """Whether the SQL names one of these, or a function of ours, which may read any table."""
    pattern = rf"(?<!\w)({'|'.join(map(re.escape, sorted(names)))}|evals_\w+)(?!\w)"
    return bool(re.search(pattern, sql, re.IGNORECASE))
