"""Chooses a suite for the page of a trend that names none. A chart of them all is unreadable."""

from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from datasette.database import QueryInterrupted

from ..queries import canned_queries
from ..sqlfiles import statements
from .request_state import RequestState

EVERY_SUITE = {"_suites": "all"}

_SQL = statements(__file__, "sql/trend_suite.sql")


async def with_one_suite(state: RequestState, query_string: bytes) -> bytes:
    """Names the suite of the newest point, so that the form, the chart and the links all agree."""
    query = canned_queries()[str(state.name)]
    pairs = parse_qsl(query_string.decode("latin-1"), keep_blank_values=True)
    is_open = state.parameters.get("suite") == "" and not EVERY_SUITE.items() & set(pairs)
    if not (query.is_trend and is_open):
        return query_string
    served = state.datasette.get_database(state.database)
    with suppress(QueryInterrupted):  # Datasette then says that the query takes too long.
        if (await served.execute(_SQL["has_several"])).single_value():
            points = (await served.execute(query.sql, state.parameters)).rows
            state.trend_suites = list(dict.fromkeys(point["suite"] for point in reversed(points)))
    if len(state.trend_suites) < 2:
        return query_string
    state.parameters["suite"] = state.trend_suites[0]
    others = [pair for pair in pairs if pair[0] != "suite"]
    return urlencode([*others, ("suite", state.trend_suites[0])]).encode()
