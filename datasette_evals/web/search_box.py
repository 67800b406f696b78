"""Makes the search box of Datasette's table page read a query as our own search does."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from datasette import Request, hookimpl

from ..analysis.search_sql import Matching
from ..analysis.search_terms import Query
from ..store.format import SEARCHED
from ..store.searched import SOURCES, SearchedColumns
from .access import ensure_may_view
from .databases import is_our_table
from .internals import is_datasettes_search
from .request_state import state_of

if TYPE_CHECKING:
    from datasette.app import Datasette

_INDEXED_TABLE = {
    **{source.table: source.table for source in SOURCES},
    "flat_results": "results",
    "flat_scores": "scores",
}


@hookimpl(specname="filters_from_request", hookwrapper=True)
def replace_search(
    datasette: Datasette, request: Request, database: str, table: str
) -> Generator[None, Any, None]:
    outcome = yield
    if state_of(datasette).database != database:
        return
    filters = outcome.get_result()
    if "_fts_table" in request.args:  # It would ask our index through any table, the user's too.
        outcome.force_result([ensure_may_view(datasette, request.actor, database), *filters])
    elif _is_ours_to_search(datasette, request, database, table):
        others = [found for found in filters if not is_datasettes_search(found)]
        outcome.force_result([*others, _search(table, request.args.get("_search", "").strip())])


def _is_ours_to_search(datasette: Datasette, request: Request, database: str, table: str) -> bool:
    by_column = any(name.startswith("_search_") for name in request.args)
    wants_fts_syntax = table in SEARCHED and (by_column or request.args.get("_searchmode") == "raw")
    is_indexed = table in _INDEXED_TABLE and is_our_table(datasette, database, table)
    return is_indexed and not wants_fts_syntax


def _search(table: str, typed: str) -> Any:
    from datasette.filters import FilterArguments  # Importing it loads the plugins.

    context = {"supports_search": True, "search": typed}
    if not typed:
        return FilterArguments([], extra_context=context)
    query = Query.parse(typed)
    matching = Matching(query)
    conditions = [_is_found(table, matching.wanted)] if query.wanted else []
    conditions += [f"not {_is_found(table, matching.excluded)}"] if query.excluded else []
    description = f'search matches "{typed}"'
    return FilterArguments(conditions or ["false"], matching.values, [description], context)


def _is_found(table: str, ids_in: Callable[[SearchedColumns], str]) -> str:
    """The condition that a row of the table is found in any of its sources."""
    owners = {"id": _INDEXED_TABLE[table]}
    if table == "flat_results":
        owners["case_id"] = "cases"
    tests = []
    for column, owner in owners.items():
        ids = " union all ".join(ids_in(source) for source in SOURCES if source.table == owner)
        tests.append(f"{column} in ({ids})")
    return f"({' or '.join(tests)})"
