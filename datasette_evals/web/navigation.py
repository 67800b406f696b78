"""What our additions to Datasette's templates show: the way to our pages, queries and keys."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from datasette import Request, hookimpl

from .. import links
from ..queries import canned_queries
from ..store import views
from ..store.json_keys import MAX_COLUMNS
from ..text import percent
from . import canned, compat, key_filters, parameters
from .access import is_ours, may_view
from .catalogue import is_public
from .databases import contents
from .facets.choices import argument
from .metadata import VIEW_DESCRIPTIONS
from .parameters import Mistake
from .request_state import RequestState, state_of
from .trend_suite import EVERY_SUITE

if TYPE_CHECKING:
    from datasette.app import Datasette

Pair = tuple[str, str]

_VIEWS_OF_A_DATABASE = ("database", "table", "row", "query")
_MOST_RARE_KEYS = 1000  # In the list of columns to filter on. An address can name any key.


@hookimpl
def database_actions(datasette: Datasette, actor: Any, database: str) -> Any:
    async def overview() -> list[dict[str, str]]:
        pages = await _pages(datasette, actor, database)
        return [{"href": pages["Overview"], "label": "Evals overview"}] if pages else []

    return overview


@hookimpl
def extra_template_vars(datasette: Datasette, request: Request, view_name: str | None) -> Any:
    state = state_of(datasette)

    async def of_front_page() -> dict[str, Any]:
        actor = request.actor
        return {
            "evals_sites": {
                name: {
                    "pages": await _pages(datasette, actor, name),
                    "advice": await canned.upgrade_advice(datasette, name),
                }
                for name in datasette.databases
            }
        }

    async def of_database() -> dict[str, Any]:
        return {"evals": await _additions(state, str(state.database), request)} | _refusal(state)

    if view_name == "index":
        return of_front_page
    return of_database if state.database and view_name in _VIEWS_OF_A_DATABASE else {}


def _refusal(state: RequestState) -> dict[str, Any]:
    """Replaces the answer in whichever template draws it, the user's own included."""
    if not (state.problem and state.is_our_query):
        return {}
    return {
        **dict.fromkeys(["error", "query_error"], str(state.problem)),
        **dict.fromkeys(["rows", "display_rows", "edit_sql_url"], ()),
        "named_parameter_values": state.parameters,
    }


async def _pages(datasette: Datasette, actor: Any, database: str) -> dict[str, str]:
    if not (await is_ours(datasette, database) and await may_view(datasette, actor, database)):
        return {}
    pages = {
        "Overview": links.OVERVIEW,
        "Compare runs": links.compare(None, None),
        "Search": links.search(),
    }
    return {label: datasette.urls.database(database) + path for label, path in pages.items()}


async def _additions(state: RequestState, database: str, request: Request) -> dict[str, Any]:
    datasette = state.datasette
    found = await contents(datasette, database)
    additions: dict[str, Any] = {
        "pages": await _pages(datasette, request.actor, database),
        "advice": await canned.upgrade_advice(datasette, database),
        "is_our_table": found.is_ours and is_public(state.name),
        "is_our_query": state.is_our_query,
        "percent": percent,
        "more_values_url": partial(_more_values_url, state, request),
        "has_whole_csv": datasette.setting("allow_csv_stream"),
        "listed_elsewhere": found.our_names if found.is_ours else (),
    } | await _about_query(state, database, request)
    if additions["pages"] and not state.name and "sql" not in request.args:
        ours = [
            query
            for query in canned_queries().values()
            if await compat.is_our_query(datasette, database, query.name)
        ]
        topics = {topic: list(queries) for topic, queries in groupby(ours, lambda q: q.topic)}
        names = [query.name for query in ours]
        additions |= {"topics": topics, "query_names": names, "views": VIEW_DESCRIPTIONS}
    if found.is_ours and state.name in views.NAMES:
        additions |= await _keys(datasette, database, state.name, request)
    return additions


def _more_values_url(state: RequestState, request: Request) -> str:
    table = state.datasette.urls.table(state.database, state.name)
    sizes = [("_facet_size", size) for size in request.args.getlist("_facet_size")]
    return _with_arguments(table, request, add=[("_facet_size", "max")], remove=sizes)


def _with_arguments(
    path: str, request: Request, add: Sequence[Pair] = (), remove: Sequence[Pair] = ()
) -> str:
    """The path with the request's arguments, changed so."""
    asked = parse_qsl(request.query_string, keep_blank_values=True)
    query = urlencode([*(pair for pair in asked if pair not in remove), *add])
    return f"{path}?{query}" if query else path


async def _about_query(state: RequestState, database: str, request: Request) -> dict[str, Any]:
    """The functions are for the query template, which alone knows the error and the parameters."""
    datasette, supplied = state.datasette, state.parameters
    may_enter = bool(await _pages(datasette, request.actor, database))

    async def mistake(error: object) -> Mistake | None:
        return state.problem or (await canned.mistake_behind(state, error) if error else None)

    async def offered(values: dict[str, str]) -> Any:
        if not (may_enter and values):
            return {}
        ask = partial(parameters.offered, names=values, suite=values.get("suite"))
        return await datasette.get_database(database).execute_fn(ask)

    def changed(values: dict[str, str | None]) -> str:
        typed = {name: request.args[name] for name in request.args} | supplied | values
        kept = {name: text for name, text in typed.items() if text}
        return f"{datasette.urls.path(state.path_for_links or '')}?{urlencode(kept)}"

    comparison = links.compare(supplied.get("base"), supplied.get("head"))
    return {
        "mistake": mistake,
        "offered": offered,
        "changed": changed,
        "trend_suites": state.trend_suites,
        "every_suite": {"suite": None, **EVERY_SUITE},
        "comparison_url": "head" in supplied and datasette.urls.database(database) + comparison,
    }


async def _keys(datasette: Datasette, database: str, view: str, request: Request) -> dict[str, Any]:
    keys = await key_filters.keys_of(datasette, database, view)
    link = partial(_with_arguments, datasette.urls.table(database, view), request)
    later_page = [("_next", cursor) for cursor in request.args.getlist("_next")]

    def facet_url(kind: str, column: str) -> str | None:
        if not datasette.setting("allow_facet"):
            return None
        return link(add=[(argument(kind), column)], remove=later_page)

    return {
        "unpacked": [
            {
                "key": key,
                "bars": facet_url("column", key.column),
                "histogram": key.numeric and facet_url("histogram", key.column),
            }
            for key in keys
            if key.unpacked
        ],
        "rare": [key.column for key in keys if not key.unpacked][:_MOST_RARE_KEYS],
        "most_columns": MAX_COLUMNS,
        "key_filters": {
            text: link(remove=[*later_page, (key_filters.ARGUMENT, text)])
            for text in request.args.getlist(key_filters.ARGUMENT)
        },
    }
