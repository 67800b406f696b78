"""Every kind of address against every kind of rule, signed in and not."""

import shutil

import pytest

from tests.support import column, query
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
    "instance": (ONLY_MEMBER, SOURCES),
    "database": ({"databases": {"results": ONLY_MEMBER}}, SOURCES),
    **{table: (table_metadata(**{table: ONLY_MEMBER}), [table]) for table in SOURCES},
    "summary": (table_metadata(run_groups=ONLY_MEMBER), []),
    "passages": (table_metadata(passages=ONLY_MEMBER), []),
}


@pytest.mark.parametrize("actor", ["member", "guest", None])
@pytest.mark.parametrize("rule", RULES)
def test_matrix(shop_db, rule, actor):
    metadata, denied_tables = RULES[rule]
    site = Site(shop_db, metadata=metadata)
    tables = {f"/results/{table}.json?_facet=id": table in denied_tables for table in SOURCES}
    expected = {
        url: 403 if denied and actor != "member" else 200
        for url, denied in (dict.fromkeys(MIXED, True) | tables).items()
    }
    assert {url: site.get(url, actor).status_code for url in expected} == expected


@pytest.fixture(scope="module")
def without_cases(shop_db):
    return Site(shop_db, metadata=table_metadata(cases=ONLY_MEMBER))


def test_everything_derived_is_denied(without_cases, shop_db):
    names = column(shop_db, "select name from sqlite_master where type in ('table', 'view')")
    status = {name: without_cases.get(f"/results/{name}.json").status_code for name in names}
    assert {name for name in names if status[name] != 403} == set(SOURCES) - {"cases"}


@pytest.mark.parametrize(
    "url",
    [
        "/results/results",
        "/results/results/1",
        "/results/scores",
        "/results/results.json?_labels=on",
        "/results/results.csv?_labels=on",
        "/results/results?_facet=case_id",
    ],
)
def test_allowed_table_does_not_show_a_denied_one(without_cases, url):
    assert "case-0" in without_cases.get(url, "member").text.replace("about case-0", "")
    page = without_cases.page(url).replace("about case-0", "")  # That is in results.output.
    assert "case-0" not in page and "Shared passage" not in page


def test_denied_tables_index_cannot_be_asked_through_another_table(without_cases):
    url = "/results/results.json?_fts_table=cases_fts&_fts_pk=case_id&_search=question"
    assert without_cases.get(url).status_code in (400, 403)


@pytest.mark.parametrize("format", ["", ".json", ".csv"])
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
    metadata["databases"]["results"]["queries"] = {"failures": "select count(*) as n from runs"}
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
