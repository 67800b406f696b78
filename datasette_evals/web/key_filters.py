"""Filters a flat view on a key that is too rare to have a column.

`?meta_rare__gte=3` is written like any other filter. Datasette would look for the column, so the
pair is moved into `?_key=meta_rare__gte=3` before it sees the request.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from datasette import Request, hookimpl
from datasette.utils.asgi import BadRequest

from ..sqlfiles import statements
from ..store import views
from ..store.json_keys import AS_WRITTEN, JsonKey, json_keys, kind_of
from .databases import is_our_table
from .request_state import RequestState

if TYPE_CHECKING:
    from datasette.app import Datasette

ARGUMENT = "_key"

_SQL = statements(__file__, "sql/filters.sql")
_PREFIXES = tuple(f"{scope}_" for scope in views.DOCUMENTS)
_TEXT_LOOKUPS = ("", "exact", "not", "contains", "startswith", "endswith", "like", "notlike")
_PLACEHOLDER = re.compile(r":(p\d+)")


async def keys_of(datasette: Datasette, database: str, view: str) -> list[JsonKey]:
    keys = await datasette.get_database(database).execute_fn(json_keys)
    return [key for key in keys if key.scope == "param" or view != "flat_runs"]


async def with_rare_keys_moved(state: RequestState, query_string: bytes) -> bytes:
    pairs = parse_qsl(query_string.decode("latin-1"), keep_blank_values=True)
    if not (of_keys := {name for name, _ in pairs if name.startswith(_PREFIXES)}):
        return query_string
    columns = await state.datasette.get_database(state.database).table_columns(state.name)
    rare = {name for name in of_keys if name.partition("__")[0] not in columns}
    moved = [
        (ARGUMENT, f"{name}={text}") if name in rare else (_on_text(name, text, columns), text)
        for name, text in pairs
    ]
    return urlencode(moved).encode()


def _on_text(name: str, text: str, columns: Collection[str]) -> str:
    """A numeric column has no n/a to find, so such a filter goes to the column that has."""
    column, separator, lookup = name.partition("__")
    wants_text = lookup in _TEXT_LOOKUPS and not kind_of(text).numeric
    written = column + AS_WRITTEN
    return written + separator + lookup if wants_text and written in columns else name


@hookimpl(specname="filters_from_request")
def filter_on_keys(datasette: Datasette, request: Request, database: str, table: str) -> Any:
    if (
        ARGUMENT in request.args
        and table in views.NAMES
        and is_our_table(datasette, database, table)
    ):
        return lambda: _filters(datasette, database, table, request.args.getlist(ARGUMENT))
    return None


async def _filters(datasette: Datasette, database: str, view: str, wanted: list[str]) -> Any:
    from datasette.filters import FilterArguments, Filters  # Importing it loads the plugins.

    known = {key.column: key for key in await keys_of(datasette, database, view)}
    filters = Filters([text.partition("=")[::2] for text in wanted])
    named = {column for column, _, _ in filters.selections()}
    if unknown := named - known.keys():
        raise BadRequest(f"{view} has no key named {min(unknown)}")
    conditions, values = filters.build_where_clauses(view)
    clause = _SQL["by_key"].format(
        select=views.select(view, [known[column] for column in named]),
        view=view,
        condition=_PLACEHOLDER.sub(r":key_\1", " and ".join(conditions) or "true"),
    )
    return FilterArguments(
        [clause],
        {f"key_{name}": value for name, value in values.items()},
        [filters.human_description_en().removeprefix("where ")],
    )
