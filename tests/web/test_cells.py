"""How cells are drawn, and that a model's text stays text in pages and in CSV."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasette_evals.web.compat import DELIMITERS
from datasette_evals.web.csv_responses import without_formulas
from tests.support import deepeval_case, query
from tests.web.site import SQL_PATH, Site, cells, links

MARKUP = '"><img src=//example.com/x onerror=alert(1)><a href="javascript:alert(1)">'
FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", ' =HYPERLINK("a,b")', "=1\r\n=2"]
SHOWING_TEXT = ["cases", "cases/1", "results", "results/1", "scores", "runs", "runs/1", "passages"]
SHOWING_TEXT += ["flat_results?_facet=case", "flat_scores", "failures", "by_tag", "results_fts"]


def test_status_and_verdict_are_badges_and_a_score_is_a_bar(shop):
    page = shop.page("/results/flat_scores", case="case-7", suite="help")
    assert cells(page, "status") == cells(page, "passed")
    assert cells(page, "status") == ['<span class="cell-badge cell-passed">passed</span>']
    assert "--share: 0.7" in cells(page, "value")[0]


def test_score_on_a_wider_scale_has_no_bar(site_of):
    case = deepeval_case("a", False, score=1)
    case["metricsData"][0]["threshold"] = 3
    assert cells(site_of([case]).page("/results/scores"), "value") == ["1.0"]


@pytest.mark.parametrize(
    "url, column, page",
    [
        ("runs", "key", "run/"),
        ("results", "run_id", "run/"),
        ("recent_runs", "run", "run/"),
        ("cases", "name", "case?"),
        ("repeated_failures", "case_key", "case?"),
        ("failures", "case", "result?"),
        ("flat_results", "case", "result?"),
        ("results", "case_id", "result?"),
        ("scores", "result_id", "result?"),
    ],
)
def test_runs_and_cases_link_to_their_pages(shop, url, column, page):
    ((text, address),) = links(cells(shop.page(f"/results/{url}"), column)[0]).items()
    assert address.startswith(f"/results/-/evals/{page}")
    assert column == "case_key" or text in shop.page(address)


@pytest.mark.parametrize("url", ["results", "results/1", "flat_results"])
def test_retrieved_shows_the_passages(shop, url):
    cell = cells(shop.page(f"/results/{url}"), "retrieved")[0]
    assert "2 passages" in cell
    assert "<li>Passage for 0</li><li>Shared passage</li>" in cell


def test_json_is_folded_in_lists_and_open_on_the_row_page(site_of):
    site = site_of([deepeval_case("a", metadata={"lang": "en", "user": {"new": True, "ids": [7]}})])
    (cell,) = cells(site.page("/results/cases"), "metadata")
    assert cell.startswith('<details class="cell-json"><summary>lang: en, user: …</summary>')
    assert "<b>new:</b> true" in cell and "<ol><li>7</li></ol>" in cell
    assert 'cell-json" open>' in cells(site.page("/results/cases/1"), "metadata")[0]


def test_long_text_is_clipped_in_lists_and_whole_on_the_row_page(site_of):
    text = "word " * 2000 + "end"
    site = site_of([deepeval_case("a", False, reason=text, actualOutput=text)])
    for url, column in [("results", "output"), ("flat_scores", "reason"), ("failures", "reason")]:
        (cell,) = cells(site.page(f"/results/{url}"), column)
        assert cell.count("word") == 40 and "…" in cell
    assert text in site.page("/results/results/1")


def test_free_sql_can_put_anything_in_a_column_that_we_draw(shop):
    names = "status value run run_id key name case case_key case_id result_id retrieved details"
    for value in ("1", "0.5", "'text'", "'abc'", "'[1'", "'{\"a\": 1}'", "x'00'"):
        columns = [f'{value} as "{name}"' for name in f"{names} repeat variant suite".split()]
        assert cells(shop.page(SQL_PATH, sql=f"select {', '.join(columns)}"), "case")


def everywhere(text):
    case = deepeval_case(text, False, reason=text, metric=text, actualOutput=text, input=text)
    return case | {"tags": [text], "metadata": {text: text}, "retrievalContext": [text]}


@pytest.mark.parametrize("text", [MARKUP, "https://example.com/x", " http://example.com/x.png\n"])
def test_untrusted_text_stays_text(site_of, text):
    site = site_of([everywhere(text)], suite=text, hyperparameters={"model": text, text: text})
    urls = [f"/results/{url}" for url in SHOWING_TEXT]
    for url in [*urls, f"{SQL_PATH}?sql=select+output+from+results"]:
        page = site.page(url)
        assert "example.com" in page, url
        assert "<img" not in page and 'href="javascript' not in page, url
        assert not [to for to in links(page).values() if "example.com" in to.split("?")[0]], url


def test_users_own_table_is_drawn_by_datasette(site_of, db):
    site_of([deepeval_case("a")])
    query(db, "create table notes as select 'https://example.com/' as url, 'passed' as status")
    page = Site(db).page("/results/notes")
    assert "https://example.com/" in links(page) and cells(page, "status") == ["passed"]


@pytest.mark.parametrize("format", DELIMITERS)
@pytest.mark.parametrize("options", [{}, {"_stream": "on", "_size": "2"}, {"_dl": "on"}])
def test_csv_cannot_start_a_formula_and_json_is_exact(site_of, options, format):
    site = site_of(
        [deepeval_case(f"c{n}", score=-0.5, reason=text) for n, text in enumerate(FORMULAS)]
    )
    for url in ("/results/scores", "/results/flat_scores"):
        header, *rows = site.csv(url, format, **options)
        assert [row[header.index("reason")] for row in rows] == [f"'{text}" for text in FORMULAS]
        assert {row[header.index("value")] for row in rows} == {"-0.5"}
        assert [row["reason"] for row in site.rows(url)] == FORMULAS


@pytest.mark.parametrize("format", DELIMITERS)
def test_csv_of_queries_and_rows_and_its_header_are_safe(site_of, format):
    site = site_of([deepeval_case("=A1", False)])
    assert site.csv("/results/failures", format)[1][0] == "'=A1"
    assert "'=A1" in site.csv("/results/cases/1", format)[1]
    sql = "select '@a' as \"=b\", -2 as n"
    assert site.csv(SQL_PATH, format, sql=sql) == [["'=b", "n"], ["'@a", "-2"]]


@given(st.lists(st.text('a=+@", \t\r\n'), min_size=1), st.sampled_from(",\t"))
def test_guard_changes_nothing_but_the_start_of_a_formula(row, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerow(row)
    guarded = without_formulas(written.getvalue(), delimiter)
    (read,) = csv.reader(io.StringIO(guarded, newline=""), delimiter=delimiter)
    assert [cell.removeprefix("'") for cell in read] == row
    assert not any(cell.lstrip(" ").startswith(tuple("=+@")) for cell in read)
