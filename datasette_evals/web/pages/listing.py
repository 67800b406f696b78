"""A run's results as its page filters and orders them. A result's previous and next follow it."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from sqlite3 import Connection
from typing import NamedTuple

from ...analysis.cases import CaseReader
from ...analysis.runs import StoredRun
from ...analysis.snapshot import current_history
from ...sqlfiles import statements
from . import filters
from .summaries import metric_totals
from .visit import PageVisit

_SQL = statements(__file__, "sql/listing.sql")
_ROWS, _CELLS, _MOST_COLUMNS = 50, 100, 20
_AMOUNTS = {"cost": "cost_usd", "latency": "latency_s"}

BY_SCORE = "score:"  # Then a metric's name.
PARAMETERS = (*filters.ON_RESULTS, "sort", "group", "view", "job")
CASE, CASE_ON_VARIANT = attrgetter("case_key"), attrgetter("case_key", "variant")


class ListedResult(NamedTuple):
    result_id: int
    case_key: str
    variant: str | None
    heading: str | None  # The directory, if results are grouped by it.


class Listing:
    def __init__(self, conn: Connection, visit: PageVisit, run: StoredRun) -> None:
        self.conn, self.visit, self.run = conn, visit, run
        self.only = filters.result_filter(conn, visit)
        self.metrics = metric_totals(conn, [run.id], filters.Filter())
        self.may_be_matrix = 1 < len(run.variants) <= _MOST_COLUMNS and not visit.get("variant")
        self.is_matrix = visit.choice("view", ("list", "matrix")) != "list" and self.may_be_matrix
        self.page_size = _CELLS // len(run.variants) if self.is_matrix else _ROWS
        # Each page of the list, and each result that is opened from it, needs the same order.
        self.results, self.places = (
            self._in_order()
            if visit.get("review")  # Reviews change while people read.
            else current_history(conn).recent.get(
                ("listing", run, *visit.settings.items()), run.total // 10, self._in_order
            )
        )
        self.lines = _first_of_each(self.places, CASE) if self.is_matrix else self.places

    def page_of(self, case_key: str, variant: str | None) -> int:
        """The page that lists a result, or else the first."""
        for index, line in enumerate(self.lines):
            if line.case_key == case_key and (self.is_matrix or line.variant == variant):
                return index // self.page_size + 1
        return 1

    def counts(self) -> dict[str, int]:
        """How many results each status has under the other filters."""
        others = filters.result_filter(self.conn, self.visit.without("status"))
        sql = _SQL["counts" if others.conditions else "all_counts"].format(condition=others.sql)
        return dict(map(tuple, self.conn.execute(sql, others.values | {"id": self.run.id})))

    def _in_order(self) -> tuple[list[ListedResult], list[ListedResult]]:
        """The results that the filters leave, and the first of them for each case and variant."""
        results = self._results()
        return results, _first_of_each(results, CASE_ON_VARIANT)

    def _results(self) -> list[ListedResult]:
        directions = {BY_SCORE + metric.metric: metric.lower_is_better for metric in self.metrics}
        sort = self.visit.choice("sort", (*_AMOUNTS, *directions))
        name, _, metric = (sort or "status").partition(":")
        sql = _SQL["results"].format(
            condition=self.only.sql,
            directory="cases.directory" if self.visit.choice("group", ("directory",)) else "null",
            order=f"results.{_AMOUNTS[name]} desc" if name in _AMOUNTS else _SQL[f"by_{name}"],
        )
        sign = -1 if directions.get(sort) else 1
        values = {"id": self.run.id, "sorted_metric": metric, "sign": sign}
        found = list(map(ListedResult._make, self.conn.execute(sql, self.only.values | values)))
        if self.run.has_repeats and not sort:
            # A case that passed with one failing repeat belongs after those that failed.
            cases = CaseReader(current_history(self.conn)).of_run(self.run)
            passed = {CASE_ON_VARIANT(case) for case in cases if case.status == "passed"}
            found.sort(key=lambda p: (not p.heading, p.heading or "", CASE_ON_VARIANT(p) in passed))
        return found


def _first_of_each(
    places: Sequence[ListedResult], identity: Callable[[ListedResult], object]
) -> list[ListedResult]:
    first: dict[object, ListedResult] = {}
    for place in places:
        first.setdefault(identity(place), place)
    return list(first.values())
