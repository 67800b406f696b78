"""What holds for every page: permissions, addresses, mistakes, and reading only."""

import shutil
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl

import pytest
from bs4 import BeautifulSoup

from datasette_evals.web.pages import (
    case,
    compare,
    judges,
    overview,
    register_routes,
    result,
    review,
    run,
    search,
)
from tests.pages.reading import EVALS, crawl, latest_run, read, text, texts
from tests.support import imported, query, run_datasette, value, write_deepeval_run
from tests.web.site import Site, table_metadata

ONLY_ANN = {"allow": {"id": "ann"}}
RULES = {
    "none": {},
    "instance": ONLY_ANN,
    "database": {"databases": {"results": ONLY_ANN}},
    **{table: table_metadata(**{table: ONLY_ANN}) for table in ("cases", "scores", "attachments")},
}


@pytest.fixture(scope="module")
def keys(pictures_db):
    tables = {"run": "runs", "case": "cases", "file": "attachments"}
    return {name: value(pictures_db, f"select min(key) from {tables[name]}") for name in tables}


@pytest.fixture(scope="module")
def routes(keys):
    paths = ["", "/run/{run}", "/compare", "/case?key={case}", "/result?run={run}&case={case}"]
    paths += ["/search?q=drawn", "/review?run={run}", "/judges", "/leaderboard"]
    paths += ["/compare/choices?head={run}"]
    paths += ["/dataset?run={run}&for=inspect", "/attachment/{file}"]
    assert len(paths) == len(register_routes())
    return [EVALS + path.format(**keys) for path in paths]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("actor", [None, "bob", "ann"])
def test_permissions(pictures_db, routes, rule, actor):
    site = Site(pictures_db, metadata=RULES[rule])
    is_allowed = rule == "none" or actor == "ann"
    assert {site.get(url, actor).status_code for url in routes} == {200 if is_allowed else 403}
    mistake = site.get(f"{EVALS}/compare?head=unknown", actor)
    assert mistake.status_code == (404 if is_allowed else 403)


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [
        ("/run/nope", 404, "No run has the key 'nope'"),
        ("/run/%00", 404, "No run has the key"),
        ("/run/{run}?status=green", 400, "status must be one of"),
        ("/run/{run}?sort=score:none", 400, "score:Quality"),
        ("/run/{run}?group=tag", 400, "group must be one of directory"),
        ("/run/{run}?key=unknown", 400, "No case or result has the key"),
        ("/run/{run}?page=0", 400, "whole number"),
        ("/run/{run}?page=²", 400, "whole number"),
        ("/run/{run}?page=99999999999999999999", 400, "whole number"),
        ("/run/{run}?page=2", 404, "no page 2"),
        ("?from=yesterday", 400, "a date such as"),
        ("?to=2026-02-30", 400, "a date such as"),
        ("?suite=nope", 404, "The suites are: suite"),
        ("/result", 400, "needs a run"),
        ("/result?run={run}", 400, "needs a case"),
        ("/result?run={run}&case={case}&repeat=2", 404, "no result with that"),
        ("/result?run={run}&case={case}&variant=other", 404, "no result with that"),
        ("/case", 400, "needs a key"),
        ("/case?key=nope", 404, "No run has a case"),
        ("/case?key={case}&suite=nope", 404, "in the suite 'nope'"),
        ("/compare?base=nope", 404, "{run}"),
        ("/compare?head={run}:nope", 404, "has no variant"),
        ("/compare?group=nope", 400, "regressed"),
        ("/search?q=a&page=5000", 400, "at most"),
        ("/search?q=a&run=nope", 404, "No run has the key"),
        ("/attachment/nope", 404, "No attachment"),
    ],
)
def test_mistakes_get_advice(pictures_db, keys, path, status, advice):
    response = Site(pictures_db).get(EVALS + path.format(**keys))
    assert response.status_code == status
    assert advice.format(**keys) in text(BeautifulSoup(response.text, "html.parser"), "main")


@pytest.mark.parametrize("given", ["1", "2026-01-01", "failing", "\0'{x}%", "score:"])
def test_no_value_of_any_parameter_breaks_a_page(pictures_db, routes, given):
    site = Site(pictures_db)
    pages = (overview, run, compare, case, result, search, review, judges)
    for url, page in zip(routes, pages, strict=False):
        path, _, needed = url.partition("?")
        for name in page.PAGE.parameters:
            response = site.get(path, **dict(parse_qsl(needed)) | {name: given})
            assert response.status_code in (200, 400, 404), (url, name)


def test_unknown_parameters_are_ignored(pictures_db, routes):
    site = Site(pictures_db)
    for url in routes:
        extra = f"{url}{'&' if '?' in url else '?'}path=x&self=y&utm_source=z"
        assert site.get(extra).content == site.get(url).content


def test_database_that_is_not_ours_or_not_there(db, routes):
    query(db, "create table runs (name)")
    site = Site(db)
    for response in map(site.get, routes):
        assert response.status_code == 404
        assert "evals-import" in response.text
    assert site.get("/other/-/evals").status_code == 404


def test_database_whose_runs_are_gone(pictures_db, keys, db):
    shutil.copy(pictures_db, db)
    assert run_datasette("evals", "prune", db, "--run", keys["run"], "--yes").exit_code == 0
    for path in ("", "/compare", "/search?q=drawn"):
        assert text(read(Site(db), EVALS + path), ".empty h2") == "No runs yet"


def test_newer_format(pictures_db, routes, db):
    shutil.copy(pictures_db, db)
    query(
        db, "insert into _sqlite_migrations (migration_set, name) values ('datasette-evals', 'x')"
    )
    for response in map(Site(db).get, routes):
        assert response.status_code == 409
        assert "Upgrade datasette-evals" in response.text


def test_no_dead_link_under_base_url_on_an_immutable_database(samples_db, tmp_path):
    path = shutil.copy(samples_db, tmp_path / "größe v1.2.db")
    site = Site(immutables=[str(path)], settings={"base_url": "/team/", "num_sql_threads": 0})
    start = "/team/gr~C3~B6~C3~9Fe+v1~2E2/-/evals"
    visited = []
    for url, response, page in crawl(site, start, f"{start}/search?q=refund"):
        assert (url[:6], response.status_code) == ("/team/", 200), url
        assert not page or all(form["action"].startswith(start) for form in page.select("form"))
        visited.append(url)
    for part in ("/run/", "/result?", "/case?", "/compare?", ".csv", ".json", ".css", ".js"):
        assert any(part in url for url in visited), part


def test_csv_links_work_where_streaming_is_off(pictures_db):
    site = Site(pictures_db, settings={"allow_csv_stream": False})
    url = read(site, latest_run(site)).select_one("#cases a[href*='.csv']")["href"]
    assert "draw" in site.page(url)


def test_site_title_breadcrumbs_and_no_script_but_ours(pictures_db, routes):
    site = Site(pictures_db, metadata={"title": "Team <evals>"})
    for url in routes[:-2]:  # The last two are downloads.
        page = read(site, url)
        assert text(page, "title").endswith("Team <evals>")
        assert [crumb["href"] for crumb in page.select(".crumbs a")] == ["/", "/results"]
        assert all("/datasette-evals/" in script["src"] for script in page.select("script"))


def test_template_dir_overrides_a_template(pictures_db, tmp_path):
    (tmp_path / "evals").mkdir()
    ours = '{% extends "evals/base.html" %}{% block content %}{{ run.suite }}!{% endblock %}'
    (tmp_path / "evals" / "run.html").write_text(ours, encoding="utf-8")
    site = Site(pictures_db, template_dir=str(tmp_path))
    assert text(read(site, latest_run(site)), "main") == "suite!"


def test_a_page_is_one_snapshot(tmp_path, db, monkeypatch):
    write_deepeval_run(tmp_path / "runs", 0, {"a": True})
    site = Site(imported(db, tmp_path / "runs"))
    list_suites = overview._Overview.suites

    def change_meanwhile(history):
        found = list_suites(history)
        with closing(sqlite3.connect(db)) as conn, conn:
            conn.execute("update run_variants set passed = 0, failed = 1")
        return found

    monkeypatch.setattr(overview._Overview, "suites", change_meanwhile)
    assert texts(read(site, EVALS), "#runs b") == ["100.0%"]
    assert texts(read(site, EVALS), "#runs b") == ["0.0%"]
