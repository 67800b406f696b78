"""One result, with all that is known about it. Its text is shown whole."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any
from urllib.parse import parse_qsl, urlencode

from ... import links
from ...analysis.runs import StoredRun
from ...analysis.traces import starts_and_ends, step_depths
from ...sqlfiles import statements
from . import listing
from .display import expected_calls, parsed
from .rows import Row, grouped, rows
from .summaries import listed_results, results_of_cases
from .visit import Page, PageVisit, Problem, run_or_problem

_SQL = statements(__file__, "sql/result.sql")
_TURNS, _SPANS, _MOST_SIBLINGS = 60, 60, 30


def _result(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    run = run_or_problem(conn, visit.required("run"))
    siblings = results_of_cases(conn, run, [visit.required("case")])
    wanted = visit.get("variant") or run.only_variant or "", visit.number("repeat")
    found = next((one for one in siblings if (one.variant or "", one.repeat) == wanted), None)
    if not found:
        advice = "This run has no result with that case, variant and repeat."
        raise Problem(404, "No such result", advice, [run])
    parts = {
        name: rows(conn, _SQL[name], {"result": found.id})
        for name in ("result", "case", "scores", "passages", "turns", "spans", "attachments")
    }
    spans = _steps(conn, found.id, parts["spans"], parts["scores"])
    steps_by_id = {span.id: span for span in spans}
    for score in parts["scores"]:
        score.step = steps_by_id.get(score.span_id)
    failed_steps = _failed_steps(spans)
    whole_span = _asked_for(visit, "span", spans)
    open_span = whole_span or (failed_steps[0].number if failed_steps else None)
    turn = _asked_for(visit, "turn", parts["turns"])
    calls = parsed(parts["result"][0].tool_calls)
    calls_in_turns = [call for turn in parts["turns"] for call in parsed(turn.tool_calls)]
    expected = expected_calls(parts["case"][0].details)
    return {
        "run": run,
        "result": parts["result"][0],
        "case": parts["case"][0],
        "scores": parts["scores"],
        "span_scores": grouped(parts["scores"], "span_id"),
        "tool_calls": (calls or calls_in_turns) if expected or calls != calls_in_turns else [],
        "expected_calls": expected,
        "passages": parts["passages"],
        "attachments": {file.key: file.media_type for file in parts["attachments"]},
        "turns": visit.pager(_TURNS, "turns", turn or 1).of(parts["turns"]),
        "spans": visit.pager(_SPANS, "spans", open_span or 1).of(spans),
        "whole_span": whole_span,
        "open_span": open_span,
        "failed_steps": failed_steps,
        "trace_s": max(((s.offset_s or 0) + (s.duration_s or 0) for s in spans), default=0),
        "show_diff": visit.choice("diff", ("1",)),
        "siblings": siblings[:_MOST_SIBLINGS],
        **_neighbours(conn, visit, run, found),
    }


def _neighbours(conn: Connection, visit: PageVisit, run: StoredRun, result: Row) -> dict[str, Any]:
    """The ways on and back, through the list that the visitor came from."""
    supplied = parse_qsl(visit.get("list") or "")
    settings = {name: value for name, value in supplied if name in listing.PARAMETERS}
    of_run = PageVisit(visit.database_url, links.run(run.key), settings)
    listed = listing.Listing(conn, of_run, run)
    order = [place.result_id for place in listed.results]
    # Another variant or repeat of a listed case may itself be outside the filters.
    position = order.index(result.id) + 1 if result.id in order else 0
    previous, following = order[max(0, position - 2) : max(0, position - 1)], order[position:][:1]
    around = listed_results(conn, previous + following)
    page = listed.page_of(result.key, result.variant)
    return {
        "run_visit": of_run,
        "run_url": of_run.changed(page=page if page > 1 else None),
        "list_settings": urlencode(settings),
        "is_filtered": bool(listed.only.conditions),
        "position": position,
        "matches": len(order),
        "previous": around[previous[0]] if previous else None,
        "next": around[following[0]] if following else None,
    }


def _steps(
    conn: Connection, result_id: int, spans: Sequence[Row], scores: Sequence[Row]
) -> list[Row]:
    """The spans in the order of the trace, each with its `number`, `depth` and `has_failed`."""
    by_id = {span.id: span for span in spans}
    judged_bad = {score.span_id for score in scores if score.has_failed}
    depths = step_depths(conn, result_id)
    for number, (span_id, depth) in enumerate(depths.items(), 1):
        span = by_id[span_id]
        span.number, span.depth = number, depth
        span.has_failed = bool(span.error) or span_id in judged_bad
    return [by_id[span_id] for span_id in depths]


def _failed_steps(steps: Sequence[Row]) -> list[Row]:
    """In the order in which they ended, since an error spreads from a step to its parents."""
    events = starts_and_ends([step.depth for step in steps])
    return [steps[index] for index, is_end in events if is_end and steps[index].has_failed]


def _asked_for(visit: PageVisit, name: str, items: Sequence[Row]) -> int | None:
    """The number of the turn or step to open at. A link outlives a result that has got shorter."""
    number = visit.number(name) if visit.get(name) else None
    return number if number and number <= len(items) else None


PAGE = Page(
    "result",
    _result,
    ("run", "case", "variant", "repeat", "list", "diff", "turns", "turn", "spans", "span"),
)
