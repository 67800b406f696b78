"""Says what to do when a table cannot be sorted as asked. Datasette would answer with a 500."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from datasette import Request, hookimpl
from datasette.utils.asgi import BadRequest

from ..store import views
from ..store.json_keys import MAX_COLUMNS
from .databases import is_our_table
from .key_filters import keys_of
from .parameters import did_you_mean, nearest
from .request_state import state_of

if TYPE_CHECKING:
    from datasette.app import Datasette


@hookimpl(specname="filters_from_request")
def check_sort(datasette: Datasette, request: Request, database: str, table: str) -> Any:
    """Adds no filter. The hook runs after the permission check, and before the rows are read."""
    wanted = [request.args[name] for name in ("_sort", "_sort_desc") if request.args.get(name)]
    if wanted and state_of(datasette).database == database:
        return lambda: _check(datasette, database, table, wanted)
    return None


async def _check(datasette: Datasette, database: str, table: str, wanted: list[str]) -> None:
    if len(wanted) > 1:
        raise BadRequest("Give either _sort or _sort_desc, not both.")
    served = datasette.get_database(database)
    column, columns = wanted[0], await served.table_columns(table)
    if column in columns:
        return
    is_table = await served.table_exists(table)
    if column == "rowid" and is_table and not await served.primary_keys(table):
        return
    is_flat = table in views.NAMES and is_our_table(datasette, database, table)
    if is_flat and column in {key.column for key in await keys_of(datasette, database, table)}:
        raise BadRequest(
            f"Only the {MAX_COLUMNS} most used keys are columns, so {table} cannot be sorted by "
            f"{column}. Filter on it instead, as in ?{column}__gte=3, or sort the file that "
            "datasette evals export writes."
        )
    problem = f"{table} has no column {column} to sort by."
    raise BadRequest(did_you_mean(problem, nearest(column, columns)))
