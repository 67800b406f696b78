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
from . import (
    canned,
    compat,
    csv_responses,
    internals,
    key_filters,
    metadata,
    slow_queries,
    stand_ins,
)
from .asgi import App, Message, Send, refuse
from .asked_query import asked_query, query_behind_view
from .databases import contents, is_our_table
from .parameters import Mistake
from .picking_rows import with_rows_picked
from .request_state import RequestState, current
from .trend_suite import with_one_suite

if TYPE_CHECKING:
    from datasette.app import Datasette

_ADDRESS = re.compile(
    r"/(?P<route>[^/.]*)(?:/(?P<name>[^/.]+))?(?P<rest>/.*?)?(?:\.(?P<format>\w+))?"
)


@hookimpl(tryfirst=True)  # Innermost, so that no other plugin has compressed the response yet.
def asgi_wrapper(datasette: Datasette) -> Callable[[App], App]:
    def wrap(app: App) -> App:
        async def serve(scope: Message, receive: Any, send: Send) -> None:
            state = RequestState(datasette)
            token = current.set(state)
            try:
                if scope["type"] == "http":
                    scope, send = await _prepare(state, app, scope, send)
                answer = compat.with_csv_error_as_last_part(app) if state.delimiter else app
                await answer(scope, receive, send)
            finally:
                current.reset(token)

        return serve

    return wrap


async def _prepare(
    state: RequestState, app: App, scope: Message, send: Send
) -> tuple[Message, Send]:
    datasette, base_url = state.datasette, state.datasette.setting("base_url")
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
    state.is_front_page = path in ("/", "/-", "/-/")
    if not database or not (found := await contents(datasette, database)).version:
        return scope, send

    state.database, state.name = database, address["name"] and tilde_decode(address["name"])
    state.is_row = bool(address["rest"]) and state.name != "-"
    state.is_free_sql = not state.name or (state.name, address["rest"]) == ("-", "/query")
    # The path stays whole where Datasette would redirect to it.
    redirects = scope["method"] == "POST" or path.endswith("/") or "%" in path
    if (state.name != "-" or state.is_free_sql) and not redirects:
        state.path_for_links = path
    if compat.IS_1 and address["rest"] == "/-/count":  # A page's script posts its filters here.
        return {**scope, "query_string": await _with_keys_moved(state, scope)}, send
    # Datasette answers OPTIONS without asking who may see the table or the query.
    if scope["method"] not in ("GET", "HEAD"):
        return scope, send
    format = address["format"]
    if format == "db" and not state.name:
        return scope, stand_ins.guarding_download(datasette.databases[database], send)
    state.delimiter = compat.DELIMITERS.get(format, "")
    if state.delimiter:
        send = csv_responses.guarding(send, state.delimiter)
    if state.name in found.kinds or (address["rest"] and not state.is_free_sql):
        return await _for_table(state, app, scope, send)
    query, send = await _for_query(state, scope["query_string"], send, format)
    scope = {**scope, "query_string": query}
    may_be_slow = state.is_our_query and keeps_its_answer(canned_queries()[str(state.name)].sql)
    if may_be_slow and not state.problem and not state.delimiter:
        send = slow_queries.trying_again(send, state, partial(app, scope, None, send))
    return scope, send


async def _with_keys_moved(state: RequestState, scope: Message) -> bytes:
    query: bytes = scope["query_string"]
    if is_our_table(state.datasette, str(state.database), state.name) and state.name in views.NAMES:
        return await key_filters.with_rare_keys_moved(state, query)
    return query


async def _for_table(
    state: RequestState, app: App, scope: Message, send: Send
) -> tuple[Message, Send]:
    database, query = str(state.database), await _with_keys_moved(state, scope)
    # Datasette would stream a view by running it anew for each page, each slower than the last.
    is_view = state.contents[database].kinds.get(str(state.name)) == "view"
    wants_all = _wants_whole_csv(state) and not state.is_row
    whole = wants_all and csv_responses.asking_for_every_row(query, is_streamed=not is_view)
    scope = {**scope, "query_string": whole or query}
    if whole and is_view:
        send = csv_responses.completing(send, state, partial(query_behind_view, state, app, scope))
    return scope, send


async def _for_query(
    state: RequestState, query: bytes, send: Send, format: str | None
) -> tuple[bytes, Send]:
    if state.name and state.name in canned_queries():
        await _check_query(state, str(state.database), state.name, query)
    if state.problem:  # Our query is then run with blank parameters, and its answer dropped.
        return b"" if state.is_our_query else query, _refusing(send, state, format)
    if state.is_our_query and not format:
        query = await with_one_suite(state, query)
    if format == "json" or state.delimiter:
        send = _advising(send, state, format)
    if _wants_whole_csv(state):
        send = csv_responses.completing(send, state, partial(asked_query, state))
    return query, send


def _wants_whole_csv(state: RequestState) -> bool:
    return bool(state.delimiter and state.datasette.setting("allow_csv_stream"))


async def _introduce(datasette: Datasette, database: str) -> None:
    found = await contents(datasette, database)
    if found.is_ours:
        served = datasette.get_database(database)
        internals.rewrite_page_queries(served, partial(with_rows_picked, database))
        queries = await canned.offered(datasette, database)
        tables = partial(metadata.table_settings, datasette, database, found)
        await compat.install(datasette, database, queries, tables)


async def _check_query(state: RequestState, database: str, name: str, query_string: bytes) -> None:
    datasette = state.datasette
    state.is_our_query = await compat.is_our_query(datasette, database, name)
    if state.is_our_query:
        # Of a parameter that is given twice, Datasette takes the first.
        typed = dict(parse_qsl(query_string.decode("latin-1"), keep_blank_values=True)[::-1])
        state.parameters = {key: typed.get(key, "") for key in canned_queries()[name].parameters}
        state.problem = await canned.mistake_in_parameters(state)
    elif advice := await canned.upgrade_advice(datasette, database):
        state.problem = Mistake(advice)


def _refusing(send: Send, state: RequestState, format: str | None) -> Send:
    """Turns Datasette's answer into a 400 that says why, unless it has denied the visitor.

    The problem names runs and suites, and only Datasette knows who is asking.
    """
    answered = (200, 400) if state.is_our_query else (404,)
    replaced = False

    async def replace(message: Message) -> None:
        nonlocal replaced
        if message.get("status") not in answered:
            if not replaced:
                await send(message)
        elif state.is_our_query and not format:  # The page shows the problem above its form.
            await send({**message, "status": 400})
        else:
            replaced = True
            await refuse(send, message, str(state.problem), format)

    return replace


def _advising(send: Send, state: RequestState, format: str | None) -> Send:
    """Puts our SQL functions' advice in place of SQLite's error."""
    failed: Message | None = None

    async def advise(message: Message) -> None:
        nonlocal failed
        if message.get("status") == 400:
            failed = message
        elif not failed:
            await send(message)
        elif mistake := await canned.mistake_behind(state, message.get("body")):
            await refuse(send, failed, str(mistake), format)
        else:
            start, failed = failed, None
            await send(start)
            await send(message)

    return advise
