"""Every kind of address against every kind of rule, signed in and not."""

import re
import shutil

import pytest

from datasette_evals.web.compat import DELIMITERS, IS_1
from tests.support import MORE, column, imported, query
from tests.web.site import SQL_PATH, Site, links, table_metadata

SOURCES = ["runs", "cases", "results", "scores", "spans", "turns"]
ONLY_MEMBER = {"allow": {"id": "member"}}
MIXED = [
    "/results/failures",
    "/results/regressions.json",
    "/results/recent_runs.csv",
    "/results/flat_scores.json?_facet=metric",
    "/results/flat_results?meta_level=1",
    "/results/flat_runs.csv",
    "/results/run_metrics",
    "/results/scores_fts.json",
    "/results/-/evals",
    f"{SQL_PATH}.json?sql=select+*+from+scores",
]
RULES = {
    "instance": ONLY_MEMBER,
    "database": {"databases": {"results": ONLY_MEMBER}},
    **{
        table: table_metadata(**{table: ONLY_MEMBER})
        for table in [*SOURCES, "run_groups", "passages", "flat_results"]
    },
}


@pytest.mark.parametrize("actor", ["member", "guest", None])
@pytest.mark.parametrize("rule", RULES)
def test_matrix(shop_db, rule, actor):
    site = Site(shop_db, metadata=RULES[rule])
    urls = [*MIXED, *(f"/results/{table}.json?_facet=id" for table in SOURCES)]
    expected = dict.fromkeys(urls, 200 if actor == "member" else 403)
    assert {url: site.get(url, actor).status_code for url in urls} == expected


@pytest.fixture(scope="module")
def without_cases(shop_db):
    return Site(shop_db, metadata=table_metadata(cases=ONLY_MEMBER))


def readable(site, database):
    names = column(database, "select name from sqlite_master where type in ('table', 'view')")
    return {name for name in names if site.get(f"/results/{name}.json").status_code != 403}


def test_denying_the_turns_denies_every_copy_of_a_message(db):
    imported(db, MORE / "inspect")
    for table, copy in [("cases", "input"), ("results", "output"), ("runs", "params")]:
        assert query(db, f"select 1 from turns join {table} on instr({table}.{copy}, content) > 0")
    assert readable(Site(db, metadata=table_metadata(turns=ONLY_MEMBER)), db) == set()


def test_only_the_runs_can_be_let_out_by_a_rule_of_their_own(shop_db):
    everyone = {"allow": True}
    site = Site(shop_db, metadata=table_metadata(turns=ONLY_MEMBER, runs=everyone, cases=everyone))
    assert readable(site, shop_db) == {"runs"}
    assert "case-0" not in site.page("/results/runs") + site.page("/results/runs/1")
    url = "/results/runs.json?_fts_table=cases_fts&_fts_pk=id&_search=question"
    assert site.get(url).status_code in (400, 403)


def test_users_views_and_indexes_of_our_tables_are_denied_unless_they_have_a_rule(shop_db, db):
    shutil.copy(shop_db, db)
    for sql in [
        "create view answers as select output from Results",
        "create view through as select * from [answers]",
        "create view meant as select count(*) from answers",
        "create virtual table mine using fts5(input, content='cases', content_rowid='id')",
        "create table notes (id integer primary key, case_id integer references cases(id))",
        "insert into notes values (1, 1)",
    ]:
        query(db, sql)
    site = Site(db, metadata=table_metadata(turns=ONLY_MEMBER, meant={"allow": True}))
    assert readable(site, db) == {"meant", "notes"}
    for url in ["notes", "notes.json?_labels=on", "notes.csv?_labels=on", "notes?_facet=case_id"]:
        assert "case-0" in site.get(f"/results/{url}", "member").text
        assert "case-0" not in site.page(f"/results/{url}")


@pytest.mark.skipif(not IS_1, reason="Datasette 0.65 has none of these")
def test_related_rows_and_suggestions_show_nothing_of_a_denied_table(shop_db, db):
    shutil.copy(shop_db, db)
    for sql in [
        "create table topics (id integer primary key, name text)",
        "create table notes (id integer primary key, case_id integer references cases(id))",
        "create table pins (topic_id integer references topics(id),"
        " case_id integer references cases(id), primary key (topic_id, case_id))",
        "insert into topics values (1, 'Refunds')",
        "insert into notes values (1, 1)",
        "insert into pins values (1, 1)",
    ]:
        query(db, sql)
    site = Site(db, metadata=table_metadata(turns=ONLY_MEMBER, runs={"allow": True}))
    for url in [
        "runs",
        "runs/1",
        "runs?_col=ref:results.run_id",
        "runs/-/fragment",
        "topics",
        "topics/1",
        "topics?_facet_m2m=pins",
        "topics?_m2m.pins=1",
        "notes/1",
        "notes?case_id=1",
        "notes.tsv?_labels=on",
        "cases/-/autocomplete?q=case",
        "cases/-/column-values?column=name",
    ]:
        assert re.search(r"case-\d", site.get(f"/results/{url}", "member").text), url
        assert not re.search(r"case-\d", site.get(f"/results/{url}").text), url
    for url in ["cases/-/count", "runs/-/count?_ref.results.run_id=1"]:
        assert site.get(f"/results/{url}", "member", "POST").json()["count"], url
        assert "count" not in site.get(f"/results/{url}", method="POST").json(), url
    # A column's statistics are worked out with free SQL.
    assert "column-stats.js" in site.get("/results/runs", "member").text
    assert "column-stats.js" not in site.page("/results/runs")


def test_header_and_lists_of_values_tell_nothing_to_someone_denied(shop_db):
    metadata = table_metadata(cases=ONLY_MEMBER)
    metadata["databases"]["results"]["queries"] = {"echo": "select :suite"}
    site = Site(shop_db, metadata=metadata)
    assert 'value="help"' in site.get("/results/echo", "member").text
    assert 'value="help"' not in site.page("/results/echo")
    private = Site(shop_db, metadata={"title": "Secret plans", **ONLY_MEMBER})
    for url in ("/", "/results", "/results/none"):
        assert "Secret plans" not in private.get(url).text


@pytest.mark.parametrize("format", ["", ".json", *(f".{format}" for format in DELIMITERS)])
def test_bad_parameter_names_no_suite_to_someone_denied(without_cases, format):
    response = without_cases.get(f"/results/failures{format}", suite="none")
    assert response.status_code == 403
    assert "The suites are" not in response.text
    for method in ("OPTIONS", "POST", "PUT"):
        response = without_cases.get(f"/results/failures{format}", method=method, suite="none")
        assert "The suites are" not in response.text


@pytest.mark.parametrize("url", ["/", "/results"])
def test_no_link_leads_where_the_visitor_is_denied(without_cases, url):
    assert not {"Overview", "Failures", "flat_results"} & links(without_cases.page(url)).keys()
    assert "Overview" in links(without_cases.get(url, "member").text)


def test_download_is_denied(shop_db):
    site = Site(immutables=[str(shop_db)], metadata=table_metadata(cases=ONLY_MEMBER))
    assert [site.get("/results.db", who).status_code for who in (None, "member")] == [403, 200]


def test_users_own_query_and_other_databases_follow_their_own_rules(shop_db, other_db):
    metadata = table_metadata(cases=ONLY_MEMBER)
    metadata["databases"]["results"]["queries"] = {"failures": "select 3 as n"}
    site = Site(shop_db, other_db, metadata=metadata)
    assert site.rows("/results/failures") == [{"n": 3}]
    assert site.rows(SQL_PATH.replace("results", "other"), sql="select 1 as n") == [{"n": 1}]


def test_queries_and_facets_work_where_free_sql_is_off(shop_db):
    site = Site(shop_db, metadata={"allow_sql": False})
    assert site.get(SQL_PATH, sql="select 1").status_code == 403
    assert len(site.rows("/results/failures")) == 11
    assert "value" in site.facets("/results/flat_scores", _search="refund")


def test_users_query_on_a_flat_view_is_denied_unless_it_has_its_own_rule(shop_db):
    reasons = "select reason from FLAT_SCORES"
    metadata = table_metadata(scores=ONLY_MEMBER)
    metadata["databases"]["results"]["queries"] = {
        "bare": reasons,
        "found": {"sql": "select evals_search('refund', '', '')"},
        "meant": {"sql": reasons, "allow": True},
    }
    site = Site(shop_db, metadata=metadata)

    def statuses(actor):
        return [
            site.get(f"/results/{n}.csv", actor).status_code for n in ("bare", "found", "meant")
        ]

    assert (statuses(None), statuses("member")) == ([403, 403, 200], [200, 200, 200])


def test_sql_across_databases_is_denied(shop_db):
    site = Site(shop_db, crossdb=True, metadata=table_metadata(scores=ONLY_MEMBER))
    url = f"{SQL_PATH.replace('results', '_memory')}.json?sql=select+reason+from+results.scores"
    assert [site.get(url, actor).status_code for actor in (None, "member")] == [403, 200]


def test_denied_tables_index_cannot_be_asked_through_a_users_table(shop_db, db):
    query(shutil.copy(shop_db, db), "create table notes as select 3 as id")
    site = Site(db, metadata=table_metadata(scores=ONLY_MEMBER))
    assert site.get("/results/notes.json").status_code == 200
    url = "/results/notes.json?_fts_table=scores_fts&_fts_pk=id&_search=refund"
    assert site.get(url).status_code in (400, 403)
