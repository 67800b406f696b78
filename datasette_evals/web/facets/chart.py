"""What all chart facets share: their source, their time limit and their links."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from datasette.database import QueryInterrupted
from datasette.facets import Facet
from datasette.filters import Filters
from datasette.utils import sqlite_timelimit
from datasette.utils.asgi import BadRequest

from ...errors import WrongUsage
from ...store import format
from .. import compat, internals
from ..asked_query import DOWNLOAD_TIME
from ..databases import is_our_table
from ..picking_rows import picked_ids
from ..request_state import state_of
from . import choices
from .rows import SQL, SelectedRows

# A facet that nobody asked for reads no more rows than this, nor does one that ran out of time.
MOST_ROWS = 25_000

Pair = tuple[str, str]


class ChartFacet(Facet):
    """On a table that is not ours, it behaves as the Datasette class that it stands in for."""

    type: str

    async def chart(self, column: str, source: str) -> dict[str, Any]:
        """The facet's `results`, and whatever else describes them."""
        raise NotImplementedError

    async def chart_of_summary(self, column: str) -> dict[str, Any] | None:
        """None if nothing that the import summed up can answer."""
        summary = self.rows.summary(column, self.type)
        return await self.chart(column, summary) if summary else None

    @property
    def is_ours(self) -> bool:
        return is_our_table(self.ds, self.database, self.table)

    async def suggest(self) -> Any:
        if not is_our_table(self.ds, self.database, self.table, internal=True):
            return await super().suggest()
        kind = {} if self.type == "column" else {"type": self.type}
        return [
            {"name": name, **kind, "toggle_url": self.url(add=[self._asking_for(name)])}
            for name in choices.offered(self.table, self.type)
            if name not in self._wanted
        ]

    async def facet_results(self) -> Any:
        if not self.is_ours:
            return await self.elsewhere()
        columns = await self.ds.get_database(self.database).table_columns(self.table)
        facets, timed_out = [], []
        for column, asked in self._wanted.items():
            if column not in columns:
                if asked:
                    raise BadRequest(f"{self.table} has no column {column} to facet by")
            elif (chart := await self._first_in_time(column, asked)) is None:
                timed_out.append(column)
            elif asked or chart["results"]:
                facets.append(self._facet(column, asked) | chart)
        return facets, timed_out

    async def elsewhere(self) -> Any:
        return await super().facet_results()

    async def ask(self, statement: str, source: str, **parts: Any) -> list[Any]:
        sql = SQL[statement].format(source=source, is_number=SQL["is_number"], **parts)
        limit = min(map(self.ds.setting, ("facet_time_limit_ms", "sql_time_limit_ms")))

        # Datasette's own `execute` would cut the limit down to `sql_time_limit_ms`.
        def in_thread(conn: sqlite3.Connection) -> list[Any]:
            try:
                with sqlite_timelimit(conn, limit * DOWNLOAD_TIME):
                    return conn.execute(sql, self.params).fetchall()
            except sqlite3.OperationalError as error:
                if str(error) != "interrupted":
                    raise
                raise QueryInterrupted(error, sql, self.params) from None

        rows: list[Any] = await self.ds.get_database(self.database).execute_fn(in_thread)
        return rows

    def bar(self, value: Any, label: Any, sums: Sequence[int], pairs: list[Pair]) -> dict[str, Any]:
        """One result of the facet. `pairs` are the filters that select its rows."""
        count, passed, judged = sums
        selected = set(pairs) <= set(self._pairs)
        return {
            "value": value,
            "label": label,
            "count": count,
            "pass_rate": passed / judged if judged else None,
            "selected": selected,
            "toggle_url": self.url(remove=pairs) if selected else self.url(add=pairs),
        }

    def url(self, add: Iterable[Pair] = (), remove: Iterable[Pair] = ()) -> str:
        """The first page of this table with other arguments."""
        gone = {*add, *remove}
        kept = [pair for pair in self._pairs if pair not in gone and pair[0] != "_next"]
        query = urlencode([*kept, *add])
        return f"{self._address}?{query}" if query else self._address

    async def _first_in_time(self, column: str, asked: bool) -> dict[str, Any] | None:
        rows = self.rows
        with suppress(QueryInterrupted):
            if chart := await self.chart_of_summary(column):
                return chart
            if asked:
                return await self.chart(column, rows.scan(column))
        with suppress(QueryInterrupted, WrongUsage):
            # The filters may be slow, so all the page's facets share one list of the rows.
            ids = await picked_ids(state_of(self.ds), rows.ids(MOST_ROWS + 1), self.params)
            source = rows.scan_of(column, ids, MOST_ROWS)
            partial = {"end": rows.cheap_end, "rows": MOST_ROWS}
            is_whole = ids.count(",") < MOST_ROWS
            return await self.chart(column, source) | {"partial": None if is_whole else partial}
        return None

    def _facet(self, column: str, asked: bool) -> dict[str, Any]:
        switch = [self._asking_for(column)]
        narrowing = [pair for pair in self._pairs if pair[0].partition("__")[0] == column]
        return {
            "name": column,
            "type": self.type,
            "hideable": asked,
            "truncated": False,
            "partial": None,
            "toggle_url": self.url(remove=switch) if asked else self.url(add=switch),
            "clear_url": self.url(remove=narrowing) if narrowing else None,
        }

    def _asking_for(self, column: str) -> Pair:
        return choices.argument(self.type), column

    @cached_property
    def _wanted(self) -> dict[str, bool]:
        """Each column to facet by, and whether the address asks for it. Those come last."""
        return {
            found["config"].get("column") or found["config"]["simple"]: found["source"] == "request"
            for found in self.get_configs()
        }

    @cached_property
    def _pairs(self) -> list[Pair]:
        return list(self.get_querystring_pairs())

    @cached_property
    def _address(self) -> str:
        path = self.ds.urls.table(
            self.database, self.table, format=self.request.url_vars.get("format")
        )
        return str(self.ds.absolute_url(self.request, path))

    @cached_property
    def rows(self) -> SelectedRows:
        is_later_page = bool(self.request.args.get("_next")) and self.table in format.tables()
        has_cursor = is_later_page and compat.FACETS_GET_THE_CURSOR
        where = internals.where_of_facet(self.sql, self.table, has_cursor)
        filters = Filters(sorted(pair for pair in self._pairs if not pair[0].startswith("_")))
        plain = " and ".join(filters.build_where_clauses(self.table)[0])
        columns = frozenset(column for column, _, _ in filters.selections())
        return SelectedRows(
            self.table, where, columns if where.removeprefix("where ") == plain else None
        )
