"""A sample's events, as the steps of a trace, and as the judges' share of what was spent."""

from datetime import datetime

from ...model import JsonObject, Span
from ...privacy import publishable_name
from ..values import count, moment, number, text, total
from .content import content_text, error_text, output_text, resolved

# Spans that only wrap others. A tool's own event stands for its span.
_WRAPPERS = ("init", "solvers", "scorers", "tool")
_INPUT_COUNTS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")


def input_tokens(usage: JsonObject) -> int | None:
    """Inspect's own figure leaves out the tokens that were cached."""
    return count(total(count(usage.get(key)) for key in _INPUT_COUNTS))


class Trace:
    """The calls of models and tools, under the solvers, agents and scorers that made them."""

    def __init__(self, events: list[JsonObject], attachments: dict[str, str]) -> None:
        self.calls: list[tuple[JsonObject, str | None]] = []  # Each with its scorer, if any.
        self._attachments = attachments
        self._begun: dict[str, JsonObject] = {}
        self._ended: dict[str, JsonObject] = {}
        step_scorer = None  # Logs from before spans mark a scorer's events with steps.
        for event in events:
            kind = event.get("event")
            if kind == "span_begin":
                self._begun[event["id"]] = event
            elif kind == "span_end":
                self._ended[event["id"]] = event
            elif kind == "step" and event.get("type") == "scorer":
                step_scorer = event.get("name") if event.get("action") == "begin" else None
            elif kind in ("model", "tool"):
                scorers = (s["name"] for s in self._ancestors(event) if s.get("type") == "scorer")
                self.calls.append((event, next(scorers, step_scorer)))

    def judge_calls(self) -> list[tuple[str, JsonObject]]:
        """Each call of a model by a scorer, after the scorer's name."""
        return [
            (scorer, call) for call, scorer in self.calls if scorer and call["event"] == "model"
        ]

    def solver_calls(self) -> list[JsonObject]:
        return [call for call, scorer in self.calls if not scorer and call["event"] == "model"]

    def solving_time(self) -> float | None:
        """The seconds from the first solver's start to the last one's end."""
        for span_id, begin in self._begun.items():
            if begin.get("type") == "solvers" and span_id in self._ended:
                end = moment(self._ended[span_id].get("timestamp"))
                return _timed(Span(span_id), None, begin, end).duration_s
        return None

    def is_scored_after(self, end: datetime | None) -> bool:
        """Whether `inspect score` has been at the sample since it ended."""
        scorers = (begin for begin in self._begun.values() if begin.get("type") == "scorer")
        starts = filter(None, (moment(begin.get("timestamp")) for begin in scorers))
        return end is not None and any(start > end for start in starts)

    def spans(self) -> list[Span]:
        """Nothing for a sample that is one call of a model, which its result already shows."""
        if len(self.calls) < 2:
            return []
        first_start = moment(next(iter(self._begun.values()), self.calls[0][0]).get("timestamp"))
        spans: dict[str, Span] = {}
        for position, (call, _) in enumerate(self.calls):
            parent = None
            for begin in reversed(self._ancestors(call)):
                if begin.get("type") not in _WRAPPERS:
                    if begin["id"] not in spans:
                        span = Span(
                            begin["id"], parent, text(begin.get("type")), text(begin["name"])
                        )
                        end = self._ended.get(span.id, {}).get("timestamp")
                        spans[span.id] = _timed(span, first_start, begin, moment(end))
                    parent = begin["id"]
            span = self._call_span(Span(f"call {position}", parent), call)
            spans[span.id] = _timed(span, first_start, call, moment(call.get("completed")))
        return list(spans.values())

    def _ancestors(self, event: JsonObject) -> list[JsonObject]:
        """Innermost first."""
        found: dict[str, JsonObject] = {}
        span_id = event.get("span_id")
        while span_id in self._begun and span_id not in found:
            found[span_id] = self._begun[span_id]
            span_id = found[span_id].get("parent_id")
        return list(found.values())

    def _call_span(self, span: Span, call: JsonObject) -> Span:
        span.error = error_text(call.get("error"))
        if call["event"] == "tool":
            span.type, span.name = "tool", text(call.get("function"))
            span.input = text(resolved(call.get("arguments"), self._attachments))
            span.output = content_text(resolved(call.get("result"), self._attachments))
            return span
        usage = usage_of(call)
        span.type = "llm"
        span.name = span.model = model_of(call)
        span.output = output_text(resolved(call.get("output") or {}, self._attachments))
        span.input_tokens = input_tokens(usage)
        span.output_tokens = count(usage.get("output_tokens"))
        span.cost_usd = number(usage.get("total_cost"))
        return span


def model_of(call: JsonObject) -> str | None:
    """A local checkpoint is named by its path."""
    name = text(call.get("model"))
    return name and publishable_name(name)


def usage_of(call: JsonObject) -> JsonObject:
    """A reply from Inspect's cache repeats the first call's usage, but spent nothing."""
    return {} if call.get("cache") == "read" else (call.get("output") or {}).get("usage") or {}


def _timed(
    span: Span, first_start: datetime | None, event: JsonObject, end: datetime | None
) -> Span:
    if start := moment(event.get("timestamp")):
        span.offset_s = (start - first_start).total_seconds() if first_start else None
        span.duration_s = (end - start).total_seconds() if end else None
    return span
