import json

import pytest

from tests.pages.reading import (
    EVALS,
    follow,
    latest_run,
    link,
    listed,
    read,
    run_page,
    site_from,
    text,
    texts,
)
from tests.support import CORE, MORE, deepeval_case, query

TABLE = """name,output,passed,tags,source_path,cost,latency_s,tone,tone_passed,language
d,x,true,fast,ui/one.py,0.4,1,0.9,true,en
c,x,false,slow,api/one.py,0.1,4,0.6,true,de
b,x,true,slow,api/two.py,0.3,3,0.7,true,de
a,x,false,fast,ui/one.py,0.2,2,0.8,false,en
"""
COUNTED = [
    (root / file["path"], file)
    for root in (CORE, MORE)
    for file in json.loads((root / "expected.json").read_text(encoding="utf-8"))["files"]
    if file["runs"] == 1 and "/features/" in file["path"]
]


@pytest.mark.parametrize(("path", "counts"), COUNTED, ids=[file["path"] for _, file in COUNTED])
def test_counts_of_each_sample(tmp_path, path, counts):
    site = site_from(tmp_path, path)
    page = read(site, latest_run(site))
    tabs = dict(tab.split() for tab in texts(page, "#cases .tabs a"))
    assert int(tabs["All"]) == counts["results"]
    for status in ("passed", "failed", "errored"):
        assert int(tabs.get(status.capitalize(), 0)) == (counts[status] or 0)


def test_failures_come_first_with_metric_and_reason(samples):
    page = run_page(samples, "20261124_173117.json")
    assert texts(page, "#cases .status") == ["failed"] * 4 + ["passed"] * 12
    assert listed(page)[:4] == [
        "cancel_order",
        "descale_kettle",
        "price_match",
        "refund_opened_item",
    ]
    assert len(page.select("#cases .chip.regressed")) == 3
    assert text(page, ".failed-score") == "Answer Relevancy 0.333, threshold 0.7"
    assert "advertise offers" in text(page, ".why p")


@pytest.mark.parametrize(
    ("parameters", "names"),
    [
        ({}, "acbd"),
        ({"status": "passed"}, "bd"),
        ({"metric": "tone"}, "a"),
        ({"tag": "slow"}, "cb"),
        ({"tag": "slow", "status": "failed"}, "c"),
        ({"directory": "ui"}, "ad"),
        ({"key": "language", "value": "de"}, "cb"),
        ({"key": "language"}, "acbd"),
        ({"sort": "cost"}, "dbac"),
        ({"sort": "latency"}, "cbad"),
        ({"sort": "score:tone"}, "cbad"),
        ({"group": "directory"}, "cbad"),
    ],
)
def test_filters_and_orders_agree_with_the_json_link(table_site, parameters, names):
    site = table_site(TABLE)
    page = read(site, latest_run(site), **parameters)
    assert "".join(listed(page)) == names
    rows = site.rows_behind(link(page.select_one("#cases"), "JSON"))
    assert sorted(row["case"] for row in rows) == sorted(names)


def test_a_filter_on_a_metric_shows_that_metrics_reason(runs_site):
    case = deepeval_case("a", False, metric="Facts", reason="Wrong.")
    case["metricsData"] += deepeval_case("a", False, metric="Tone", reason="Rude.")["metricsData"]
    site = runs_site([case])
    first, tone = (texts(read(site, latest_run(site), metric=m), ".why > *") for m in ("", "Tone"))
    assert first == ["Facts 0.1, threshold 0.5", "Wrong.", "Answer about a", "Also failed: Tone"]
    assert tone == ["Tone 0.1, threshold 0.5", "Rude.", "Answer about a", "Also failed: Facts"]


def test_directories_head_their_cases(table_site):
    site = table_site(TABLE)
    page = read(site, latest_run(site), group="directory")
    assert texts(page, ".group bdi") == ["api", "ui"]
    assert texts(page, ".group .note") == ["1 of 2 passed"] * 2


def test_worst_score_follows_the_direction(runs_site):
    scores = {"a": 0.1, "b": 0.9, "c": 0.3}
    site = runs_site([deepeval_case(n, score < 0.5, score=score) for n, score in scores.items()])
    assert listed(read(site, latest_run(site), sort="score:Quality")) == ["b", "c", "a"]


def test_repeats_fold_and_keep_a_failing_reason(table_site):
    rows = [f"a,{n},x,{n > 2},reason {n}" for n in range(1, 6)]
    rows += [f"b,{n},x,{n > 4},reason {n}" for n in range(1, 6)]
    site = table_site("\n".join(["name,repeat,output,passed,reason", *rows]))
    page = read(site, latest_run(site))
    assert listed(page) == ["b", "a"]
    assert texts(page, "#cases .status") == ["failed", "passed"]
    assert texts(page, ".repeats") == ["1 of 5", "3 of 5"]
    assert texts(page, ".why > p:first-of-type") == ["reason 1"] * 2


def test_matrix(samples):
    page = run_page(samples, "run-3.json")
    assert len(listed(page)) == 9
    assert [len(page.select(f".matrix td.{status}")) for status in ("passed", "failed")] == [32, 4]
    assert len(listed(follow(samples, page, "Show as a list"))) == 36
    assert len(listed(run_page(samples, "run-3.json", provider="acme-large", view="list"))) == 18


def test_matrix_shows_a_missing_cell(table_site):
    site = table_site("name,model,output,passed\na,one,x,true\na,two,x,false\nb,two,x,true\n")
    page = read(site, latest_run(site))
    assert texts(page, ".matrix td.note") == ["one not run"]


def test_errors_and_a_partial_run_are_announced(samples):
    page = run_page(samples, "20261202_083000.json")
    assert text(page, ".alert b") == "2 results errored."
    errors = follow(samples, page, "Show the errors")
    assert listed(errors) == ["gift_card_expiry", "price_match"]
    assert text(run_page(samples, "killed.eval"), ".alert b") == "This run is partial."
    assert not run_page(samples, "20261124_173117.json").select(".alert")


def test_mean_says_what_it_left_out_and_the_raw_score_is_shown(samples):
    page = run_page(samples, "20261202_112000.json")
    assert "1 score left out" in text(page, "#metrics")
    assert "NaN" in text(page, ".failed-score")


def test_what_the_tool_said_about_the_run_is_shown(samples):
    assert "config_hash" in texts(run_page(samples, "stdout-no-judge.json"), "aside details dt")


def test_pages_hold_each_case_once(runs_site):
    names = [f"case-{n:03}" for n in range(70)]
    site = runs_site(dict.fromkeys(names, True))
    first = read(site, latest_run(site))
    assert listed(first) + listed(follow(site, first, "Next")) == names


def test_an_old_key_resolves(runs_site, db):
    site = runs_site({"a": True})
    query(db, "insert into _run_keys select 'former', id from runs")
    assert listed(read(site, f"{EVALS}/run/former")) == ["a"]
