"""One Inspect sample, as a result."""

from collections.abc import Callable

from ...model import Case, JsonObject, Result
from ..values import count, mapping, moment, named, number, text, texts, total
from .content import error_text, input_text, output_text, resolved, turns
from .events import Trace, input_tokens, usage_of
from .scores import scores

_DETAILS = ("limit", "working_time", "model_fallbacks", "invalidation")


def result(sample: JsonObject, header: JsonObject) -> Result:
    """Its status is `errored` or, until the verdicts are settled, `unscored`."""
    old_transcript = sample.get("transcript") or {}
    attachments = sample.get("attachments") or old_transcript.get("content") or {}
    events = sample.get("events") or old_transcript.get("events") or []
    trace = Trace(events, attachments)
    judge_calls = trace.judge_calls()
    model = text(header["eval"]["model"]) or ""
    question = input_text(resolved(sample["input"], attachments))
    conversation = turns(resolved(sample.get("messages") or [], attachments))
    # A lone exchange needs no turns: the prompt and the output say it all.
    lone = [(turn.role, turn.tool_calls, turn.details) for turn in conversation] in (
        [("user", None, None)],
        [("user", None, None), ("assistant", None, None)],
    )
    by_model = sample.get("model_usage") or {}
    # Without events, nothing tells a judge from another model that the solver called.
    spent = list(by_model.values()) if events else [by_model.get(model) or {}]
    judged = [usage_of(call) for _, call in judge_calls]
    if trace.is_scored_after(moment(sample.get("completed_at"))):
        # The totals still count the judges whose events were overwritten.
        spent, judged = list(map(usage_of, trace.solver_calls())), []
    duration, latency = number(sample.get("total_time")), trace.solving_time()
    if latency is None:
        judging = total(number(call.get("working_time")) for _, call in judge_calls)
        latency = duration and max(duration - (judging or 0), 0)

    def own_share(amount: Callable[[JsonObject], float | None]) -> float | None:
        everything, judges = total(map(amount, spent)), total(map(amount, judged))
        return None if everything is None else max(everything - (judges or 0), 0)

    return Result(
        case=Case(
            name=text(sample["id"]),
            input=question,
            expected="\n".join(texts(sample.get("target"))) or None,
            source_path=text(header["eval"].get("task_file")),
            metadata=mapping(resolved(sample.get("metadata"), attachments)),
            details=named(sample, ("choices", "description")),
        ),
        status="errored" if sample.get("error") else "unscored",
        output=output_text(resolved(sample.get("output") or {}, attachments)),
        variant=model,
        provider=model.partition("/")[0] if "/" in model else None,
        model=model,
        repeat=count(sample.get("epoch")) or None,
        prompt=conversation[0].content if lone and conversation[0].content != question else None,
        tool_calls=[call for turn in conversation for call in turn.tool_calls or ()] or None,
        error=error_text(sample.get("error")),
        latency_s=latency,
        duration_s=duration,
        cost_usd=own_share(lambda usage: number(usage.get("total_cost"))),
        input_tokens=count(own_share(input_tokens)),
        output_tokens=count(own_share(lambda usage: count(usage.get("output_tokens")))),
        total_tokens=count(own_share(lambda usage: count(usage.get("total_tokens")))),
        details=named(sample, _DETAILS),
        scores=list(scores(resolved(_given_scores(sample, header), attachments), judge_calls)),
        spans=trace.spans(),
        turns=() if lone else conversation,
    )


def _given_scores(sample: JsonObject, header: JsonObject) -> JsonObject:
    if "score" not in sample:
        return sample.get("scores") or {}
    # Version 1 has one scorer, which only the header names.
    scorer = (header.get("results") or {}).get("scorer") or {}
    return {scorer.get("name", "score"): sample["score"]} if sample["score"] else {}
