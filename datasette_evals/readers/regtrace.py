"""regtrace: run records, reports, captured standard output, and its SQLite database."""

import re
from collections.abc import Iterator

from ..model import Case, JsonObject, Result, Run, Score
from ..sqlfiles import statements
from .json_stream import parsed, value_at
from .source import Source
from .values import flag, mapping, moment, number, rest, scaled, score_value, text, verdict

_SQL = statements(__file__, "sql/regtrace.sql")
# Standard output may have banners and log lines before, between and after its documents.
_PRINTED_RUN = re.compile(r'^\{\s*"run":\s*\{\s*"run_id"', re.MULTILINE)
_PRINTED_OBJECT = re.compile(r'^\{(?=\s*("|\Z))', re.MULTILINE)
_JSON_COLUMNS = ("test_case_results", "metric_summary", "regression")
_NO_BRANCH = ("default", "HEAD")  # What it saves outside a repository, and on a detached head.
# A report lacks the hashes, a database row the branch, and a record the quality gates.
_REPORT, _DATABASE_ROW, _RECORD, _PRINTED = range(4)

_RUN_KEYS = frozenset(
    {"run_id", "timestamp", "trigger", "branch", "duration_ms", "golden_set_name"}
    | {"test_case_results"}
)
_RESULT_KEYS = frozenset(
    {"test_case_id", "id", "input", "actual_output", "overall_passed", "passed"}
    | {"metric_results", "metrics"}
)
_METRIC_KEYS = frozenset(
    {"metric_name", "score", "threshold", "passed", "explanation", "token_cost"}
)


def recognises(source: Source) -> bool:
    return (
        "golden_set_name" in source.tables.get("runs", ())
        or source.has_keys("run_id", "test_case_results")
        or (
            source.has_keys("suite", "summary", "test_cases")
            and "run_id" in (mapping(source.first["suite"]) or ())
        )
        or source.has_keys("run", "qualityGates")
        or bool(_PRINTED_RUN.search(source.head_text))
    )


def read(source: Source) -> Iterator[Run]:
    if source.tables:
        with source.database() as conn:
            for row in conn.execute(_SQL["runs"]):
                cells = {column: parsed(row[column]) for column in _JSON_COLUMNS}
                yield _run(dict(row) | cells, _DATABASE_ROW)
        return
    printed = _PRINTED_RUN.search(source.head_text)
    for document in _printed_documents(source) if printed else source.documents():
        if "run" in document:  # Its `config` holds the judge's endpoint, and is left behind.
            yield _run(document["run"] | {"quality_gates": document.get("qualityGates")}, _PRINTED)
        elif "suite" in document:
            yield _run(_report_as_record(document), _REPORT)
        else:
            yield _run(document, _RECORD)


def _printed_documents(source: Source) -> Iterator[JsonObject]:
    with source.open_text() as file:
        printed = file.read()
    position = 0
    while start := _PRINTED_OBJECT.search(printed, position):
        document, position = value_at(printed, start.start())
        if "run" in document:
            yield document


def _report_as_record(report: JsonObject) -> JsonObject:
    suite, judge = dict(report["suite"]), report.get("judge") or {}
    return {
        "golden_set_name": suite.pop("name"),
        "golden_set_version": suite.pop("version", None),
        **suite,
        **(rest(report["summary"], ("total_test_cases", "passed", "failed")) or {}),
        "judge_provider": judge.get("provider"),
        "judge_model": judge.get("model"),
        "test_case_results": report["test_cases"],
        "regression": report.get("regression"),
        "quality_gates": report.get("quality_gates"),
    }


def _run(record: JsonObject, fullness: int) -> Run:
    judge_model, branch = text(record.get("judge_model")), text(record.get("branch"))
    return Run(
        tool="regtrace",
        results=[_result(case, judge_model) for case in record["test_case_results"]],
        suite=text(record.get("golden_set_name")),
        ids=[str(record["run_id"])],
        fullness=fullness,
        started_at=moment(record.get("timestamp")),
        complete=record.get("status") != "errored",
        duration_s=scaled(record.get("duration_ms"), 1000),
        git_branch=None if branch in _NO_BRANCH else branch,
        trigger=text(record.get("trigger")),
        details=rest(record, _RUN_KEYS),
    )


def _result(case: JsonObject, judge_model: str | None) -> Result:
    get = case.get
    metrics = get("metric_results") or get("metrics") or {}
    return Result(
        case=Case(text(get("test_case_id", get("id"))), text(get("input"))),
        status=verdict(get("overall_passed", get("passed"))),
        output=text(get("actual_output")) or None,  # A missing output is saved as "".
        details=rest(case, _RESULT_KEYS),
        scores=[_score(name, metric, judge_model) for name, metric in metrics.items()],
    )


def _score(name: str, metric: JsonObject, judge_model: str | None) -> Score:
    get = metric.get
    value, raw_value = score_value(get("score"))
    return Score(
        metric=name,
        value=value,
        raw_value=raw_value,
        threshold=number(get("threshold")),
        passed=flag(get("passed")),
        reason=text(get("explanation")),
        judge_model=judge_model if get("evaluation_type") == "llm_judged" else None,
        judge_cost_usd=scaled(get("token_cost"), 100),  # Despite its name, it is in cents.
        details=rest(metric, _METRIC_KEYS),
    )
