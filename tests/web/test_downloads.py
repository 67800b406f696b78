"""A CSV has every row, or the download fails."""

import csv
import io
from http.client import IncompleteRead
from urllib.request import ProxyHandler, build_opener

import pytest

from datasette_evals.web.compat import DELIMITERS, SIZE_SETTING
from tests.support import deepeval_case, imported, write_deepeval_run
from tests.web.site import SQL_PATH, Site, export_url

ROWS = 1100  # More than Datasette lists.


@pytest.mark.parametrize("format", DELIMITERS)
def test_a_csv_that_datasette_cuts_short_fails_to_download(db, tmp_path, serve, format):
    """On a real server, where a client can tell."""
    cases = [deepeval_case(f"c{n}", actualOutput="word " * 4000) for n in range(60)]
    url = serve(imported(db, write_deepeval_run(tmp_path, 0, cases)), "--setting", "max_csv_mb", 1)

    def download(table):
        address = f"{url}/results/{table}.{format}?_stream=on"
        with build_opener(ProxyHandler({})).open(address) as file:
            return file.read()

    assert len(download("scores").splitlines()) == 61
    with pytest.raises(IncompleteRead):
        download("results")


@pytest.fixture(scope="module")
def many_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    cases = [deepeval_case(f"c{n}", n % 2 == 0, reason="Late parcel.") for n in range(ROWS)]
    return imported(folder / "results.db", write_deepeval_run(folder, 0, cases))


def site_with(database, **settings):
    own = {
        "mine": "select name from cases where name != :but",
        "magic": "select name, :_actor_id from cases",
    }
    metadata = {"databases": {"results": {"queries": own}}}
    return Site(database, metadata=metadata, settings={"sql_time_limit_ms": 20_000, **settings})


@pytest.mark.parametrize(
    "page, name, expected",
    [
        ("/results/flat_results", "case", ROWS),
        ("/results/flat_results?_size=5&_next=5&_sort_desc=status", "case", ROWS),
        ("/results/flat_scores?_search=parcel&case__not=c1", "case", ROWS - 1),
        ("/results/cases", "name", ROWS),
        ("/results/cases?_next=500", "name", ROWS),
        ("/results/search?q=parcel", "case", ROWS),
        ("/results/mine?but=c1", "name", ROWS - 1),
        ("/results/mine", "name", ROWS),
        (
            f"{SQL_PATH}?sql=select+name,+x'ff'+from+cases+where+name+!=+:but&but=c1",
            "name",
            ROWS - 1,
        ),
    ],
)
@pytest.mark.parametrize("format", DELIMITERS)
def test_the_csv_link_gives_every_row_once(many_db, page, name, expected, format):
    site = site_with(many_db)
    response = site.get(export_url(site.page(page), format))
    assert response.headers.get("datasette-truncated") != "true" and "next" not in response.links
    rows = list(csv.DictReader(io.StringIO(response.text), delimiter=DELIMITERS[format]))
    assert len(rows) == len({row[name] for row in rows}) == expected


def test_a_views_csv_keeps_its_order_and_columns_for_a_signed_in_visitor(many_db):
    site = Site(many_db, metadata={"allow": {"id": "member"}, "allow_sql": False})
    url = "/results/flat_results.csv?_sort_desc=case&_col=case&_header=off&id__gt=1"
    expected = sorted((f"c{n}" for n in range(1, ROWS)), reverse=True)
    assert site.get(url, "member").text.split() == expected
    assert site.get(url).status_code == 403


@pytest.mark.parametrize("format", DELIMITERS)
@pytest.mark.parametrize("limit", [2, 3, 4])
def test_line_ends_and_quotes_in_cells_are_not_taken_for_rows(shop_db, format, limit):
    site = Site(shop_db, settings={"max_returned_rows": limit})
    text = 'a"\r\n,\t"b'
    rows = site.csv(SQL_PATH, format, sql="select :text as t, 1 as n from runs", text=text)
    assert rows == [["t", "n"], *[[text, "1"]] * 3]


def test_only_an_address_that_asks_for_fewer_rows_gets_fewer(many_db):
    site = site_with(many_db, max_returned_rows=1050)
    assert len(site.csv("/results/cases")) == 1 + ROWS
    assert len(site.csv("/results/cases", _size=7)) == 1 + 7
    assert len(site.csv("/results/search", q="parcel")) == 1 + ROWS


@pytest.mark.parametrize(
    "path, arguments, advice",
    [
        (SQL_PATH, {"sql": "select hex(zeroblob(600)) from cases"}, f"larger than {SIZE_SETTING}"),
        (SQL_PATH, {"sql": "select nothing_here from cases"}, "no such column"),
        (SQL_PATH, {"sql": "select json(iif(id < 1090, 1, '{')) from cases"}, "malformed JSON"),
        ("/results/magic", {"_actor_id": "someone else"}, "binding"),
    ],
)
@pytest.mark.parametrize("format", DELIMITERS)
def test_a_query_that_cannot_be_listed_whole_is_refused(many_db, path, arguments, advice, format):
    response = site_with(many_db, max_csv_mb=1).get(f"{path}.{format}", "member", **arguments)
    assert response.status_code == 400
    assert advice in response.text


def test_a_query_that_never_ends_is_stopped(many_db, monkeypatch):
    monkeypatch.setattr("datasette_evals.web.asked_query.DOWNLOAD_TIME", 0.01)
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
    response = site_with(many_db).get(f"{SQL_PATH}.csv", sql=endless)
    assert response.status_code == 400
    assert "takes too long" in response.text
