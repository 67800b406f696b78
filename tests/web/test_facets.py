"""Chart facets. The counts follow from the description of `shop_db`."""

import json
import random
import sqlite3
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import pairwise

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from datasette_evals.store.bins import binned
from datasette_evals.web.compat import IS_1
from datasette_evals.web.facets import chart
from datasette_evals.web.facets.ranges import bin_edges, period_edges
from tests.support import deepeval_case, imported, query, write_deepeval_run
from tests.web.site import Site, links


def bars(facet):
    return {bar["value"]: (bar["count"], bar["pass_rate"]) for bar in facet["results"]}


def counts(facet):
    return {bar["value"]: bar["count"] for bar in facet["results"] if bar["count"]}


@pytest.mark.parametrize("table", ["results", "flat_results", "flat_scores"])
def test_bars_have_counts_and_pass_rates(shop, table):
    facet = shop.facets(f"/results/{table}", _facet="variant")["variant"]
    assert bars(facet) == {"small": (20, 9 / 20), "large": (10, 5 / 10)}


def test_a_result_counts_under_each_of_its_tags(shop):
    assert bars(shop.facets("/results/flat_results")["tags"]) == {
        "even": (15, 6 / 15),
        "odd": (15, 8 / 15),
        "smoke": (6, 0),
    }
    smoke = shop.facets("/results/flat_results", tags__arraycontains="smoke")
    assert counts(smoke["tags"]) == {"smoke": 6, "even": 3, "odd": 3}
    assert counts(smoke["status"]) == {"failed": 6}


def test_histogram(shop):
    facet = shop.facets("/results/results")["latency_s"]
    assert counts(facet) == dict.fromkeys([0, 1, 2, 3, 4, 5, 6, 7, 8, 8.5], 3)
    assert [bars(facet)[second][1] for second in (4, 5, 6)] == [0, 2 / 3, 1]


def test_timeline_keeps_empty_days(shop):
    assert bars(shop.facets("/results/flat_results")["started_at"]) == {
        "2026-01-01": (10, 5 / 10),
        "2026-01-02": (0, None),
        "2026-01-03": (20, 9 / 20),
    }


def test_facets_follow_filters_and_search(shop):
    found = shop.facets("/results/flat_scores", _search="refund", suite="shop")
    assert bars(found["metric"]) == {"Quality": (4, 2 / 4)}
    assert sorted(counts(found["value"]).values()) == [2, 2]


@pytest.mark.parametrize(
    "table, filters",
    [
        ("results", {"status": "failed", "_facet": "run_id"}),
        ("scores", {"_facet": "passed"}),
        ("spans", {"type": "llm"}),
        ("scores", {"passed": "0", "metric__contains": "a"}),
        ("scores", {"passed__isnull": "1"}),
        ("flat_results", {"_facet": "directory"}),
        ("flat_results", {"directory__isnull": "1"}),
        ("flat_results", {"tool": "deepeval", "_facet": "param_model"}),
        ("flat_results", {"status__in": "failed,errored", "started_at__gte": "2026"}),
        ("flat_scores", {"passed": "1", "_facet": "run"}),
    ],
)
def test_summaries_agree_with_the_rows(core_db, table, filters):
    site = Site(core_db)
    summed = site.facets(f"/results/{table}", **filters)
    scanned = site.facets(f"/results/{table}", **filters, _where="1")  # No summary can follow it.
    assert {name: bars(f) for name, f in summed.items()} == {
        name: bars(f) for name, f in scanned.items()
    }


@pytest.mark.parametrize("table", ["runs", "cases", "results", "scores", "flat_results"])
def test_a_bar_filters_to_the_rows_that_it_counts(core_db, table):
    site = Site(core_db)
    for facet in site.facets(f"/results/{table}").values():
        for bar in facet["results"][:3] + facet["results"][-2:]:
            assert len(site.rows_behind(bar["toggle_url"])) == bar["count"], bar


def test_scores_beside_an_edge_are_counted_where_the_filter_finds_them(site_of):
    scores = [0, 0.1 + 0.7, 0.8, 0.15, 0.1 + 0.2, 0.35, 1]
    site = site_of([deepeval_case(f"case-{i}", score=score) for i, score in enumerate(scores)])
    facet = site.facets("/results/scores")["value"]
    assert counts(facet) == dict.fromkeys([0, 0.15, 0.3, 0.35, 0.75, 0.8, 0.95], 1)
    for bar in facet["results"]:
        assert len(site.rows_behind(bar["toggle_url"])) == bar["count"]


def test_a_chosen_bar_is_marked_and_can_be_cleared(shop):
    facet = shop.facets("/results/results", status="failed")["status"]
    (bar,) = facet["results"]
    assert bar["selected"] and "status=" not in bar["toggle_url"]
    assert "status=" not in links(shop.page("/results/results", status="failed"))["clear filter"]


def test_large_table_is_counted_in_part_until_all_is_asked_for(shop, monkeypatch):
    monkeypatch.setattr(chart, "MOST_ROWS", 10)
    found = shop.facets("/results/scores", value__gte="0")
    assert found["value"]["partial"] == {"end": "last", "rows": 10}
    assert sum(counts(found["value"]).values()) == 10
    page = shop.page("/results/scores", value__gte="0")
    assert "Of the last 10 rows" in page
    whole = shop.facets("/results/scores", value__gte="0", _facet_histogram="value")["value"]
    assert (sum(counts(whole).values()), whole["partial"]) == (30, None)
    assert "_facet" in links(page)["count all"]


@pytest.mark.parametrize(
    "table, column", [("scores", "value"), ("flat_scores", "value"), ("results", "latency_s")]
)
def test_the_histograms_that_a_table_opens_with_count_every_row(shop, monkeypatch, table, column):
    monkeypatch.setattr(chart, "MOST_ROWS", 10)
    found = shop.facets(f"/results/{table}")
    assert sum(counts(found[column]).values()) == 30
    assert not any(facet["partial"] for facet in found.values())


@pytest.mark.parametrize("seed", range(4))
def test_a_histogram_from_the_runs_bins_is_that_of_the_rows(tmp_path, db, seed):
    """Each run has its own range, and many numbers lie on an edge."""
    rng = random.Random(seed)
    for hour in range(4):
        low, spread = rng.choice([0, -3, 40]), rng.choice([0.03, 0.35, 0.9, 1.7, 8])
        numbers = [low + round(rng.uniform(0, spread), rng.choice([1, 2, 9])) for _ in range(90)]
        cases = [
            deepeval_case(f"case-{n}", rng.random() < 0.6, score=x, completionTime=abs(x))
            for n, x in enumerate(numbers)
        ]
        write_deepeval_run(tmp_path / "runs", hour, cases, suite="wxyz"[hour])
    site = Site(imported(db, tmp_path / "runs"))
    asked = [("scores", {}), ("scores", {"passed": "0"}), ("results", {"status": "passed"})]
    asked += [("flat_scores", {"suite__in": pair}) for pair in ("w", "w,x", "x,y", "z")]
    for table, filters in asked:
        name = "latency_s" if table == "results" else "value"
        summed = site.facets(f"/results/{table}", **filters)[name]
        scanned = site.facets(f"/results/{table}", **filters, _where="1")[name]
        assert bars(summed) == bars(scanned)


@given(st.lists(st.lists(st.integers(-900, 900), min_size=1, max_size=60), min_size=1, max_size=3))
def test_no_stored_range_lies_across_the_edge_of_a_bar(runs):
    runs = [[n / 200 for n in run] for run in runs]
    numbers = [n for run in runs for n in run]
    ranges = [pair for run in runs for pair in zip(*json.loads(binned(run)), strict=True)]
    assert (min(ranges)[0], max(ranges)[0]) == (min(numbers), max(numbers))
    for edge in map(float, bin_edges(min(numbers), max(numbers), whole=False)):
        assert sum(n for start, n in ranges if start < edge) == sum(x < edge for x in numbers)


def test_a_facet_that_runs_out_of_time_is_tried_on_fewer_rows(shop, monkeypatch):
    limits = []

    @contextmanager
    def first_is_too_slow(conn, limit):
        limits.append(limit)
        if len(limits) == 1:
            raise sqlite3.OperationalError("interrupted")
        yield

    monkeypatch.setattr(chart, "sqlite_timelimit", first_is_too_slow)
    monkeypatch.setattr(chart, "MOST_ROWS", 10)
    found = shop.facets("/results/run_variants", _facet="model")  # It has no other facet.
    assert sum(counts(found["model"]).values()) == 3
    assert set(limits) == {30 * 200}


@pytest.mark.parametrize("table", ["runs", "results", "scores", "flat_results", "flat_scores"])
def test_every_suggested_facet_can_be_drawn(shop, table):
    offer = BeautifulSoup(shop.page(f"/results/{table}"), "html.parser").select(
        ".suggested-facets a"
    )
    assert offer
    for link in offer:
        name = next(link.stripped_strings)
        assert f'id="facet-{name}"' in shop.page(link["href"].partition("#")[0])


def test_a_facet_that_is_cut_short_leads_to_more_values_of_the_same_rows(shop):
    page = shop.page("/results/results", _facet="latency_s", _facet_size=2, latency_s__gt=4)
    more = BeautifulSoup(shop.page(links(page)["More values"]), "html.parser")
    labels = [label.text for label in more.select("#facet-latency_s .facet-label")]
    assert sorted(labels) == ["5.0", "6.0", "7.0", "8.0", "9.0"]


@pytest.mark.parametrize("kind", ["_facet", "_facet_array", "_facet_histogram", "_facet_timeline"])
def test_facet_on_any_column_is_drawn_or_refused(shop, kind):
    for name in ("output", "latency_s", "error", "details", "repeat"):
        assert f'id="facet-{name}"' in shop.page("/results/results", **{kind: name})
    response = shop.get("/results/results.json", **{kind: 'no"such'})
    assert response.status_code == 400
    error = response.json()["error"]  # Datasette 1.0 refuses its own kinds of facet first.
    assert "has no column" in error or (IS_1 and error == 'Invalid facet column: no"such')


def test_column_that_the_user_added_can_be_faceted(site_of, db):
    site = site_of([deepeval_case("a"), deepeval_case("b")])
    query(db, "alter table results add column _my__note")
    query(db, "update results set _my__note = 'seen' where id = 1")
    (bar,) = site.facets("/results/results", _facet="_my__note")["_my__note"]["results"]
    assert [row["id"] for row in site.rows_behind(bar["toggle_url"])] == [1]


def test_datasettes_date_facet_is_still_drawn(shop):
    assert "2026-01-03" in links(shop.page("/results/flat_runs", _facet_date="started_at"))


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2).map(sorted))
def test_bins_cover_the_numbers(span):
    edges = [float(edge) for edge in bin_edges(*span, whole=False)]
    assert edges[0] <= span[0] and span[1] <= edges[-1]
    assert edges == sorted(edges) and 2 <= len(edges) <= 23


def test_whole_numbers_get_a_bar_each():
    assert bin_edges(1, 3, whole=True) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "days, unit", [(0, "day"), (44, "day"), (45, "week"), (400, "month"), (30_000, "year")]
)
def test_periods_cover_the_days(days, unit):
    first = date(2024, 1, 31)
    found, edges = period_edges(first, first + timedelta(days))
    assert found == unit
    assert edges[0] <= first < edges[1] and edges[-2] <= first + timedelta(days) < edges[-1]
    assert all(start < end for start, end in pairwise(edges))


@pytest.mark.parametrize("order", [{}, {"_sort": "latency_s"}, {"_sort_desc": "error"}])
@pytest.mark.parametrize(
    ("filters", "expected"),
    [({}, {"passed": 14, "failed": 16}), ({"latency_s__gt": 4}, {"passed": 14, "failed": 1})],
)
def test_a_later_page_counts_every_row(shop, order, filters, expected):
    arguments = {"_size": 10, **order, **filters}
    cursor = shop.get("/results/results.json", **arguments).json()["next"]
    assert counts(shop.facets("/results/results", **arguments, _next=cursor)["status"]) == expected


def test_no_facet_is_offered_where_they_are_off(shop_db):
    assert "facet" in links(Site(shop_db).page("/results/flat_results"))
    site = Site(shop_db, settings={"allow_facet": False})
    assert not {"facet", "histogram"} & links(site.page("/results/flat_results")).keys()
