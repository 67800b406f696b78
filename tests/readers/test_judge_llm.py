import json

import pytest

from tests.readers.support import SECRET, load, picked, result_named, save, scores_of
from tests.support import CORE, column, imported, query, value

SAMPLES = CORE / "judge-llm"
COMPARE = SAMPLES / "compare/report-2026-11-25.json"
FIRST = SAMPLES / "history/report-2026-11-04.json"
STORE = SAMPLES / "store/results.db"


def test_a_conversation(db):
    result = result_named(imported(db, FIRST), "flight_changes/change_date")
    reply = "Booking QX7K2M now departs Friday; the fee is €35."
    assert result["input"] == "I need to move my flight.\n\nIt is QX7K2M, move it to Friday."
    assert picked(result, "output", "expected") == (reply, reply)
    assert picked(result, "variant", "provider", "model") == (
        "travel-v1",
        "gemini",
        "gemini-2.5-flash",
    )
    assert picked(result, "input_tokens", "output_tokens", "total_tokens") == (634, 21, 655)
    assert picked(result, "cost_usd", "latency_s") == pytest.approx((5.385e-05, 0.41149783))
    assert result["source_path"] == "flights/changes/rebook.json"
    assert json.loads(result["tool_calls"]) == [
        {"name": "change_booking", "arguments": {"ref": "QX7K2M"}}
    ]
    roles = column(db, "select role from turns where result_id = ? order by position", result["id"])
    assert roles == ["user", "assistant", "user", "assistant"]


def test_reasons_and_thresholds(db):
    scores = scores_of(imported(db, FIRST), "flight_changes/change_date")
    assert picked(scores["LLMJudgeEvaluator"], "threshold", "judge_model", "reason") == (
        0.5,
        "gemini-2.5-pro",
        "Turn 1: The reply is accurate and complete.\nTurn 2: The reply is accurate and complete.",
    )
    assert picked(scores["LatencyEvaluator"], "value", "threshold", "reason") == (
        1.0,
        None,
        "Took 0.41 s; the limit is 30 s.",
    )


def test_every_score_has_a_reason_or_an_error(db):
    imported(db, COMPARE, SAMPLES / "history")
    assert column(db, "select metric from scores where coalesce(reason, error) is null") == []
    assert "Expected tools: search_flights. Called: none." in column(
        db, "select reason from scores"
    )


def test_a_report_and_its_database_rows_are_one_run_with_the_same_results(tmp_path, db):
    rows = """
    select runs.key, name, cases.key as case_key, input, expected, variant, results.model, repeat,
      status, output, total_tokens, metric, value, reason
    from runs join results on run_id = runs.id join cases on cases.id = case_id
    join scores on result_id = results.id
    where started_at between '2026-11-11' and '2026-11-26'
    order by runs.key, name, variant, repeat, metric
    """
    reports = imported(tmp_path / "reports.db", COMPARE, SAMPLES / "history")
    assert query(imported(db, STORE), rows) == query(reports, rows) != []


@pytest.mark.parametrize("order", [1, -1])
def test_the_report_is_the_fuller_form(order, db):
    for path in [STORE, COMPARE][::order]:
        imported(db, path)
    assert "inventory service did not answer within 30s" in column(db, "select error from results")


def test_counts_that_the_database_lost_are_null(db):
    imported(db, STORE)
    assert set(column(db, "select input_tokens from results where provider = 'gemini'")) == {None}


def variant_totals(database):
    rows = query(database, "select variant, total, passed, errored from run_variants")
    return {row["variant"]: picked(row, "total", "passed", "errored") for row in rows}


def test_a_provider_that_raised_keeps_its_variant(db):
    assert variant_totals(imported(db, COMPARE)) == {
        "travel-v1": (6, 6, 0),
        "travel-lite": (6, 3, 0),
        "travel-rules": (6, 2, 2),
    }


def raised(execution):
    execution["overall_success"] = False
    execution["provider_result"] |= {"metadata": {}, "success": False, "error": "Down."}


def test_of_two_agents_on_one_provider_the_one_that_did_not_answer_raised(tmp_path, db):
    report = load(COMPARE)
    raised(report["execution_runs"][0])
    totals = variant_totals(imported(db, save(tmp_path / "report.json", report)))
    assert (totals["travel-v1"], totals["travel-lite"]) == ((6, 5, 1), (6, 3, 0))


def test_when_both_raised_neither_is_blamed(tmp_path, db):
    report = load(COMPARE)
    raised(report["execution_runs"][0])
    raised(report["execution_runs"][2])
    totals = variant_totals(imported(db, save(tmp_path / "report.json", report)))
    assert totals["gemini"] == (2, 0, 2)


def test_an_error_in_the_metadata(db):
    imported(db, SAMPLES / "history/report-2026-11-18.json")
    result = result_named(db, "flight_search/cheapest_to_lisbon")
    assert result["error"].startswith("429 RESOURCE_EXHAUSTED")
    assert picked(result, "input", "cost_usd") == (
        "Cheapest flight from Dublin to Lisbon on 12 May?",
        None,
    )


def test_an_agents_endpoint_is_not_copied(tmp_path, db):
    report = load(FIRST)
    about = report["execution_runs"][0]["provider_result"]["metadata"]
    about |= {"endpoint": f"https://agents.example/run?key={SECRET}", "event_count": 4}
    result = result_named(
        imported(db, save(tmp_path / "r.json", report)), "flight_changes/change_date"
    )
    assert json.loads(result["metadata"]) == {"event_count": 4}


def test_the_documented_schema(db):
    imported(db, SAMPLES / "docs-schema/results.db")
    assert column(db, "select substr(started_at, 1, 10) from runs order by 1") == [
        "2026-10-01",
        "2026-10-08",
    ]
    failed = """
    select name, input, output, variant from results join cases on cases.id = case_id
    where status = 'failed' order by name
    """
    assert [tuple(row.values()) for row in query(db, failed)] == [
        ("capital", "What is the capital of Peru?", "Cusco", "quiz-v1"),
        ("percent", "What is 15% of 80?", "15", "quiz-v1"),
    ]
    assert value(db, "select sum(cost_usd) from runs") == pytest.approx(0.0013 + 0.0012)


def judged(tmp_path, db, **fields):
    """Imports the first report with a conversation that the LLM judge failed in some way."""
    report = load(FIRST)
    execution = report["execution_runs"][0]
    execution["overall_success"] = False
    (judge,) = (e for e in execution["evaluator_results"] if e["evaluator_type"] == "llmjudge")
    judge |= {"passed": False, **fields}
    imported(db, save(tmp_path / "report.json", report))
    name = "flight_changes/change_date"
    return result_named(db, name), scores_of(db, name)["LLMJudgeEvaluator"]


def test_a_judge_that_was_not_reached_gives_an_error_and_no_score(tmp_path, db):
    turns = [{"score": 5, "llm_response": {"reasoning": "Good."}}, {"score": 0, "error": "429"}]
    result, score = judged(tmp_path, db, score=(2.5 - 1) / 4, details={"invocation_results": turns})
    assert result["status"] == "errored"
    assert picked(score, "value", "error") == (None, "Turn 1: Good.\nTurn 2: The judge failed: 429")


def test_the_judges_threshold_is_on_the_scale_of_its_score(tmp_path, db):
    details = {"mismatch": "conversation_length", "expected_length": 2, "actual_length": 1}
    result, score = judged(tmp_path, db, score=0.0, threshold=3.0, details=details)
    assert (result["status"], score["threshold"]) == ("failed", 0.5)


@pytest.mark.parametrize(
    ("again", "variants"),
    [(False, {"travel-v1"}), (True, {"gemini / travel-v1 / a", "gemini / travel-v1 / b"})],
)
def test_two_models_are_two_variants_only_if_both_answer_a_case(again, variants, tmp_path, db):
    report = load(FIRST)
    executions = report["execution_runs"]
    executions[:] = [executions[0], load(FIRST)["execution_runs"][0 if again else 1]]
    for execution, model in zip(executions, "ab", strict=True):
        execution["provider_result"]["metadata"]["model"] = model
    assert set(variant_totals(imported(db, save(tmp_path / "report.json", report)))) == variants
