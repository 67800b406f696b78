"""A page that picks its rows first has the rows, in the order, that Datasette's own query gives."""

import pytest
from datasette.utils import sqlite_timelimit

from datasette_evals.web import asked_query
from tests.web.site import Site

PAGES = [
    ("flat_results", {"_sort_desc": "id"}),
    ("flat_results", {"_sort": "case", "_search": "refund -zebra", "_col": "output"}),
    ("flat_scores", {"_sort": "value", "_next": "7", "passed": "1"}),
    ("flat_scores", {"reason__contains": " from flat_scores x limit 3"}),
    ("scores", {"_sort_desc": "value"}),
    ("results", {"_sort": "latency_s", "status": "failed"}),
]


@pytest.mark.parametrize(("table", "arguments"), PAGES)
def test_the_rows_are_the_same(core_db, table, arguments):
    site, asked = Site(core_db), {**arguments, "_size": "7", "_shape": "array"}
    picked = site.get(f"/results/{table}.json", **asked).json()
    assert picked == site.get(f"/results/{table}.json", **asked, _where="1").json()
    assert picked or "reason__contains" in arguments


def test_pages_of_a_sort_with_ties_hold_each_row_once(shop):
    asked = {"_sort": "status", "_size": "7", "_shape": "array"}
    pages = [shop.get("/results/flat_results.json", **asked, _next=str(n)) for n in range(0, 35, 7)]
    assert sorted(row["id"] for page in pages for row in page.json()) == list(range(1, 31))


def test_only_a_visitors_own_sql_keeps_the_short_time_limit(shop_db, monkeypatch):
    limits = []

    def listening(conn, limit):
        limits.append(limit)
        return sqlite_timelimit(conn, limit)

    monkeypatch.setattr(asked_query, "sqlite_timelimit", listening)
    site = Site(shop_db)
    site.page("/results/flat_scores", _sort="reason", reason__contains="a")
    assert set(limits) == {30_000}
    limits.clear()
    site.page("/results/flat_scores", _sort="reason", _where="1")
    assert set(limits) == {1000}
