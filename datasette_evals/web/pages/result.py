"""One result, with all that is known about it. Its text is shown whole."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from ... import links
from ...sqlfiles import statements
from .display import parsed
from .filters import Filter
from .listing import ordered_results
from .rows import Row, grouped, rows
from .summaries import listed_results, results_of_cases
from .visit import Page, PageVisit, Problem, run_or_problem

_SQL = statements(__file__, "sql/result.sql")
_TURNS, _SPANS, _MOST_SIBLINGS = 60, 60, 30


def _result(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    run = run_or_problem(conn, visit.required("run"))
    siblings = results_of_cases(conn, run, [visit.required("case")])
    wanted = visit.get("variant") or "", visit.number("repeat")
    found = next((one for one in siblings if (one.variant or "", one.repeat) == wanted), None)
    if not found:
        advice = "This run has no result with that case, variant and repeat."
        raise Problem(404, "No such result", advice, [run])
    parts = {
        name: rows(conn, _SQL[name], {"result": found.id})
        for name in ("result", "case", "scores", "passages", "turns", "spans", "attachments")
    }
    spans = _depth_first(parts["spans"])
    span_names = {span.id: span.name for span in spans}
    for score in parts["scores"]:
        score.span = span_names.get(score.span_id)
    calls = parsed(parts["result"][0].tool_calls)
    calls_in_turns = [call for turn in parts["turns"] for call in parsed(turn.tool_calls)]
    order = [place.result_id for place in ordered_results(conn, run, Filter())]
    place = order.index(found.id)
    around = listed_results(conn, order[max(0, place - 1) : place + 2])
    return {
        "run": run,
        "result": parts["result"][0],
        "case": parts["case"][0],
        "scores": parts["scores"],
        "span_scores": grouped(parts["scores"], "span_id"),
        "tool_calls": [] if calls == calls_in_turns else calls,
        "passages": parts["passages"],
        "attachments": {file.key: file.media_type for file in parts["attachments"]},
        "turns": visit.pager(_TURNS, "turns").of(parts["turns"]),
        "spans": visit.pager(_SPANS, "spans").of(spans),
        "whole_span": visit.number("span") if visit.get("span") else None,
        "trace_s": max(((s.offset_s or 0) + (s.duration_s or 0) for s in spans), default=0),
        "show_diff": visit.choice("diff", ("1",)),
        "siblings": siblings[:_MOST_SIBLINGS],
        "position": place + 1,
        "previous": _path(around[order[place - 1]]) if place else None,
        "next": _path(around[order[place + 1]]) if place + 1 < len(order) else None,
    }


def _path(result: Row) -> str:
    return links.result(result.run, result.case_key, result.variant, result.repeat)


def _depth_first(spans: Sequence[Row]) -> list[Row]:
    """Each span before its children, with its `depth`. A span in a cycle starts a tree."""
    children = grouped(spans, "parent_id")
    ordered: dict[int, Row] = {}
    for root in (*children[None], *spans):
        pending = [(root, 0)]
        while pending:
            span, depth = pending.pop()
            if span.id not in ordered:
                span.depth = depth
                ordered[span.id] = span
                pending += [(child, depth + 1) for child in reversed(children[span.id])]
    return list(ordered.values())


PAGE = Page(
    "result", _result, ("run", "case", "variant", "repeat", "diff", "turns", "spans", "span")
)
