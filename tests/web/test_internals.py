"""One test for each thing that web/internals.py assumes. It fails when upstream moves."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import datasette_vega
import pytest
from datasette import Request, hookimpl
from datasette.app import Datasette
from datasette.facets import Facet
from datasette.plugins import pm

from datasette_evals.web import internals, picking_rows
from datasette_evals.web.compat import (
    FACETS_GET_THE_CURSOR,
    IS_1,
    rows_in_csv,
    with_csv_error_as_last_part,
)
from tests.support import query
from tests.web.site import Site, export_url


@pytest.mark.parametrize("theirs", internals.VEGA_EDITS)
def test_vegas_script_has_each_edited_part_once(theirs):
    script = Path(datasette_vega.__file__).with_name("static") / internals.vega_script()
    assert script.read_text(encoding="utf-8").count(theirs) == 1


def test_vegas_script_is_known_by_its_address(shop, other_db):
    assert internals.is_vegas(datasette_vega.extra_js_urls())
    address = f"datasette_vega/{internals.vega_script()}"
    assert address in Site(other_db).page("/other/results")
    assert address not in shop.page("/results/results")


def test_one_of_datasettes_filters_is_known_as_its_search(other_db):
    asked = {"database": "other", "table": "results", "request": Request.fake("/")}
    answers = pm.hook.filters_from_request(datasette=Site(other_db).datasette, **asked)
    assert sum(map(internals.is_datasettes_search, answers)) == 1


def test_datasette_doubles_base_url_unless_the_request_is_changed_after_routing(shop_db, other_db):
    site = Site(shop_db, other_db, settings={"base_url": "/results/"})
    ours = export_url(site.page("/results/results/runs"), "json")
    assert ours.startswith("/results/results/runs.json")
    left_alone = export_url(site.page("/results/other/results"), "json")
    assert left_alone.startswith("/results/other/" if IS_1 else "/results/results/other/")


class DenyingTurns:
    __name__ = "denying"

    @hookimpl
    def permission_allowed(self, action, resource):
        return False if action == "view-table" and resource[1] == "turns" else None


class SupplyingARule:
    __name__ = "supplying"

    @hookimpl
    def get_metadata(self):
        return {"databases": {"results": {"tables": {"turns": {"allow": False}}}}}


@pytest.mark.skipif(IS_1, reason="1.0 judges all tables in one query")
@pytest.mark.parametrize(
    ("metadata", "plugin"),
    [
        ({"databases": {"results": {"tables": {"turns": {"allow": False}}}}}, None),
        ({"tables": {"turns": {"allow": False}}}, None),
        ({}, DenyingTurns()),
        ({}, SupplyingARule()),
    ],
)
def test_every_way_to_deny_one_table_is_noticed(shop_db, metadata, plugin):
    assert not internals.may_judge_tables_apart(Site(shop_db).datasette, "results")
    if plugin:
        pm.register(plugin, name="denying")
    try:
        assert Site(shop_db, metadata=metadata).get("/results/-/evals").status_code == 403
    finally:
        if plugin:
            pm.unregister(name="denying")


def test_a_facets_sql_ends_with_the_filters_and_then_any_cursor(other_db):
    given = []

    class Listener(Facet):
        type = "listener"

        async def facet_results(self):
            given.append(self.sql)
            return [], []

    class Plugin:
        __name__ = "listener"

        @hookimpl
        def register_facet_classes(self):
            return [Listener]

    site = Site(other_db)
    pm.register(Plugin(), name="listener")
    try:
        site.page("/other/results", status="passed", _next="1", _nosuggest="1")
    finally:
        pm.unregister(name="listener")
    where = internals.where_of_facet(given[0], "results", FACETS_GET_THE_CURSOR)
    assert where == 'where "status" = :p0'
    assert ("id > :p1" in given[0]) == FACETS_GET_THE_CURSOR


def test_the_sql_of_a_views_page_ends_with_its_limit(shop):
    sql = shop.get("/results/flat_runs.json", _size=0, _extra="query").json()["query"]["sql"]
    assert internals.without_limit(sql).endswith("from flat_runs order by started_at desc")


@pytest.mark.parametrize("table", ["flat_scores", "scores"])
def test_the_query_of_a_page_is_the_one_that_may_be_truncated(shop_db, monkeypatch, table):
    picked = []

    async def listening(state, sql, values):
        picked.append(sql)
        return await picked_ids(state, sql, values)

    picked_ids = picking_rows.picked_ids
    monkeypatch.setattr(picking_rows, "picked_ids", listening)
    Site(shop_db).page(f"/results/{table}", _sort_desc="value", passed="1", _size="5")
    (sql,) = picked
    assert sql.startswith(f"select id from {table} where ") and sql.endswith(" limit 6")


def test_a_csv_comes_in_whole_rows_and_its_error_as_a_part_with_no_end(other_db):
    query(other_db, "update results set output = hex(zeroblob(200000))")
    datasette, parts = Site(other_db, settings={"max_csv_mb": 1}).datasette, []
    scope = Request.fake("/other/results.csv?_stream=on&_size=2").scope | {"headers": []}

    async def send(message):
        if message.get("more_body"):
            parts.append(message["body"].decode())

    asyncio.run(with_csv_error_as_last_part(datasette.app())(scope, None, send))
    *rows, error = parts
    assert [part.count("\n") for part in parts] == ([3, 0] if IS_1 else [1, 1, 1, 0])
    assert rows_in_csv([part.encode() for part in rows]) == 3
    assert internals.is_csv_error(error) and not any(map(internals.is_csv_error, rows))


def test_every_read_can_be_sent_to_another_connection(other_db):
    datasette = Site(immutables=[str(other_db)]).datasette
    served = datasette.get_database("other")
    assert asyncio.run(served.table_counts()) == {"results": 3}
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as instead:
        instead.execute("create table elsewhere as select 'here' as place")
        internals.prepare_as_its_own(datasette, "other", instead)
        assert not internals.has_redirected_reads(served)
        internals.redirect_reads(served, lambda read, conn: read(instead))
        assert internals.has_redirected_reads(served)
        assert asyncio.run(served.table_counts()) == {"elsewhere": 1}
        assert asyncio.run(served.execute("select * from elsewhere")).first()["place"] == "here"


@pytest.mark.skipif(not IS_1, reason="Datasette 0.65 has a hook for this")
def test_a_tables_settings_can_be_added_after_the_start(other_db):
    site = Site(other_db, metadata={"plugins": {"some": {"setting": 1}}})
    site.page("/other/results")
    internals.configure_table(site.datasette, "other", "results", {"sort_desc": "id"})
    assert [row["id"] for row in site.rows("/other/results")] == [3, 2, 1]
    assert site.datasette.plugin_config("some", database="other") == {"setting": 1}


def test_reads_and_writes_open_their_connections_through_one_method(other_db):
    def connect():
        conn = sqlite3.connect(":memory:", check_same_thread=False)
        conn.execute("create table elsewhere as select 'here' as place")
        return conn

    def place(conn):
        return conn.execute("select place from elsewhere").fetchone()[0]

    datasette = Datasette([str(other_db)])  # Not started, so that it has no connection yet.
    served = datasette.get_database("other")
    internals.connect_with(served, connect)
    assert asyncio.run(served.execute_fn(place)) == "here"
    assert asyncio.run(served.execute_write_fn(place)) == "here"
