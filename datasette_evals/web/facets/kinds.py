"""The chart facets: bars for categories, a histogram for numbers and a timeline for dates."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import chain, pairwise
from typing import Any

from datasette.facets import ArrayFacet, ColumnFacet, DateFacet, Facet

from .. import compat
from ..databases import is_our_table
from .chart import ChartFacet
from .ranges import bin_edges, period_edges
from .rows import SQL

_NO_ROWS: Sequence[int] = (0, 0, 0)
_EMPTY: dict[str, Any] = {"chart": "columns", "results": []}


class _Bars(ChartFacet):
    statement: str
    lookup: str

    async def chart(self, column: str, source: str) -> dict[str, Any]:
        size = self.get_facet_size()
        found = await self.ask(self.statement, source, limit=size + 1)
        shown = [row for row in found[:size] if not isinstance(row[0], bytes)]
        labels = await compat.foreign_key_labels(
            self.ds, self.request.actor, self.database, self.table, column, [r[0] for r in shown]
        )
        # Datasette reads other meanings into such names, which a user's own column can have.
        is_plain = not column.startswith("_") and "__" not in column
        argument = column + (self.lookup or ("" if is_plain else "__exact"))
        bars = [
            self.bar(value, labels.get(value, value), sums, [(argument, str(value))])
            for value, *sums in shown
        ]
        return {"chart": "bars", "results": bars, "truncated": len(found) > size}


class ValueBars(_Bars, ColumnFacet):
    type, statement, lookup = "column", "values", ""


class ItemBars(_Bars, ArrayFacet):
    type, statement, lookup = "array", "items", "__arraycontains"


class _Ranges(ChartFacet):
    async def elsewhere(self) -> Any:
        return [], []


class HistogramFacet(_Ranges):
    type = "histogram"

    async def chart(self, column: str, source: str) -> dict[str, Any]:
        ((low, high, whole),) = await self.ask("extent", source)
        if low is None:
            return _EMPTY
        edges = [f"{edge:f}" for edge in bin_edges(low, high, bool(whole))]
        tests = enumerate([*edges[1:-1], "1e999"])
        below = " ".join(SQL["bin_below"].format(edge=edge, place=place) for place, edge in tests)
        sums = {place: rest for place, *rest in await self.ask("bins", source, below=below)}
        return self._drawn(column, edges, high, sums)

    async def chart_of_summary(self, column: str) -> dict[str, Any] | None:
        """Short runs have nearly as many ranges as numbers, and Python adds those up faster."""
        if not (source := self.rows.stored_bins(column)):
            return await super().chart_of_summary(column)
        stored = [
            ((1, passed, judged), *map(_joined, zip(*json.loads(bins), strict=True)))
            for passed, judged, bins in await self.ask("stored_bins", source)
        ]
        if not (ends := [end(starts) for _, starts, _ in stored if starts for end in (min, max)]):
            return _EMPTY
        edges = [f"{edge:f}" for edge in bin_edges(min(ends), max(ends), whole=False)]
        inner = list(map(float, edges[1:-1]))
        sums = dict.fromkeys(range(len(edges) - 1), _NO_ROWS)
        for each_adds, starts, counts in stored:
            by_bar = [0] * len(sums)
            for start, count in zip(starts, counts, strict=True):
                by_bar[bisect_right(inner, start)] += count
            for place, count in enumerate(by_bar):
                sums[place] = [
                    n + count * one for n, one in zip(sums[place], each_adds, strict=True)
                ]
        return self._drawn(column, edges, max(ends), sums)

    def _drawn(
        self, column: str, edges: list[str], high: float, sums: Mapping[int, Sequence[int]]
    ) -> dict[str, Any]:
        last = len(edges) - 2
        bars = []
        for place, (start, end) in enumerate(pairwise(edges)):
            includes_end = place == last and float(end) <= high
            pairs = [(f"{column}__gte", start), (f"{column}__lt{'e' * includes_end}", end)]
            label = start if start == end else f"{start} to {'' if includes_end else 'under '}{end}"
            bar = self.bar(float(start), label, sums.get(place, _NO_ROWS), pairs)
            bars.append(bar | {"end": float(end)})
        return {"chart": "columns", "results": bars, "axis": [edges[0], edges[-1]]}


def _joined(lists: Iterable[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(lists))


class TimelineFacet(_Ranges):
    type = "timeline"

    async def chart(self, column: str, source: str) -> dict[str, Any]:
        days = {date.fromisoformat(day): sums for day, *sums in await self.ask("days", source)}
        if not days:
            return _EMPTY
        unit, edges = period_edges(min(days), max(days))
        totals = [list(_NO_ROWS) for _ in edges[1:]]
        for day, sums in days.items():
            place = bisect_right(edges, day) - 1
            totals[place] = [sum(both) for both in zip(totals[place], sums, strict=True)]
        bars = [
            self.bar(
                start,
                start if unit == "day" else f"{unit} from {start}",
                sums,
                [(f"{column}__gte", start), (f"{column}__lt", end)],
            )
            | {"end": end}
            for (start, end), sums in zip(pairwise(map(str, edges)), totals, strict=True)
        ]
        return {"chart": "columns", "results": bars, "axis": [str(min(days)), str(max(days))]}


class _Quiet(Facet):
    """Is not suggested on our tables, since Datasette would scan them to decide."""

    async def suggest(self) -> Any:
        is_ours = is_our_table(self.ds, self.database, self.table, internal=True)
        return [] if is_ours else await super().suggest()


class QuietDateFacet(_Quiet, DateFacet):
    """The timeline is offered in its place."""


STAND_INS = {ColumnFacet: ValueBars, ArrayFacet: ItemBars, DateFacet: QuietDateFacet}

if compat.IS_1:
    from datasette.facets import M2MFacet

    class QuietM2MFacet(_Quiet, M2MFacet):
        """It would take our summaries for many-to-many links."""

    STAND_INS[M2MFacet] = QuietM2MFacet
