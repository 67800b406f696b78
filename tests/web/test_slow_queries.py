"""A canned query of ours that passes the time limit gets a second try. No other SQL does."""

import shutil
import sqlite3

import pytest

from datasette_evals.analysis.comparison import Comparison
from datasette_evals.queries.watching import current_watch
from tests.web.site import SQL_PATH, Site, cells, table_metadata


@pytest.fixture
def tries(monkeypatch):
    """Makes `regressions` too slow for the usual limit, and lists whether each try had more."""
    tries, cases = [], Comparison.cases

    def slow(*arguments):
        tries.append(current_watch().wants_every_row)
        if not tries[-1]:
            raise sqlite3.OperationalError("interrupted")
        return cases(*arguments)

    monkeypatch.setattr(Comparison, "cases", slow)
    return tries


@pytest.fixture
def own_db(shop_db, db):
    return shutil.copy(shop_db, db)


def test_the_page_and_its_json_are_answered(own_db, tries):
    site = Site(own_db)
    (shown,) = cells(site.page("/results/regressions"), "case")
    assert "case-5" in shown
    assert [row["case"] for row in site.rows("/results/regressions")] == ["case-5"]
    assert tries == [False, True, True]  # The second try compares both suites.


def test_a_visitors_own_sql_keeps_the_limit(own_db, tries):
    sql = "select * from json_each(evals_changes('', '', 'regressed'))"
    assert Site(own_db).get(f"{SQL_PATH}.json", sql=sql).status_code == 400
    assert tries == [False]


def test_a_denied_visitor_causes_no_work(own_db, tries):
    site = Site(own_db, metadata=table_metadata(results={"allow": False}))
    assert site.get("/results/regressions").status_code == 403
    assert not tries


def test_a_query_that_is_too_slow_for_the_second_try_is_refused(own_db, monkeypatch):
    def interrupted(*arguments):
        raise sqlite3.OperationalError("interrupted")

    monkeypatch.setattr(Comparison, "cases", interrupted)
    assert Site(own_db).get("/results/regressions").status_code == 400
