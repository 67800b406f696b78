import pytest

from tests.readers.support import load, picked, result_named, scores_of
from tests.support import CORE, column, imported, query, value

SAMPLES = CORE / "deepeval"


def only_file(feature):
    (path,) = (SAMPLES / "features" / feature).iterdir()
    return path


def test_text_and_metrics_are_stored_as_written(db):
    path = only_file("non-ascii")
    imported(db, path)
    for case in load(path)["testCases"]:
        result = result_named(db, case["name"])
        assert picked(result, "input", "output") == (case["input"], case["actualOutput"])
        for metric in case["metricsData"]:
            score = scores_of(db, case["name"])[metric["name"]]
            assert picked(score, "value", "threshold", "passed", "reason") == picked(
                metric, "score", "threshold", "success", "reason"
            )


def test_the_judges_cost_is_not_the_applications(db):
    path = only_file("non-ascii")
    (run,) = query(imported(db, path), "select * from runs")
    assert run["judge_cost_usd"] == pytest.approx(load(path)["evaluationCost"])
    assert run["cost_usd"] is None


def test_conversations_keep_their_turns(db):
    path = only_file("multi-turn")
    turns = [turn for case in load(path)["conversationalTestCases"] for turn in case["turns"]]
    assert query(imported(db, path), "select role, content from turns order by id") == [
        {"role": turn["role"], "content": turn["content"]} for turn in turns
    ]


def test_spans_keep_their_parents_and_their_metrics(db):
    path = only_file("traces")
    steps = {
        step["uuid"]: step
        for case in load(path)["testCases"]
        for key, listed in case["trace"].items()
        if key.endswith("Spans")
        for step in listed
    }
    links = (
        "select up.name || '>' || spans.name from spans join spans as up on up.id = spans.parent_id"
    )
    assert sorted(column(imported(db, path), links)) == sorted(
        f"{steps[step['parentUuid']]['name']}>{step['name']}"
        for step in steps.values()
        if "parentUuid" in step
    )
    span_metrics = sum(len(step.get("metricsData", ())) for step in steps.values())
    assert value(db, "select count(span_id) from scores") == span_metrics > 0
