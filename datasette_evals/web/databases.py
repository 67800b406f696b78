"""Which of the served databases are ours.

It is looked up for each request, because an import can fill a file that is being served.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..store import format
from .catalogue import Contents, is_public, read_contents
from .request_state import state_of
from .stand_ins import read_through_upgraded_copy

if TYPE_CHECKING:
    from datasette.app import Datasette


async def contents(datasette: Datasette, database: str) -> Contents:
    known = state_of(datasette).contents
    if database not in known:
        served = datasette.databases.get(database)
        # An import writes files. Datasette's own catalogue is in memory, and may be locked.
        is_file = served and not served.is_memory
        found = await served.execute_fn(read_contents) if is_file else Contents(0, {})
        if format.is_older(found.version):
            read_through_upgraded_copy(datasette, served)
            found = await served.execute_fn(read_contents)
        known[database] = found
    return known[database]


def is_our_table(
    datasette: Datasette, database: str, table: str | None, internal: bool = False
) -> bool:
    """Within a request, whether this is a table or view of ours: a public one, or any."""
    found = state_of(datasette).contents.get(database)
    return bool(
        found and found.is_ours and (table in found.our_names if internal else is_public(table))
    )
