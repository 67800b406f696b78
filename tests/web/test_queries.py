"""The canned queries as Datasette offers them. Their answers are tested elsewhere."""

import shutil

import pytest
from bs4 import BeautifulSoup
from markupsafe import escape

from datasette_evals.queries import canned_queries
from datasette_evals.web.compat import DELIMITERS, IS_1
from tests.reviews.support import ABOUT_REVIEWS
from tests.support import deepeval_case, imported, query, write_deepeval_run
from tests.web.site import SQL_PATH, Site, cells, export_url, links

FORMATS = ["", ".json", *(f".{format}" for format in DELIMITERS)]
BAD_PARAMETERS = [
    ("regressions", {"head": "nowhere"}, "No run has the key, label, commit or branch"),
    ("failures", {"run": "shop"}, "2 runs have the label"),
    ("recent_runs", {"suite": "shoq"}, "The suites are: help, shop."),
    ("runs_below_threshold", {"threshold": "high"}, "threshold must be a number"),
    ("changes", {"group": "worse"}, "group must be one of regressed"),
    ("expensive_cases", {"min_cost": "$1"}, "min_cost must be a number"),
]


@pytest.fixture(scope="module")
def core(core_db):
    return Site(core_db)


@pytest.mark.parametrize("canned", canned_queries().values(), ids=canned_queries())
def test_query_opens_with_its_title_and_has_the_columns_of_its_chart(core, canned):
    page = core.page(f"/results/{canned.name}")
    assert f"<title>results: {canned.title}</title>" in page
    assert escape(canned.description) in page
    first, *_ = [{}] if canned.name in ABOUT_REVIEWS else core.rows(f"/results/{canned.name}")
    settings = (canned.fragment or "").split("&")
    assert {s.partition("=")[2] for s in settings if "_column=" in s} <= first.keys()


def test_database_page_lists_every_query(shop):
    found = links(shop.page("/results"))
    addresses = {found[canned.title].partition("#")[0] for canned in canned_queries().values()}
    assert addresses == {f"/results/{name}" for name in canned_queries()}
    assert len(addresses) >= 25


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name, parameters, message", BAD_PARAMETERS)
def test_bad_parameter_is_explained(shop, name, parameters, message, format, capfd):
    response = shop.get(f"/results/{name}{format}", **parameters)
    assert response.status_code == 400
    assert message in (response.json()["error"] if format == ".json" else response.text)
    assert "user-defined" not in response.text + capfd.readouterr().err
    assert "zero-results" not in response.text and "<table" not in response.text


def test_page_of_a_bad_parameter_keeps_the_form_and_escapes_the_value(shop):
    page = shop.get("/results/failures", suite="<b>").text
    assert 'name="suite" value="&lt;b&gt;"' in page
    assert "<b>" not in page


def test_parameter_that_the_query_does_not_take_is_ignored(shop):
    assert len(shop.rows("/results/recent_runs", run="nowhere")) == 3


def test_users_query_of_the_same_name_wins(shop_db):
    own = {"failures": {"sql": "select :suite as mine", "title": "Mine"}}
    site = Site(shop_db, metadata={"databases": {"results": {"queries": own}}})
    for _ in range(2):  # Datasette 0.65 adds plugins' queries to the user's as it goes.
        assert site.rows("/results/failures", suite="any") == [{"mine": "any"}]
        assert len(site.rows("/results/recent_runs")) == 3
        assert site.get("/results/errors", suite="any").status_code == 400
    assert "Failures" not in links(site.page("/results"))


def test_users_table_of_the_same_name_wins(shop_db, db):
    shutil.copy(shop_db, db)
    query(db, "create table errors as select 'mine' as suite")
    assert Site(db).rows("/results/errors", suite="mine") == [{"rowid": 1, "suite": "mine"}]


@pytest.mark.parametrize("limit", [5, 10, 11, 12])
def test_csv_is_whole_past_datasettes_limit_on_rows(shop, shop_db, limit):
    site = Site(shop_db, settings={"max_returned_rows": limit})
    whole = shop.csv("/results/failures")
    assert len(whole) == 1 + 6 + 5
    assert site.csv("/results/failures") == whole
    assert site.csv("/results/failures", _header="off") == whole[1:]
    assert len(site.csv("/results/failures", suite="shop")) == 1 + 6


def test_a_query_about_two_runs_leads_to_their_comparison(shop):
    _, head, base = (run["key"] for run in shop.rows("/results/runs"))
    page = shop.page("/results/fixes", base=base, head=head)
    assert links(page)["Compare runs"] == f"/results/-/evals/compare?base={base}&head={head}"


def offered(page, name):
    return [
        option["value"]
        for option in BeautifulSoup(page, "html.parser").select(f"#values-of-{name} option")
    ]


def test_parameters_offer_what_exists_in_the_chosen_suite(shop):
    keys = [run["key"] for run in shop.rows("/results/runs")]
    page = shop.page("/results/failures")
    assert offered(page, "suite") == ["help", "shop"]
    assert offered(page, "run")[:3] == keys
    assert offered(shop.page("/results/failures", suite="shop"), "run") == keys[1:]
    assert offered(shop.page("/results/regressions"), "base")[:3] == keys
    assert offered(shop.page("/results/metric_trend"), "metric") == ["Quality"]
    assert offered(shop.page("/results/by_param"), "param") == ["model"]


@pytest.mark.parametrize(
    "name, parameter, typed, meant",
    [
        ("failures", "suite", "Shop ", "shop"),
        ("failures", "run", "hepl", "help"),
        ("metric_trend", "metric", "qualty", "Quality"),
        ("by_param", "param", "mode", "model"),
        ("changes", "group", "regresed", "regressed"),
    ],
)
def test_a_mistyped_parameter_gets_the_nearest(shop, name, parameter, typed, meant):
    response = shop.get(f"/results/{name}.json", **{parameter: typed})
    assert response.status_code == 400
    assert f"Did you mean {meant!r}?" in response.json()["error"]
    link = links(shop.get(f"/results/{name}", **{parameter: typed}).text)[f"Use {meant}"]
    assert f'name="{parameter}" value="{meant}"' in shop.page(link)


def test_nothing_is_suggested_for_what_is_like_nothing(shop):
    assert "Did you mean" not in shop.get("/results/failures", suite="zzz").text


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("path", ["/results/mine", SQL_PATH])
def test_users_query_gets_the_advice_of_our_functions(shop_db, path, format, capfd):
    sql = "select value from json_each(evals_runs('', :named))"
    site = Site(shop_db, metadata={"databases": {"results": {"queries": {"mine": sql}}}})
    response = site.get(f"{path}{format}", sql=sql, named="shoq")
    assert "The suites are: help, shop." in response.text
    assert response.status_code == 400 or (IS_1 and not format)  # 1.0 sends such a page with 200.
    assert "Traceback" not in capfd.readouterr().err
    assert len(site.rows(path, sql=sql, named="shop")) == 1


@pytest.mark.parametrize("name", ["pass_rate_trend", "metric_trend"])
def test_the_page_of_a_trend_shows_one_suite_and_leads_to_the_others(shop, name):
    page = shop.page(f"/results/{name}", suite="")
    assert cells(page, "suite") == ["help"]
    assert 'name="suite" value="help"' in page
    assert {row["suite"] for row in shop.rows_behind(export_url(page, "json"))} == {"help"}
    assert cells(shop.page(links(page)["shop"]), "suite") == ["shop", "shop"]
    assert cells(shop.page(links(page)["All suites"]), "suite") == ["shop", "shop", "help"]
    assert len(shop.rows(f"/results/{name}")) == 3


def test_a_trend_chooses_a_suite_that_has_points(tmp_path, db):
    write_deepeval_run(tmp_path / "runs", 0, [deepeval_case("a", metric="Tone")], "older")
    write_deepeval_run(tmp_path / "runs", 1, [deepeval_case("b")], "newer")
    site = Site(imported(db, tmp_path / "runs"))
    assert cells(site.page("/results/metric_trend", metric="Tone"), "suite") == ["older"]
