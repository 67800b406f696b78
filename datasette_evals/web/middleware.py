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
from ..queries.functions import keeps_its_answer
from ..store import views
from . import canned, compat, csv_responses, key_filters, metadata, slow_queries, stand_ins
from .asgi import App, Message, Send, refuse
from .asked_query import asked_query, query_behind_view
from .databases import contents, is_our_table
from .parameters import Mistake
from .trend_suite import with_one_suite
from .visit import Visit, current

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
                    scope, send = await _prepare(visit, app, scope, send)
                await app(scope, receive, send)
            finally:
                current.reset(token)

        return serve

    return wrap


async def _prepare(visit: Visit, app: App, scope: Message, send: Send) -> tuple[Message, Send]:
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
    visit.is_front_page = path in ("/", "/-", "/-/")
    if not database or not (found := await contents(datasette, database)).version:
        return scope, send

    visit.database, visit.name = database, address["name"] and tilde_decode(address["name"])
    visit.is_row = bool(address["rest"]) and visit.name != "-"
    visit.is_free_sql = not visit.name or (visit.name, address["rest"]) == ("-", "/query")
    # The path stays whole where Datasette would redirect to it.
    redirects = scope["method"] == "POST" or path.endswith("/") or "%" in path
    if (visit.name != "-" or visit.is_free_sql) and not redirects:
        visit.path_for_links = path
    # Datasette answers OPTIONS without asking who may see the table or the query.
    if scope["method"] not in ("GET", "HEAD"):
        return scope, send
    format = address["format"]
    if format == "db" and not visit.name:
        return scope, stand_ins.guarding_download(datasette.databases[database], send)
    if format == "csv":
        send = csv_responses.guarding(send)
    if visit.name in found.kinds or (address["rest"] and not visit.is_free_sql):
        return await _for_table(visit, app, scope, send, format)
    query, send = await _for_query(visit, scope["query_string"], send, format)
    scope = {**scope, "query_string": query}
    may_be_slow = visit.is_our_query and keeps_its_answer(canned_queries()[str(visit.name)].sql)
    if may_be_slow and not visit.problem and format != "csv":
        send = slow_queries.trying_again(send, visit, partial(app, scope, None, send))
    return scope, send


async def _for_table(
    visit: Visit, app: App, scope: Message, send: Send, format: str | None
) -> tuple[Message, Send]:
    database, query = str(visit.database), scope["query_string"]
    if is_our_table(visit.datasette, database, visit.name) and visit.name in views.NAMES:
        query = await key_filters.with_rare_keys_moved(visit, query)
    # Datasette would stream a view by running it anew for each page, each slower than the last.
    is_view = visit.contents[database].kinds.get(str(visit.name)) == "view"
    wants_all = _wants_whole_csv(visit, format) and not visit.is_row
    whole = wants_all and csv_responses.asking_for_every_row(query, is_streamed=not is_view)
    scope = {**scope, "query_string": whole or query}
    if whole and is_view:
        send = csv_responses.completing(send, visit, partial(query_behind_view, visit, app, scope))
    return scope, send


async def _for_query(
    visit: Visit, query: bytes, send: Send, format: str | None
) -> tuple[bytes, Send]:
    if visit.name and visit.name in canned_queries():
        await _check_query(visit, str(visit.database), visit.name, query)
    if visit.problem:  # Our query is then run with blank parameters, and its answer dropped.
        return b"" if visit.is_our_query else query, _refusing(send, visit, format)
    if visit.is_our_query and not format:
        query = await with_one_suite(visit, query)
    if format in ("json", "csv"):
        send = _advising(send, visit, format)
    if _wants_whole_csv(visit, format):
        send = csv_responses.completing(send, visit, partial(asked_query, visit))
    return query, send


def _wants_whole_csv(visit: Visit, format: str | None) -> bool:
    return format == "csv" and bool(visit.datasette.setting("allow_csv_stream"))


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
        visit.problem = await canned.mistake_in_parameters(visit)
    elif advice := await canned.upgrade_advice(datasette, database):
        visit.problem = Mistake(advice)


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


def _advising(send: Send, visit: Visit, format: str | None) -> Send:
    """Puts our SQL functions' advice in place of SQLite's error."""
    failed: Message | None = None

    async def advise(message: Message) -> None:
        nonlocal failed
        if message.get("status") == 400:
            failed = message
        elif not failed:
            await send(message)
        elif mistake := await canned.mistake_behind(visit, message.get("body")):
            await refuse(send, failed, str(mistake), format)
        else:
            start, failed = failed, None
            await send(start)
            await send(message)

    return advise
