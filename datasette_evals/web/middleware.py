"""Finds out what a request is for, and makes the changes for which Datasette has no hook."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from datasette import hookimpl
from datasette.utils import tilde_decode

from ..queries import canned_queries
from ..store import views
from . import canned, compat, csv_responses, key_filters, metadata
from .asgi import App, Message, Send, refuse
from .databases import contents
from .visit import Visit, current, visit_of

if TYPE_CHECKING:
    from datasette.app import Datasette

_ADDRESS = re.compile(
    r"/(?P<route>[^/.]*)(?:/(?P<name>[^/.]+))?(?P<rest>/.*?)?(?:\.(?P<format>\w+))?"
)


@hookimpl(tryfirst=True)  # Innermost, so that no other plugin has compressed the response yet.
def asgi_wrapper(datasette: Datasette) -> Callable[[App], App]:
    def wrap(app: App) -> App:
        async def serve(scope: Message, receive: Any, send: Send) -> None:
            visit = Visit(datasette)
            token = current.set(visit)
            try:
                if scope["type"] == "http":
                    scope, send = await _prepare(visit, scope, send)
                await app(scope, receive, send)
            finally:
                current.reset(token)

        return serve

    return wrap


@hookimpl
def actor_from_request(datasette: Datasette, request: Any) -> None:
    """Names no actor. It is the one hook that is given the request before every view."""
    visit_of(datasette).request = request


async def _prepare(visit: Visit, scope: Message, send: Send) -> tuple[Message, Send]:
    datasette, base_url = visit.datasette, visit.datasette.setting("base_url")
    path = (scope.get("raw_path") or scope["path"].encode()).decode("latin-1").partition("?")[0]
    if path.startswith(base_url):
        path = path[len(base_url) - 1 :]
    address = _ADDRESS.fullmatch(path)
    if not address or path.startswith("/-/static"):
        return scope, send
    routes = {served.route: name for name, served in datasette.databases.items()}
    database = routes.get(tilde_decode(address["route"]))
    for name in [database] if database else routes.values():
        await _introduce(datasette, name)
    if not database or not (found := await contents(datasette, database)).version:
        return scope, send

    visit.database, visit.name = database, address["name"] and tilde_decode(address["name"])
    visit.is_row = bool(address["rest"]) and visit.name != "-"
    if visit.name != "-":
        scope = _without_base_url(scope, path, base_url)
    if found.is_ours and visit.name in views.NAMES:
        query = await key_filters.with_rare_keys_moved(visit, scope["query_string"])
        scope = {**scope, "query_string": query}
    is_query = visit.name in canned_queries() and visit.name not in found.kinds and not visit.is_row
    # Datasette answers OPTIONS without asking who may see the query.
    if visit.name and is_query and scope["method"] in ("GET", "HEAD"):
        await _check_query(visit, database, visit.name, scope["query_string"])
    if visit.problem:
        send = _refusing(send, visit, address["format"])
        if visit.is_our_query:  # SQLite would print a traceback for these parameters.
            scope = {**scope, "query_string": b""}
    elif address["format"] == "csv":
        send = csv_responses.guarding(send)
        if visit.is_our_query and datasette.setting("allow_csv_stream"):
            send = csv_responses.completing(send, visit)
    return scope, send


def _without_base_url(scope: Message, path: str, base_url: str) -> Message:
    """Datasette's links put base_url before the requested path, even if that has it already.

    The path stays whole where Datasette would redirect to it, or would strip it a second time.
    """
    redirects = scope["method"] == "POST" or path.endswith("/") or "%" in path
    if redirects or path.startswith(base_url):
        return scope
    return {**scope, "path": path, "raw_path": path.encode("latin-1")}


async def _introduce(datasette: Datasette, database: str) -> None:
    found = await contents(datasette, database)
    if found.is_ours:
        queries = await canned.offered(datasette, database)
        tables = partial(metadata.table_settings, datasette, database, found)
        await compat.install(datasette, database, queries, tables)


async def _check_query(visit: Visit, database: str, name: str, query_string: bytes) -> None:
    datasette = visit.datasette
    visit.is_our_query = await compat.is_our_query(datasette, database, name)
    if visit.is_our_query:
        # Of a parameter that is given twice, Datasette takes the first.
        given = dict(parse_qsl(query_string.decode("latin-1"), keep_blank_values=True)[::-1])
        visit.parameters = {key: given.get(key, "") for key in canned_queries()[name].parameters}
        visit.problem = await canned.parameter_problem(datasette, database, visit.parameters)
    else:
        visit.problem = await canned.upgrade_advice(datasette, database)


def _refusing(send: Send, visit: Visit, format: str | None) -> Send:
    """Turns Datasette's answer into a 400 that says why, unless it has denied the visitor.

    The problem names runs and suites, and only Datasette knows who is asking.
    """
    answered = (200, 400) if visit.is_our_query else (404,)
    replaced = False

    async def replace(message: Message) -> None:
        nonlocal replaced
        if message.get("status") not in answered:
            if not replaced:
                await send(message)
        elif visit.is_our_query and not format:  # The page shows the problem above its form.
            await send({**message, "status": 400})
        else:
            replaced = True
            await refuse(send, message, str(visit.problem), format)

    return replace
