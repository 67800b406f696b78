"""Which databases the plugin touches, and what it says about their tables."""

import re
import shutil

import pytest
from datasette.plugins import pm

from tests.support import column, imported, query, write_deepeval_run
from tests.web.site import SQL_PATH, Site, cells, links, table_metadata

PUBLIC_TABLES = {"runs", "cases", "results", "scores", "spans", "turns", "passages", "attachments"}
PUBLIC_TABLES |= {"run_variants", "run_metrics", "run_groups", "run_jobs", "reviews"}


def test_internals_are_hidden(shop):
    tables = shop.get("/results.json").json()["tables"]
    assert {table["name"] for table in tables if not table["hidden"]} == PUBLIC_TABLES
    listed = links(shop.page("/results"))
    assert {"flat_runs", "flat_results", "flat_scores"} <= listed.keys()
    assert "_reasons" not in listed


def test_every_table_and_view_has_a_page(core_db):
    site = Site(core_db)
    for name in column(core_db, "select name from sqlite_master where type in ('table', 'view')"):
        if "_fts_" not in name:  # Datasette 1.0 shows those to nobody.
            assert "timed out" not in site.page(f"/results/{name}")


def test_tables_and_views_are_described(shop):
    assert "One case, on one variant, once." in shop.page("/results/results")
    for table in ("results", "flat_results"):
        assert "<dd>How long the application took to answer</dd>" in shop.page(f"/results/{table}")


@pytest.mark.parametrize("table", ["runs", "flat_runs"])
def test_newest_run_comes_first(shop, table):
    assert [run["suite"] for run in shop.rows(f"/results/{table}")] == ["help", "shop", "shop"]


def test_foreign_keys_are_labelled(shop):
    keys = {run["key"] for run in shop.rows("/results/runs")}
    rows = shop.rows("/results/results", _labels="on")
    assert {row["run_id"]["label"] for row in rows} == keys
    assert rows[0]["case_id"]["label"] == "case-0"


def test_users_metadata_wins(shop_db):
    own = {"description": "Our nightly runs", "sort": "suite", "facets": ["tool"]}
    own["columns"] = {"total": "Counted our way"}
    site = Site(shop_db, metadata=table_metadata(runs=own, _files={"hidden": False}))
    page = site.page("/results/runs")
    assert "Our nightly runs" in page and "One run of one suite." not in page.partition("<pre")[0]
    assert "<dd>Counted our way</dd>" in page and "<dd>Pull request number</dd>" in page
    assert "sorted by suite" in page
    assert list(site.facets("/results/runs")) == ["tool"]
    assert "Our nightly runs" not in Site(shop_db).page("/results/runs")


def test_other_plugins_keep_their_settings(shop_db):
    site = Site(shop_db, metadata={"plugins": {"another": {"on": True}}})
    site.page("/results")
    assert site.datasette.plugin_config("another", database="results") == {"on": True}


def test_several_databases_are_served(shop_db, tmp_path):
    write_deepeval_run(tmp_path / "runs", 0, {"a": True}, "nightly")
    site = Site(shop_db, imported(tmp_path / "prod.v2.db", tmp_path / "runs"))
    assert [run["suite"] for run in site.rows("/prod~2Ev2/recent_runs")] == ["nightly"]
    assert len(site.rows("/results/recent_runs")) == 3
    overviews = re.findall(r'href="([^"]*)">Overview', site.page("/"))
    assert set(overviews) == {"/results/-/evals", "/prod~2Ev2/-/evals"}


def test_another_database_looks_as_it_does_without_the_plugin(shop_db, other_db):
    urls = ["/other", "/other/results", "/other/results/1", "/other/results.csv"]
    urls += ["/other/results?_facet=status&_facet_array=tags&_facet_histogram=value"]
    urls += ["/other/regressions", SQL_PATH.replace("results", "other") + "?sql=select+'-a'"]

    def look():
        site = Site(shop_db, other_db)
        pages = [site.get(url).text for url in urls]
        return [re.sub(r"took [\d.]+ms", "", page).split() for page in pages]

    with_plugin = look()
    plugin = pm.unregister(name="evals")
    try:
        assert with_plugin == look()
    finally:
        pm.register(plugin, "evals")


def test_another_database_has_none_of_our_functions(shop_db, other_db):
    site = Site(shop_db, other_db)
    sql = "select evals_runs('', '') as ids"
    assert site.get(f"{SQL_PATH}.json", sql=sql).status_code == 200
    elsewhere = site.get(f"{SQL_PATH.replace('results', 'other')}.json", sql=sql)
    assert "no such function" in elsewhere.json()["error"]


def test_newer_format_gets_advice_to_upgrade(shop_db, db):
    shutil.copy(shop_db, db)
    add = "insert into _sqlite_migrations (migration_set, name) values ('datasette-evals', 'next')"
    query(db, add)
    own = {"errors": "select :word as word"}
    site = Site(db, metadata={"databases": {"results": {"queries": own}}})
    assert cells(site.page("/results/errors", word="mine"), "word") == ["mine"]
    for url in ("/", "/results", "/results/runs", "/results/failures", "/results/failures.json"):
        assert "Upgrade datasette-evals" in site.get(url).text, url
    assert "Overview" not in links(site.page("/results"))


@pytest.mark.parametrize("threads", [0, 3])
def test_database_is_created_and_grows_while_it_is_served(db, tmp_path, threads):
    db.touch()
    site = Site(db, settings={"num_sql_threads": threads})
    assert site.get("/results/failures").status_code == 404
    assert "Overview" not in links(site.page("/"))

    imported(db, write_deepeval_run(tmp_path / "runs", 0, {"a": True, "b": False}))
    assert [row["case"] for row in site.rows("/results/failures")] == ["b"]
    assert "Overview" in links(site.page("/"))

    later = {"hyperparameters": {"seed": "7"}}
    imported(db, write_deepeval_run(tmp_path / "runs", 1, {"a": False, "b": False}, **later))
    assert [row["case"] for row in site.rows("/results/regressions")] == ["a"]
    assert cells(site.page("/results/flat_runs", param_seed="7"), "param_seed") == ["7"]


def test_immutable_database_is_served(shop_db):
    site = Site(immutables=[str(shop_db)])
    assert len(site.rows("/results/failures")) == 11
    assert "status" in site.facets("/results/results")


@pytest.mark.parametrize("url", ["/", "/results", "/results/scores", "/results/failures"])
def test_page_leads_to_the_overview(shop, url):
    assert shop.get(links(shop.page(url))["Overview"]).status_code == 200


def test_users_templates_win(shop_db, tmp_path):
    for name in ("index", "database", "table", "query"):
        (tmp_path / f"{name}.html").write_text(f"my {name}")
    site = Site(shop_db, template_dir=str(tmp_path))
    urls = ["/", "/results", "/results/runs", "/results/failures"]
    assert [site.page(url) for url in urls] == ["my index", "my database", "my table", "my query"]


@pytest.mark.parametrize(
    "url, target",
    [
        ("runs/", "runs"),
        ("runs?_filter_column=id&_filter_op=gt&_filter_value=1", "runs?id__gt=1"),
    ],
)
def test_redirect_keeps_the_base_url(shop_db, url, target):
    response = Site(shop_db, settings={"base_url": "/team/"}).get(f"/team/results/{url}")
    assert response.headers["location"] == f"/team/results/{target}"


@pytest.mark.parametrize("path", ["/", "/results", "/results/scores", "/results/by_tag"])
def test_every_link_works_under_a_base_url(shop_db, path):
    site = Site(shop_db, settings={"base_url": "/team/"})
    page = site.page(f"/team{path}")
    assets = re.findall(r'(?:src|stylesheet" href)="([^"]*)"', page)
    found = [url for url in [*assets, *links(page).values()] if url.startswith(("/", "http://l"))]
    for url in list(dict.fromkeys(found))[:25]:
        assert url.removeprefix("http://localhost").startswith("/team/")
        assert site.get(url.partition("#")[0]).status_code in (200, 302), url
