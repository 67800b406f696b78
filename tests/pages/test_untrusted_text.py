"""Whatever runs hold, it stays text, and no list grows without bound."""

import json
import re
import shutil

from tests.pages.reading import EVALS, crawl, site_from
from tests.support import ROOT, deepeval_case, query, write_deepeval_run
from tests.web.site import Site

MARKUP = """'"></title></svg><x-evil y="{{7*7}}">' x-evil=1 " x-evil=1 """
TEXT_COLUMNS = {
    "runs": "suite label tool model git_commit git_branch trigger source_file",
    "cases": "name input expected source_path directory",
    "results": "variant provider model error output prompt",
    "scores": "metric raw_value judge_model error reason",
    "spans": "type name model error input output",
    "turns": "role content",
    "passages": "content",
    "run_variants": "variant provider model",
    "run_metrics": "variant provider metric judge_model",
    "run_groups": "name",
}
JSON_COLUMNS = {
    "runs": "params prompts details",
    "cases": "metadata details",
    "results": "metadata details",
    "scores": "details",
    "spans": "details",
    "turns": "details",
}
OPENED = r"<(?!/|!|(?:meta|link|input|br)\b)[^>]*[^/>]>"
PAGES = (EVALS, f"{EVALS}/compare", f"{EVALS}/search?q=evil")


def put_markup_everywhere(database):
    for table, columns in TEXT_COLUMNS.items():
        for column in columns.split():
            query(database, f'update {table} set "{column}" = ? || "{column}"', MARKUP)
    for table, columns in JSON_COLUMNS.items():
        for column in columns.split():
            query(database, f"update {table} set {column} = json_object(?, ? || id)", *[MARKUP] * 2)
    call = json.dumps([dict.fromkeys(("name", "arguments", "output", "error"), MARKUP)])
    for table in ("results", "turns"):
        query(database, f"update {table} set tool_calls = ?", call)
    prefixed = "select json_group_array(iif(value = '', '', ? || value)) from json_each({})"
    for table, column in (("cases", "tags"), ("_run_facts", "variants")):
        query(database, f"update {table} set {column} = ({prefixed.format(column)})", MARKUP)


def test_markup_stays_text(samples_db, db):
    shutil.copy(samples_db, db)
    put_markup_everywhere(db)
    site = Site(db)
    spans = "select runs.key as run, cases.key as c, variant from spans"
    joins = "join results on results.id = result_id join runs on runs.id = run_id"
    traced = query(db, f"{spans} {joins} join cases on cases.id = case_id group by tool")
    start = [
        str(site.get(f"{EVALS}/result", run=r["run"], case=r["c"], variant=r["variant"]).url)
        for r in traced
    ]
    start.append(str(site.get(f"{EVALS}/search", q=MARKUP, tag=MARKUP).url))
    for url, response, page in crawl(site, *start, *PAGES, each=3):
        assert response.status_code == 200, url
        if page:
            assert not page.select("x-evil, [x-evil], img"), url
            opened, closed = (len(re.findall(tag, response.text)) for tag in (OPENED, "</"))
            assert opened == closed, url
            assert "x-evil" in page.get_text() or "/judges" in url, url  # Nothing is reviewed.
            assert all(a["href"][0] in "/#" for a in page.select("a[href]")), url


def test_no_page_outgrows_200_kb(tmp_path):
    heavy = "<\"é&語'> " * 300

    def case(number, passed, metrics=8):
        made = deepeval_case(
            f"{number} {heavy}",
            passed,
            input=f"{number} {heavy}",
            actualOutput=heavy.replace("é", "è" if passed else "é"),
            tags=[f"tag {number}"],
            metadata={f"key {number}": number},
        )
        score = made["metricsData"][0] | {"reason": f"evil {heavy}"}
        return made | {"metricsData": [score | {"name": f"Metric {n}"} for n in range(metrics)]}

    runs = tmp_path / "runs"
    for hour in range(60):
        cases = [case(0, hour % 2 == 0) | {"tokenCost": 0.5, "completionTime": 2}]
        write_deepeval_run(runs, hour, cases, heavy[:100])
        write_deepeval_run(runs, 100 + hour, {"a": True}, f"{'s' * (hour // 4 + 1)} {heavy[:99]}")
    for hour in (200, 201):
        cases = [case(n, (n % 4 == 0) == (hour == 201), 70 if n < 2 else 2) for n in range(120)]
        parameters = {f"prompt {n}": f"{hour} {heavy}" for n in range(100)}
        write_deepeval_run(runs, hour, cases, heavy[:100], hyperparameters=parameters)
    static = ROOT / "datasette_evals" / "web" / "static"
    assets = sum(path.stat().st_size for path in static.glob("pages*"))
    shown_whole = ("/result?",)  # This page shows all that is known of one result.
    visited = crawl(site_from(tmp_path, runs), *PAGES, follow_data=False, avoiding=shown_whole)
    sizes = {}
    for url, response, page in visited:
        # A verdict is on the whole answer, so the review page must not shorten that.
        under_review = page.select("#reviewing .column .text") if page else []
        sizes[url] = len(response.content) - sum(len(str(text).encode()) for text in under_review)
    assert len(sizes) > 15
    assert any("/review?" in url for url in sizes)
    assert {url: size for url, size in sizes.items() if size + assets > 200_000} == {}


def test_a_deep_trace_is_paged(runs_site):
    spans = [
        {"uuid": str(n), "parentUuid": str(n - 1), "name": f"step {n}", "input": "<é>" * 900}
        for n in range(1200)
    ]
    site = runs_site([deepeval_case("deep", trace={"baseSpans": spans})])
    (result,) = site.rows("/results/flat_results")
    last = site.get(f"{EVALS}/result", run=result["run"], case=result["case_key"], spans=20)
    assert "step 1199" in last.text
    assert len(last.content) < 150_000
