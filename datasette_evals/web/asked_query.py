"""The query that a request asks for, whether it is canned, typed in the SQL box or a view's.

Only run it once Datasette has answered, since that shows that the visitor may.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from datasette.utils import sqlite_timelimit

from ..errors import WrongUsage
from ..queries.watching import watching
from . import compat, internals
from .asgi import App, Message
from .request_state import RequestState

Answer = TypeVar("Answer")

DOWNLOAD_TIME = 30  # How many times sql_time_limit_ms a query may take to list every row.

_ONLY_THE_QUERY = {"_size": "0", "_nocount": "1", "_nofacet": "1", "_extra": "query"}
_ABOUT_THE_ANSWER = {*_ONLY_THE_QUERY, "_shape", "_nl"}
_TOO_SLOW = "Listing every row takes too long. Narrow the query, or use datasette evals export."


class _Arguments(dict[str, str]):
    def __missing__(self, name: str) -> str:
        if name.startswith("_"):  # Such as :_actor_id, which only Datasette may fill in.
            raise KeyError(name)
        return ""


@dataclass(frozen=True)
class AskedQuery:
    state: RequestState
    sql: str
    arguments: Mapping[str, Any]

    async def run(self, read: Callable[[sqlite3.Cursor], Answer], is_download: bool) -> Answer:
        """Raises `WrongUsage` with the reason if the query fails."""
        datasette = self.state.datasette
        time_limit = datasette.setting("sql_time_limit_ms") * (DOWNLOAD_TIME if is_download else 1)

        def in_thread(conn: sqlite3.Connection) -> Answer:
            with watching(is_download) as watch, sqlite_timelimit(conn, time_limit):
                try:
                    with closing(conn.execute(self.sql, self.arguments)) as cursor:
                        return read(cursor)
                except sqlite3.Error as error:
                    reason = _TOO_SLOW if str(error) == "interrupted" else str(error)
                    raise WrongUsage(watch.problem or reason) from None

        answer: Answer = await datasette.get_database(self.state.database).execute_fn(in_thread)
        return answer


async def asked_query(state: RequestState) -> AskedQuery | None:
    if state.is_free_sql:
        sql = state.request.args.get("sql")
    else:
        sql = await compat.reading_query(
            state.datasette, str(state.database), str(state.name), state.request.actor
        )
    supplied = state.request.args
    arguments = _Arguments({name: supplied[name] for name in supplied if not name.startswith("_")})
    return AskedQuery(state, sql, arguments) if sql else None


async def query_behind_view(state: RequestState, app: App, scope: Message) -> AskedQuery:
    """The view's SQL with its filters and order, which Datasette gives in the view's JSON."""
    pairs = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
    kept = [pair for pair in pairs if pair[0] not in _ABOUT_THE_ANSWER]
    as_json = {
        "path": (path := state.datasette.urls.table(state.database, state.name, format="json")),
        "raw_path": path.encode(),
        "query_string": urlencode([*kept, *_ONLY_THE_QUERY.items()]).encode(),
    }
    sent: list[Message] = []

    async def collect(message: Message) -> None:
        sent.append(message)

    await app(scope | as_json, None, collect)
    if sent[0]["status"] != 200:
        raise WrongUsage(_TOO_SLOW)
    query = json.loads(b"".join(part.get("body", b"") for part in sent))["query"]
    return AskedQuery(state, internals.without_limit(query["sql"]), query["params"])


async def advice_on(state: RequestState, error: object) -> str | None:
    """What one of our SQL functions had to say, if that is why the query failed."""
    query = await asked_query(state) if "malformed JSON" in str(error) else None
    try:
        if query:
            await query.run(lambda rows: rows.fetchmany(state.datasette.max_returned_rows), False)
    except WrongUsage as problem:
        return str(problem)
    return None
