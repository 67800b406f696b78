"""The canned queries' answers, against sums made here from the sample files."""

import json
import sqlite3
from statistics import fmean

import pytest

from datasette_evals.analysis import snapshot
from datasette_evals.queries import canned_queries
from tests.reviews.support import ABOUT_REVIEWS
from tests.support import (
    CORE,
    ask,
    deepeval_case,
    imported,
    key_of,
    names,
    value,
    write_deepeval_run,
)

FILES = sorted((CORE / "deepeval" / "history").glob("*.json"))
RUNS = [json.loads(path.read_text(encoding="utf-8"))["testCases"] for path in FILES]
PASSED = [12, 13, 11, 14, 15, 12]
TOTALS = [16, 16, 16, 17, 16, 16]
PUBLIC_NAMES = """
    recent_runs runs_below_threshold pass_rate_trend daily_trend metric_trend cost_trend
    regressions fixes changes score_changes failures errors repeated_failures flaky_cases
    failure_themes leaderboard case_health
    case_history search by_provider by_variant by_directory by_tag by_param expensive_cases
    cost_by_provider latency_percentiles token_usage
"""


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("bot") / "results.db", *FILES)


def cells(rows, name):
    return [row[name] for row in rows]


def test_the_queries_are_the_public_ones():
    assert set(canned_queries()) == {*PUBLIC_NAMES.split(), *ABOUT_REVIEWS}


@pytest.mark.parametrize("name", PUBLIC_NAMES.split())
def test_each_answers_with_blank_parameters_and_on_an_empty_database(core_db, db, tmp_path, name):
    assert ask(core_db, name)
    assert ask(imported(db, tmp_path), name) == []


def test_runs_and_trends(bot):
    rates = [passed / total for passed, total in zip(PASSED, TOTALS, strict=True)]
    assert cells(ask(bot, "recent_runs"), "passed") == PASSED[::-1]
    for name in ("pass_rate_trend", "daily_trend"):
        assert cells(ask(bot, name), "pass_rate") == pytest.approx(rates, abs=1e-4)
    costs = [sum(case["tokenCost"] for case in run) for run in RUNS]
    assert cells(ask(bot, "cost_trend"), "cost_usd") == pytest.approx(costs, abs=1e-8)


@pytest.mark.parametrize(
    ("threshold", "passed"), [("", [12, 11, 12]), ("0.75", [11]), ("75%", [11]), ("75", [11])]
)
def test_runs_below_threshold(bot, threshold, passed):
    assert cells(ask(bot, "runs_below_threshold", threshold=threshold), "passed") == passed


def test_metric_trend(bot):
    means = [
        fmean(
            m["score"] for case in run for m in case["metricsData"] if m["name"] == "Faithfulness"
        )
        for run in RUNS
    ]
    assert cells(ask(bot, "metric_trend", metric="Faithfulness"), "mean") == pytest.approx(
        means, abs=1e-6
    )


def test_a_mean_says_how_many_scores_it_left_out(db):
    rows = ask(imported(db, CORE / "deepeval" / "features" / "nan-score"), "metric_trend")
    assert sum(cells(rows, "left_out")) == 1


def test_failures_have_their_reasons(bot):
    for path, run in zip(FILES, RUNS, strict=True):
        expected = {
            case["name"]: next(m["reason"] for m in case["metricsData"] if not m["success"])
            for case in run
            if not case["success"]
        }
        rows = ask(bot, "failures", run=key_of(bot, path))
        assert {row["case"]: row["reason"] for row in rows} == expected


def test_errors(db):
    imported(db, CORE / "deepeval" / "features" / "errored-metric")
    assert names(ask(db, "errors")) == ["gift_card_expiry", "price_match"]


def test_repeated_flaky_and_single_cases(bot):
    failed = [case["name"] for run in RUNS for case in run if not case["success"]]
    repeated = {name: failed.count(name) for name in failed if failed.count(name) > 1}
    assert {row["case"]: row["failed_runs"] for row in ask(bot, "repeated_failures")} == repeated
    assert [(row["case"], row["flips"]) for row in ask(bot, "flaky_cases")] == [
        ("descale_kettle", 5)
    ]
    history = ask(bot, "case_history", case="descale_kettle")
    assert cells(history, "status") == ["failed", "passed"] * 3
    assert ask(bot, "case_history", case=history[0]["case_key"]) == history


def test_repeated_failures_count_only_the_runs_that_hold_the_case(db, add):
    for commit in ("a" * 7, "b" * 7, "c" * 7):
        add({"first": False}, commit=commit)
        add({"second": commit == "c" * 7}, commit=commit)
    found = [(r["case"], r["failed_runs"], r["of_runs"]) for r in ask(db, "repeated_failures")]
    assert found == [("first", 3, 3), ("second", 2, 3)]


def test_changes_lists_one_group_or_all_that_changed(db, add):
    add({"broke": True, "mended": False, "bad": False, "good": True, "gone": False})
    add({"broke": False, "mended": True, "bad": False, "good": True, "new": True})
    assert [(r["case"], r["group"], r["was"], r["status"]) for r in ask(db, "changes")] == [
        ("broke", "regressed", "passed", "failed"),
        ("mended", "fixed", "failed", "passed"),
        ("new", "added", None, "passed"),
        ("gone", "removed", "failed", None),
    ]
    assert names(ask(db, "changes", group="still_failing")) == ["bad"]


def test_a_history_follows_a_renamed_case_as_a_comparison_pairs_it(db, add):
    def asking(**inputs):
        return [deepeval_case(name, input=text) for name, text in inputs.items()]

    add(asking(old="Why?", one="How?", two="How?"))
    add(asking(new="Why?", three="How?"))
    add(asking(elsewhere="Why?"), suite="other")
    for name in ("old", "new"):
        assert cells(ask(db, "case_history", case=name), "case") == ["new", "old"]
    (gone,) = names(ask(db, "changes", group="removed", suite="suite"))
    kept = "one" if gone == "two" else "two"
    assert cells(ask(db, "case_history", case="three"), "case") == ["three", kept]


def test_by_tag_and_by_param(bot):
    for row in ask(bot, "by_tag"):
        tagged = [case["success"] for case in RUNS[-1] if row["tag"] in case["tags"]]
        assert (row["total"], row["passed"]) == (len(tagged), sum(tagged))
    by_model = {
        row["value"]: (row["runs"], row["passed"]) for row in ask(bot, "by_param", param="model")
    }
    assert by_model == {"gpt-4o": (2, 25), "gpt-4.1-mini": (4, 52)}


def test_by_param_has_one_row_a_number_and_labels_that_show_the_difference(db, tmp_path):
    opening = "You are a helpful support agent for a shop. " * 3
    for hour, typed in enumerate(["10", "0.0", 0, "9.50", 9.5, "1e-05"]):
        settings = {"budget": typed, "prompt": opening + ("Be brief.", "Be kind.")[hour % 2]}
        write_deepeval_run(tmp_path / "runs", hour, {"a": True}, hyperparameters=settings)
    imported(db, tmp_path / "runs")
    budgets = [(float(row["value"]), row["runs"]) for row in ask(db, "by_param", param="budget")]
    assert budgets == [(0, 2), (1e-05, 1), (9.5, 2), (10, 1)]
    brief, kind = cells(ask(db, "by_param", param="prompt"), "setting")
    assert "brief" in brief and "kind" in kind and len(brief) < 70


def test_by_provider_variant_and_directory(db):
    imported(db, CORE / "judge-llm" / "compare")
    assert {row["provider"]: (row["passed"], row["total"]) for row in ask(db, "by_provider")} == {
        "gemini": (9, 12),
        "inhouse": (2, 6),
    }
    assert cells(ask(db, "by_variant"), "passed") == [2, 3, 6]
    assert sorted(cells(ask(db, "by_directory"), "total")) == [6, 12]


def test_cost_and_tokens(bot):
    def spent(field, runs):
        return sum(case[field] for run in runs for case in run)

    costs = {row["model"]: row["cost_usd"] for row in ask(bot, "cost_by_provider")}
    assert costs["gpt-4o"] == pytest.approx(spent("tokenCost", RUNS[:2]))
    tokens = {row["model"]: row["input_tokens"] for row in ask(bot, "token_usage")}
    assert tokens["gpt-4.1-mini"] == spent("inputTokenCount", RUNS[2:])
    dearest = max(RUNS[-1], key=lambda case: case["tokenCost"] + case["evaluationCost"])
    assert ask(bot, "expensive_cases")[0]["case"] == dearest["name"]
    assert ask(bot, "expensive_cases", min_cost="1") == []


def test_latency_percentiles_are_by_nearest_rank(db, tmp_path):
    cases = [deepeval_case(f"c{n}", completionTime=n) for n in range(200, 0, -1)]
    (row,) = ask(imported(db, write_deepeval_run(tmp_path, 0, cases)), "latency_percentiles")
    assert [row[f"{name}_s"] for name in ("p50", "p90", "p95", "p99", "max")] == [
        100,
        180,
        190,
        198,
        200,
    ]
    assert value(db, "select latency_s from runs") == 100.5


@pytest.mark.parametrize("name", ["regressions", "score_changes", "flaky_cases", "failures"])
def test_a_time_limit_inside_a_function_is_reported_as_one(bot, name, monkeypatch):
    def interrupted(*arguments):
        raise sqlite3.OperationalError("interrupted")

    monkeypatch.setattr(snapshot, "_latest", interrupted)
    with pytest.raises(sqlite3.OperationalError, match=r"^interrupted$"):
        ask(bot, name)
