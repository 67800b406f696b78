"""Keys of parameters and metadata as columns, from the run file to the page and the export."""

import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape

import pytest

from datasette_evals.store.json_keys import MAX_COLUMNS
from datasette_evals.store.recounting import recount_json_keys
from datasette_evals.web.compat import IS_1
from tests.support import deepeval_case, query
from tests.web.site import links

VIEW = "/results/flat_results"
AWKWARD = ["a.b", 'say "hi"', "it's", "two words", "Model", "model", "x__gt", "言語", "$[0]", ""]


def offered(site, view=VIEW):
    """The columns that the page offers, by the key's own spelling."""
    found = re.findall(r"<dt>(\w+)</dt>\s*<dd><code>(.*?)</code>", site.page(view))
    return [(unescape(key), column) for column, key in found]


def names(rows):
    return [row["case"] for row in rows]


def test_awkward_keys_are_offered_filtered_sorted_faceted_and_exported(site_of):
    def metadata(word):
        return {key: f"{word} {key}" for key in AWKWARD} | {"a": {"b": f"{word} a.b nested"}}

    site = site_of([deepeval_case(word, metadata=metadata(word)) for word in ("one", "two")])
    columns = offered(site)
    assert sorted(key for key, _ in columns) == sorted([*AWKWARD, "a.b"])
    header, first, _ = site.csv(VIEW)
    values = {column: first[header.index(column)] for _, column in columns}
    assert sorted(values.values()) == sorted(f"one {key}" for key in [*AWKWARD, "a.b nested"])
    for key, column in columns:
        value = values[column]
        assert value.startswith(f"one {key}")
        assert names(site.rows(VIEW, **{column: value})) == ["one"]
        assert names(site.rows(VIEW, _sort_desc=column)) == ["two", "one"]
        bars = site.facets(VIEW, _facet=column)[column]["results"]
        assert [bar["value"] for bar in bars] == [value, value.replace("one", "two", 1)]
        assert names(site.rows_behind(bars[1]["toggle_url"])) == ["two"]


def test_numbers_compare_as_numbers_and_mixed_types_as_text(site_of):
    values = {"a": (9, 1), "b": ("10", True), "c": (0.5, "x"), "d": (None, [1])}
    site = site_of(
        [deepeval_case(name, metadata={"n": n, "mixed": m}) for name, (n, m) in values.items()]
    )
    assert names(site.rows(VIEW, _sort="meta_n")) == ["d", "c", "a", "b"]
    assert names(site.rows(VIEW, meta_n__gt="8.5")) == ["a", "b"]
    for text, name in [("1", "a"), ("true", "b"), ("x", "c"), ("[1]", "d")]:
        assert names(site.rows(VIEW, meta_mixed=text)) == [name]
    assert 'id="facet-meta_n"' in site.page(links(site.page(VIEW))["histogram"])


PRICES = {"a": "12.50", "b": "5.25", "c": "n/a", "d": "1e-05", "e": 100, "f": "too dear"}


def test_numbers_in_any_spelling_compare_as_numbers_and_no_text_is_lost(site_of, db):
    site = site_of([deepeval_case(name, metadata={"price": p}) for name, p in PRICES.items()])
    assert names(site.rows(VIEW, meta_price__gte="10")) == ["a", "e"]
    assert names(site.rows(VIEW, meta_price__lt="5.5")) == ["b", "d"]
    assert names(site.rows(VIEW, meta_price="12.5")) == ["a"]
    assert names(site.rows(VIEW, meta_price="n/a")) == ["c"]
    assert names(site.rows(VIEW, _sort_desc="meta_price"))[:4] == ["e", "a", "b", "d"]
    assert [row["meta_price_as_written"] for row in site.rows(VIEW)] == [*map(str, PRICES.values())]
    (row,) = query(db, "select avg(meta_price) as mean from flat_results")
    assert row["mean"] == pytest.approx((12.5 + 5.25 + 1e-05 + 100) / 4)


@pytest.mark.parametrize(
    "key, values, expected",
    [
        ("cost", ["9", "N/A", "", "none", "10"], [9, None, None, None, 10]),
        ("effort", ["none", "n/a"], ["none", "n/a"]),
        ("model", ["4", "large", "small"], ["4", "large", "small"]),
        ("prompt_version", ["1.1", "1.10"], ["1.1", "1.10"]),
        ("conversion", ["1.1", "1.10"], [1.1, 1.1]),
        ("zip", ["02139", "00501"], ["02139", "00501"]),
        ("n", [1, True, 3], [1, None, 3]),
    ],
)
def test_which_keys_are_numbers(site_of, key, values, expected):
    site = site_of([deepeval_case(f"c{n}", metadata={key: v}) for n, v in enumerate(values)])
    assert [row[f"meta_{key}"] for row in site.rows(VIEW)] == expected


def test_an_upgrade_counts_the_keys_as_an_import_does(core_db, db):
    def counted():
        return query(db, "select * from _run_json_keys order by 1, 2, 3, 4, 5, 6")

    shutil.copy(core_db, db)
    at_import = counted()
    assert {(row["scope"], row["numeric"]) for row in at_import} >= {("param", 1), ("meta", 0)}
    query(db, "update _run_json_keys set numeric = 0")
    with closing(sqlite3.connect(db)) as conn, conn:
        recount_json_keys(conn)
    assert counted() == at_import


def test_each_view_offers_the_keys_that_it_has(shop):
    both = [("model", "param_model"), ("level", "meta_level")]
    assert offered(shop, "/results/flat_scores") == both
    assert offered(shop, "/results/flat_runs") == both[:1]


@pytest.fixture
def many_keys(site_of):
    common = {f"common{n}": n for n in range(MAX_COLUMNS)}
    rare = [{"rare key": 2, "odd": "a=b"}, {"rare key": 10}, {}]
    return site_of([deepeval_case(f"c{n}", metadata=common | own) for n, own in enumerate(rare)])


@pytest.mark.parametrize(
    "filters, expected",
    [
        ({"meta_rare_key": "2"}, ["c0"]),
        ({"meta_rare_key__gt": "3"}, ["c1"]),
        ({"meta_rare_key__in": "2,10", "case__not": "c0"}, ["c1"]),
        ({"meta_rare_key__isnull": "1"}, ["c2"]),
        ({"meta_rare_key__notnull": "1", "meta_odd": "a=b", "meta_common1": "1"}, ["c0"]),
    ],
)
def test_key_past_the_limit_can_be_filtered_on(many_keys, filters, expected):
    for view in (VIEW, "/results/flat_scores"):
        rows = many_keys.rows(view, **filters)
        assert names(rows) == expected
        assert "meta_rare_key" not in rows[0]
    assert len(many_keys.csv(VIEW, **filters)) == 2
    assert many_keys.facets(VIEW, **filters)["status"]["results"][0]["count"] == 1


@pytest.mark.skipif(not IS_1, reason="Datasette 0.65 counts only on the page itself")
def test_the_count_that_a_pages_script_asks_for_takes_a_key_past_the_limit(many_keys):
    counted = many_keys.get(f"{VIEW}/-/count", method="POST", meta_rare_key="10")
    assert counted.json()["count"] == 1


def test_filter_form_takes_a_key_past_the_limit(many_keys):
    assert "<option>meta_rare_key</option>" in many_keys.page(VIEW)
    form = {"_filter_column": "meta_rare_key", "_filter_op": "gt", "_filter_value": "3"}
    page = many_keys.page(many_keys.get(VIEW, **form).headers["location"])
    assert re.search(r"1 row\s+(<span[^>]*>)?where meta_rare_key &gt; 3", page)
    assert links(page)["remove"] == VIEW


@pytest.mark.parametrize("view, key", [("flat_results", "meta_levle"), ("flat_runs", "meta_level")])
def test_unknown_key_is_refused(shop, view, key):
    response = shop.get(f"/results/{view}.json", **{key: "1"})
    assert response.status_code == 400
    assert response.json()["error"] == f"{view} has no key named {key}"


@pytest.mark.parametrize(
    "arguments, advice",
    [
        ({"_sort": "meta_rare_key"}, "Filter on it instead, as in ?meta_rare_key__gte=3"),
        ({"_sort_desc": "meta_odd"}, "cannot be sorted by meta_odd"),
        ({"_sort": "latency"}, "no column latency to sort by. Did you mean 'latency_s'?"),
        ({"_sort": "rowid"}, "no column rowid"),
        ({"_sort": "id", "_sort_desc": "id"}, "not both"),
    ],
)
def test_a_sort_that_cannot_be_done_gets_advice(many_keys, arguments, advice):
    response = many_keys.get(f"{VIEW}.json", **arguments)
    assert response.status_code == 400
    assert advice in response.json()["error"]
