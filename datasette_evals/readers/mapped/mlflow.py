"""MLflow: `genai.evaluate(...).result_df`, saved as CSV. Its `trace` column is JSON."""

from contextlib import suppress

from ...model import Json, JsonObject, Result, Run, Score, Span
from ..json_stream import parsed
from ..table.cells import word
from ..table.layouts.paths import unpacked
from ..table.times import since_1970
from ..values import count, number, score_errors, status_by_scores, text, total, unwrapped
from .shared import mapping, score_of, set_aside, truth

TOOL = "mlflow"
_PARTS = ("/value", "/rationale", "/error_message", "/error_code")
_RATINGS = {"yes": True, "no": False}


def columns(headers: list[str]) -> dict[str, str] | None:
    if not {"trace_id", "request", "response"}.issubset(headers):
        return None
    assessed = [header for header in headers if header.endswith(_PARTS)]
    if not assessed and "assessments" not in headers:
        return None
    return mapping(
        input="request",
        output="response",
        latency_ms="execution_duration",
        metadata=[*assessed, "trace", "state", "request_time"],
        ignore="trace_id,client_request_id,trace_metadata,tags,spans,assessments",
    )


def finish(run: Run) -> None:
    headers = dict.fromkeys(header for result in run.results for header in result.metadata or ())
    names = list(dict.fromkeys(h.rpartition("/")[0] for h in headers if h.endswith(_PARTS)))
    times = []
    for result in run.results:
        trace = _trace(set_aside(result, "trace"))
        about = (trace.get("info") or {}).get("trace_metadata") or {}
        run.git_commit = run.git_commit or text(about.get("mlflow.source.git.commit")) or None
        run.git_branch = run.git_branch or text(about.get("mlflow.source.git.branch")) or None
        times.append(number(set_aside(result, "request_time")))
        result.case.input = unwrapped(unpacked(result.case.input))
        _add_spans(result, (trace.get("data") or {}).get("spans") or [])
        _add_assessments(result, names, (trace.get("info") or {}).get("assessments") or [])
    if not run.started_at and any(times):
        run.started_at = min(map(since_1970, filter(None, times)))


def _trace(cell: Json) -> JsonObject:
    """Early versions save only `Trace(trace_id=...)`, and a spreadsheet cuts a long cell short."""
    trace = _decoded(cell)
    return trace if isinstance(trace, dict) else {}


def _add_assessments(result: Result, names: list[str], in_trace: list[JsonObject]) -> None:
    """A `NAME/value` column holds either what a scorer said or what the case expects."""
    full = {each.get("assessment_name"): each for each in in_trace}
    scores, expected = [], {}
    for name in names:
        value, reason, error, code = (set_aside(result, name + part) for part in _PARTS)
        source = full.get(name, {}).get("source") or {}
        if "expectation" in full.get(name, {}) or (
            name not in full and name.startswith("expected")
        ):
            expected[name] = unpacked(value)
        elif value is not None or error or code:
            score = _score(name, value)
            score.reason, score.error = text(reason), text(error or code)
            if source.get("source_type") == "LLM_JUDGE":
                score.judge_model = text(source.get("source_id"))
            scores.append(score)
    stated = {name: value for name, value in expected.items() if value is not None}
    result.case.expected = result.case.expected or unwrapped(stated or None)
    result.scores = [*result.scores, *scores]
    if str(set_aside(result, "state")).endswith("ERROR"):
        result.status = "errored"
        result.error = next((s.error for s in result.spans if s.error), "The call failed.")
    elif result.status == "unscored":
        result.status = status_by_scores(result.scores)
        result.error = score_errors(scores)


def _score(name: str, cell: Json) -> Score:
    """MLflow's own rule: `yes` and true pass, and `no` and false fail."""
    passed = _RATINGS.get(word(cell), truth(cell))
    score = score_of(name, cell if passed is None else passed)
    score.passed = passed
    return score


def _add_spans(result: Result, steps: list[JsonObject]) -> None:
    first_start = min((step["start_time_unix_nano"] for step in steps), default=0)
    spans = result.spans = [_span(step, first_start) for step in steps]
    calls = [span for span in spans if span.type in ("llm", "chat_model")]
    result.input_tokens = count(total(span.input_tokens for span in calls))
    result.output_tokens = count(total(span.output_tokens for span in calls))
    for span in spans:
        if span.type == "retriever" and isinstance(found := _decoded(span.output), list):
            passages = (each.get("page_content") for each in found if isinstance(each, dict))
            result.retrieved = [*result.retrieved, *filter(None, map(text, passages))]


def _span(step: JsonObject, first_start: int) -> Span:
    def attribute(name: str) -> Json:
        return _decoded((step.get("attributes") or {}).get(f"mlflow.{name}"))

    start, end = step["start_time_unix_nano"], step.get("end_time_unix_nano")
    status, usage = step.get("status") or {}, attribute("chat.tokenUsage") or {}
    failed = str(status.get("code")).endswith("ERROR")
    kind = text(attribute("spanType"))
    return Span(
        str(step["span_id"]),
        text(step.get("parent_span_id")),
        kind.lower() if kind and kind != "UNKNOWN" else None,
        text(step.get("name")),
        offset_s=number((start - first_start) / 1e9),
        duration_s=number((end - start) / 1e9) if end else None,
        input=text(attribute("spanInputs")),
        output=text(attribute("spanOutputs")),
        error=text(status.get("message") or "The step failed.") if failed else None,
        model=text(attribute("llm.model")),
        input_tokens=count(usage.get("input_tokens")),
        output_tokens=count(usage.get("output_tokens")),
    )


def _decoded(value: Json) -> Json:
    if isinstance(value, str):
        with suppress(ValueError):
            return parsed(value)
    return value
