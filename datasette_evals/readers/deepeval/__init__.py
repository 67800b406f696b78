"""deepeval: exported runs of every version, the `.latest` files, and its SQLite store."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from ...digests import content_digest
from ...errors import NoRuns
from ...model import Case, Json, JsonObject, Result, Run, Score, Span, Turn, tool_call
from ...sqlfiles import statements
from ..json_stream import parsed
from ..long_lists import results_from
from ..source import Source
from ..values import (
    count,
    mapping,
    moment,
    number,
    rest,
    score_errors,
    text,
    total,
    verdict,
)
from . import saved_apart
from .saved import SavedCase, SavedMetric, saved_metrics

_SQL = statements(__file__, "../sql/deepeval.sql")
_POSITIONAL_NAME = re.compile(r"(conversational_)?test_case_\d+")
_BUILD_SUFFIX = re.compile(
    r"((^|[-_ /#@:]+)(\d+(\.\d+)*|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}))+$"
)
_BESIDE_CASES = (
    "conversationalTestCases",
    "metricsScores",
    "metricScores",
    "testFile",
    "testPassed",
    "runDuration",
)
_CASE_LISTS = ("testCases", "conversationalTestCases")
_SPAN_LISTS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")

# The keys that have a field in the model, or that repeat others. The rest goes to `details`.
_RUN_KEYS = frozenset(
    {"testCases", "conversationalTestCases", "metricsScores", "metricScores", "identifier"}
    | {"traceMetricsScores", "hyperparameters", "configurations", "prompts", "runDuration"}
    | {"testPassed", "testFailed", "evaluationCost", "testFile"}
)
_SPAN_KEYS = frozenset(
    {"uuid", "parentUuid", "type", "name", "status", "startTime", "endTime", "input", "output"}
    | {"error", "model", "inputTokenCount", "outputTokenCount", "metricsData"}
)
_TRACE_KEYS = frozenset({"uuid", "startTime", "endTime", "input", "output", "metricsData"}).union(
    _SPAN_LISTS
)
_TURN_KEYS = frozenset({"role", "content", "order", "toolsCalled"})


def recognises(source: Source) -> bool:
    keys = _top_keys(source)
    return (
        {"test_runs", "metric_data"} <= source.tables.keys()
        or not keys.isdisjoint(("testRunData", "testRunLink", "test_cases_lookup_map"))
        # Data sets and other harnesses have `testCases` too.
        or ("testCases" in keys and not keys.isdisjoint(_BESIDE_CASES))
    )


def read(source: Source) -> Iterator[Run]:
    keys = _top_keys(source)
    if source.tables:
        with source.database() as conn:
            for created_at, payload in conn.execute(_SQL["runs"]):
                yield _run(parsed(payload), moment(created_at))
    elif "test_cases_lookup_map" in keys:
        raise NoRuns("deepeval's metric cache")
    elif keys.isdisjoint(("testCases", "testRunData")):
        raise NoRuns("only a link to a run that deepeval uploaded")
    else:
        outline = source.outline(*_CASE_LISTS)
        documents: Iterable[Json] = [outline] if outline else source.documents()
        for document in documents:
            yield _run(document.get("testRunData", document), None)


def _top_keys(source: Source) -> set[str]:
    document = source.outline(*_CASE_LISTS) or source.first
    return set(document) if isinstance(document, dict) else set()


def _run(document: JsonObject, started_at: datetime | None) -> Run:
    params = mapping(document.get("hyperparameters") or document.get("configurations"))
    named = {key.lower().replace(" ", "_"): value for key, value in (params or {}).items()}
    model = text(named.get("model") or named.get("model_name") or named.get("llm"))
    provider = text(named.get("provider"))
    test_file = text(document.get("testFile"))
    identifier = text(document.get("identifier"))
    case_lists = [document["testCases"], document.get("conversationalTestCases") or ()]

    def result(case: SavedCase) -> Result:
        return _result(case, model, provider, test_file)

    run = Run(
        tool="deepeval",
        results=results_from(case_lists, SavedCase, result),
        suite=text(document.get("datasetAlias"))
        or test_file
        or _BUILD_SUFFIX.sub("", identifier or ""),
        # Exports before version 4 are saved before the totals and the duration are filled in.
        fullness=int("testPassed" in document),
        label=identifier,
        started_at=started_at,
        duration_s=number(document.get("runDuration")) or None,
        params=params,
        prompts=_prompts(document.get("prompts") or []),
        details=rest(document, _RUN_KEYS),
    )
    if any(r.details.get(key) for r in run.results if r.details for key in saved_apart.KEYS):
        run.content = content_digest(run)  # The key is that of the cases as they were saved.
        run.results = results_from(case_lists, SavedCase, result, saved_apart.whole)
    return run


def _prompts(prompts: list[JsonObject]) -> dict[str, str] | None:
    return {
        text(prompt.get("alias")) or f"prompt {position}": template
        for position, prompt in enumerate(prompts, 1)
        if (template := text(prompt.get("text_template") or prompt.get("messages_template")))
    } or None


def _result(
    case: SavedCase, model: str | None, provider: str | None, test_file: str | None
) -> Result:
    # Fields are assigned, because passing twenty keywords takes longer than reading them.
    result = Result(_case(case, test_file), "passed", case.actual_output, model, provider, model)
    result.scores = [_score(metric) for metric in case.metrics_data or case.metrics_metadata or ()]
    result.retrieved = case.retrieval_context
    result.flaky = case.flaky is True
    result.latency_s = case.latency if case.completion_time is None else case.completion_time
    result.duration_s = case.run_duration
    result.cost_usd = case.cost if case.token_cost is None else case.token_cost
    result.input_tokens = case.input_token_count
    result.output_tokens = case.output_token_count
    result.details = case.others
    if case.tools_called:
        result.tool_calls = _tool_calls(case.tools_called)
    if case.input is None:
        _add_conversation(result, case)
    if case.trace:
        _add_trace(result, case.trace)
    if not case.success:
        result.error = _metric_errors(result)
        result.status = verdict(case.success, bool(result.error))
    return result


def _case(case: SavedCase, test_file: str | None) -> Case:
    name = case.name
    has_details = case.context or case.expected_tools or case.comments or case.user_description
    return Case(
        None if name and "test_case_" in name and _POSITIONAL_NAME.fullmatch(name) else name,
        case.input,
        case.expected_outcome if case.expected_output is None else case.expected_output,
        case.tags,
        test_file,
        mapping(case.metadata or case.additional_metadata),
        _case_details(case) if has_details else None,
    )


def _add_conversation(result: Result, case: SavedCase) -> None:
    if turns := _turns(case):
        asked = next((turn.content for turn in turns if turn.role == "user"), None)
        result.case.input = case.scenario or asked
        result.output = next((t.content for t in turns[::-1] if t.role == "assistant"), None)
        result.turns = turns


def _add_trace(result: Result, trace: JsonObject) -> None:
    spans = result.spans = _spans(trace)
    if repeated := trace.get("metricsData"):  # Only those that the case lacks are new.
        known = {score.metric for score in result.scores}
        result.scores = [
            *result.scores,
            *(s for s in _scores(repeated) if s.metric not in known),
        ]
    about_trace = rest(trace, _TRACE_KEYS)
    if about_trace and about_trace != {"status": "SUCCESS"}:
        result.details = {**(result.details or {}), "trace": about_trace}
    # A traced case often reports its spend only on its LLM spans.
    if result.cost_usd is None:
        result.cost_usd = total([span.cost_usd for span in spans])
    if result.input_tokens is None:
        result.input_tokens = count(total([span.input_tokens for span in spans]))
    if result.output_tokens is None:
        result.output_tokens = count(total([span.output_tokens for span in spans]))


def _case_details(case: SavedCase) -> JsonObject:
    details = {
        "context": case.context,
        "expectedTools": case.expected_tools,
        "comments": case.comments,
        "userDescription": case.user_description,
    }
    return {key: value for key, value in details.items() if value}


def _metric_errors(result: Result) -> str | None:
    every_score = [*result.scores, *(score for span in result.spans for score in span.scores)]
    return score_errors(every_score)


def _scores(metrics: Json) -> list[Score]:
    return list(map(_score, saved_metrics(metrics)))


def _score(metric: SavedMetric) -> Score:
    name = metric.name if metric.name is not None else metric.metric
    if name is None:
        raise KeyError("name")
    value = number(metric.score)
    is_plain = (
        metric.others is None
        and metric.verbose_logs is metric.input_token_count is metric.output_token_count is None
        and not (metric.strict_mode or metric.flaky)
    )
    return Score(
        name,
        value,
        metric.threshold,
        metric.success,
        metric.reason,
        metric.error,
        metric.evaluation_model,
        metric.evaluation_cost,
        text(metric.score) if value is None else None,
        None if is_plain else _score_details(metric),
    )


def _score_details(metric: SavedMetric) -> JsonObject | None:
    details = {
        "verboseLogs": metric.verbose_logs,
        "inputTokenCount": metric.input_token_count,
        "outputTokenCount": metric.output_token_count,
        "strictMode": True if metric.strict_mode else None,
        "flaky": True if metric.flaky else None,
    }
    return rest(details | metric.others if metric.others else details)


def _turns(case: SavedCase) -> list[Turn]:
    turns = [
        Turn(
            text(turn["role"]) or "",
            text(turn.get("content")),
            _tool_calls(turn.get("toolsCalled")),
            rest(turn, _TURN_KEYS),
        )
        for turn in case.turns or ()
    ]
    # Version 2 nests a conversation's exchanges as if they were test cases.
    for exchange in case.test_cases or ():
        calls = _tool_calls(exchange.get("toolsCalled"))
        turns.append(Turn("user", text(exchange.get("input"))))
        turns.append(Turn("assistant", text(exchange.get("actualOutput")), calls))
    return turns


def _tool_calls(calls: Json) -> list[JsonObject] | None:
    if not calls:
        return None
    return [
        tool_call(text(call.get("name")), call.get("inputParameters"), call.get("output"))
        if isinstance(call, dict)
        else tool_call(text(call))
        for call in calls
    ]


def _spans(trace: JsonObject) -> list[Span]:
    steps = [
        (step, moment(step.get("startTime"))) for k in _SPAN_LISTS for step in trace.get(k) or ()
    ]
    earliest = min((start for _, start in steps if start), default=None)
    spans = [_span(step, start, earliest) for step, start in steps]
    return sorted(spans, key=lambda span: (span.offset_s or 0, -(span.duration_s or 0)))


def _span(step: JsonObject, start: datetime | None, earliest: datetime | None) -> Span:
    get = step.get
    span = Span(str(step["uuid"]), text(get("parentUuid")), text(get("type")), text(get("name")))
    end = moment(get("endTime"))
    span.offset_s = (start - earliest).total_seconds() if start and earliest else None
    span.duration_s = (end - start).total_seconds() if start and end else None
    span.input, span.output = text(get("input")), text(get("output"))
    span.error = text(get("error")) or ("The step failed." if get("status") == "ERRORED" else None)
    span.model = text(get("model"))
    span.input_tokens = count(get("inputTokenCount"))
    span.output_tokens = count(get("outputTokenCount"))
    if metrics := get("metricsData"):
        span.scores = _scores(metrics)
    if not _SPAN_KEYS.issuperset(step):
        span.details = rest(step, _SPAN_KEYS)
        priced = (
            (span.input_tokens, "costPerInputToken"),
            (span.output_tokens, "costPerOutputToken"),
        )
        span.cost_usd = total(
            n * step[key] for n, key in priced if n is not None and get(key) is not None
        )
    return span
