"""Turns stored values into the plain text that templates show. Nothing here makes markup."""

import json
from dataclasses import replace
from typing import Any

from markupsafe import escape

from ...analysis.runs import StoredRun
from ...analysis.series import Measurement
from ...analysis.word_diff import Clipped, clipped_diff
from ...model import tool_call
from ...store.json_keys import flattened
from ...text import one_line, score_words

_USUAL_WEIGHT = 1.5  # Bytes of a page for each character of text.
_LONGEST_LINE = 100


def clip(text: str | None, limit: int) -> str:
    """One line of at most `limit` characters, and fewer if they are heavy once escaped."""
    return shorten(one_line((text or "")[: limit * 4], limit), limit)


def shorten(text: str, limit: int | None) -> str:
    """As `clip`, but keeps the lines. With no limit, the text is whole."""
    if limit is None:
        return text
    kept = text[:limit]
    while len(escape(kept).encode()) > limit * _USUAL_WEIGHT:
        kept = kept[: len(kept) * 3 // 4]
    return text if kept == text else f"{kept}…"


def day(started_at: str) -> str:
    return started_at[:10]


def moment(started_at: str, with_seconds: bool = False) -> str:
    return started_at[: 19 if with_seconds else 16].replace("T", " ")


def run_name(run: StoredRun) -> str:
    """The label or the commit, if the run has one that tells it from others of its suite."""
    label = run.label if run.label != run.suite else None
    return clip(label, 40) or (run.git_commit or "")[:7]


def run_label(run: StoredRun) -> str:
    return run_name(run) or moment(run.started_at, with_seconds=True)


def series_name(measurement: Measurement) -> str:
    """What stands for a series in an address: a run and, if that has others, its variant."""
    run = measurement.latest
    return replace(run, only_variant=measurement.series.variant if run.variants[1:] else None).name


def score_value(score: Any) -> str:
    return score_words(score.raw_value, score.value)


def also_failed(result: Any) -> str:
    """The metrics that failed besides the one that the result is listed with."""
    failed = (score.metric for score in result.scores if score.passed == 0)
    return ", ".join(dict.fromkeys(metric for metric in failed if metric != result.metric))


def parsed(document: str | None) -> Any:
    return json.loads(document) if document else ()


def pretty(value: Any) -> str:
    if isinstance(value, str):
        return value
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= _LONGEST_LINE else json.dumps(value, ensure_ascii=False, indent=2)


def fields(document: str | None) -> list[tuple[str, str]]:
    """The values of a JSON object, each with its dotted path."""
    return [(".".join(path), pretty(value)) for path, value in flattened(parsed(document) or {})]


def short_diff(before: str | None, after: str | None, limit: int) -> Clipped:
    """As `clipped_diff`, in fewer characters if they are heavy once escaped."""
    sample = (after or before or " ")[:limit]
    weight = len(escape(sample).encode()) / len(sample)
    return clipped_diff(before, after, int(limit * min(1, _USUAL_WEIGHT / weight)))


def expected_calls(details: str | None) -> list[Any]:
    """The tool calls that a case's details ask for, in the shape of those that were made."""
    found = parsed(details) or {}
    calls = found.get("expected_tools") or found.get("expectedTools")
    return [
        tool_call(
            call.get("name"), call.get("arguments", call.get("inputParameters")), call.get("output")
        )
        if isinstance(call, dict)
        else tool_call(pretty(call))
        for call in (calls if isinstance(calls, list) else ())
    ]
