import json

import pytest

from tests.readers.support import load, picked, rejection, result_named, save, scores_of, write
from tests.support import CORE, column, imported, query, value

SAMPLES = CORE / "regtrace"
RECORD = SAMPLES / "runs/run_20261109_26I1A5.json"
REPORT = SAMPLES / "reports/report.json"
TWO_SETS = (SAMPLES / "stdout/stdout-two-sets.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", [RECORD, REPORT, SAMPLES / "stdout/stdout.txt"], ids=lambda path: path.name
)
def test_each_form_of_a_run(path, db):
    (run,) = query(imported(db, path), "select * from runs")
    assert picked(run, "tool_id", "suite", "trigger", "duration_s") == (
        "run_20261109_26I1A5",
        "hr-policy-qa",
        "ci",
        1.441,
    )
    assert run["started_at"].startswith("2026-11-09T13:05:21")
    assert run["judge_cost_usd"] == pytest.approx(0.142)  # What its own cost gate shows.
    assert picked(run, "cost_usd", "model") == (None, None)
    assert picked(json.loads(run["details"]), "status", "suite_score") == (
        "failed",
        0.7007769423558897,
    )
    assert json.loads(result_named(db, "hr-001")["details"]) == {"severity": "fail"}
    scores = scores_of(db, "hr-001")
    assert picked(
        scores["factuality"], "value", "threshold", "passed", "judge_model", "reason"
    ) == (
        0.1,
        0.7,
        0,
        "gpt-4o",
        "Gives 20 days instead of 27 and wrongly includes public holidays.",
    )
    assert scores["format"]["judge_model"] is None


@pytest.mark.parametrize("order", [1, -1])
def test_the_record_is_fuller_than_the_report_and_the_database(order, db):
    for path in [REPORT, RECORD, SAMPLES / "store/regtrace.db"][::order]:
        imported(db, path)
    branch = value(db, "select git_branch from runs where tool_id = 'run_20261109_26I1A5'")
    assert branch == "feature-shorter-prompt"


@pytest.mark.parametrize(
    "banner",
    [
        "",
        "[dotenv@17.2.1] injecting env (0) from .env -- tip: ⚙️  { debug: true }\n",
        "\n> app@1.0.0 eval\n> regtrace run --format json\n\n",
        '{"level": "info", "message": "starting"}\n',
    ],
)
def test_standard_output_among_other_lines(banner, tmp_path, db):
    documents = TWO_SETS.partition("\n")[2].replace("}\n{\n", "}\nWarning: slow {judge}\n{\n")
    imported(db, write(tmp_path / "out.json", f"{banner}{documents}Done in 2s.\n"))
    assert column(db, "select suite || ' ' || total from runs order by suite") == [
        "hr-policy-qa 7",
        "ticket-summaries 4",
    ]


def test_standard_output_cut_in_its_second_run_stores_neither(tmp_path, db):
    assert "not valid JSON" in rejection(write(tmp_path / "out.txt", TWO_SETS[:-300]), db)


@pytest.mark.parametrize("placeholder", ["default", "HEAD"])
def test_a_run_on_no_branch(placeholder, tmp_path, db):
    path = save(tmp_path / "run.json", load(RECORD) | {"branch": placeholder})
    assert value(imported(db, path), "select git_branch from runs") is None
