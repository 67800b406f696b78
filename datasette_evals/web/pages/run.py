"""One run: its totals, then its cases with the failures first, as a list or by variant."""

from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from ...analysis.comparison import Comparison
from ...analysis.pairing import Folded, folded_cases
from ...analysis.runs import Run
from ...analysis.statistics import pass_rate
from ...sqlfiles import statements
from . import filters
from .listing import BY_SCORE, ordered_results
from .rows import Row, rows
from .summaries import against_baseline, listed_results, metric_totals
from .visit import Page, Visit, run_or_problem

_SQL = statements(__file__, "sql/run.sql")
_ROWS, _CELLS, _MOST_COLUMNS = 50, 100, 20
_MOST_TOTALS = 20  # Of metrics, of variants, and of tags and directories.
_CHOICES = ("metric", "variant", "provider", "tag", "directory", "key")


@dataclass(slots=True)
class Entry:
    """A case on one variant, and the one of its repeats that stands for it."""

    case: Folded
    result_id: int
    heading: str | None = None


def _run(conn: Connection, visit: Visit) -> dict[str, Any]:
    run = run_or_problem(conn, visit.key)
    (facts,) = rows(conn, _SQL["facts"], {"run": run.id})
    metrics = metric_totals(conn, [run.id], filters.Filter())
    only = filters.result_filter(conn, visit)
    comparison = against_baseline(conn, run)
    cases = _cases(conn, run, comparison)
    entries = _entries(conn, visit, run, cases, only, metrics)
    may_be_matrix = 1 < len(run.variants) <= _MOST_COLUMNS and not visit.get("variant")
    is_matrix = visit.choice("view", ("list", "matrix")) != "list" and may_be_matrix
    if is_matrix:
        first_of_case = {entry.case.case_key: entry for entry in reversed(entries)}
        lines = [entry for entry in entries if first_of_case[entry.case.case_key] is entry]
        listed = visit.pager(_CELLS // len(run.variants)).of(lines)
        cells = _cells(listed.items, entries, cases)
    else:
        listed, cells = visit.pager(_ROWS).of(entries), {}
    groups = rows(conn, _SQL["groups"], {"run": run.id})
    return {
        "run": run,
        "facts": facts,
        "rate": pass_rate(run.passed, run.passed + run.failed + run.errored),
        "comparison": comparison,
        "changes": _changes(comparison),
        "metrics": metrics,
        "variants": rows(conn, _SQL["variants"], {"run": run.id}),
        "groups": groups,
        "directories": {group.name: group for group in groups if group.kind == "directory"},
        "most_totals": _MOST_TOTALS,
        "choices": filters.choices(conn, [run.id], _CHOICES),
        "sorts": _sorts(facts, metrics[:_MOST_TOTALS]),
        "sorted_metric": (visit.get("sort") or "").partition(BY_SCORE)[2],
        "listed": listed,
        "may_be_matrix": may_be_matrix,
        "is_matrix": is_matrix,
        "cells": cells,
        "results": listed_results(conn, [e.result_id for e in (*listed.items, *cells.values())]),
        "flat": {"run": run.key, **only.flat},
    }


def _cases(conn: Connection, run: Run, comparison: Comparison | None) -> list[Folded]:
    if comparison and comparison.base:
        return [pair.head for pair in comparison.pairs if pair.head]
    return folded_cases(conn, run)


def _changes(comparison: Comparison | None) -> dict[int, str]:
    """Which results belong to a case that regressed or was fixed."""
    if not comparison or not comparison.base:
        return {}
    flipped = [pair for pair in comparison.pairs if pair.group in ("regressed", "fixed")]
    return {result: pair.group for pair in flipped for result in pair.latest.result_ids}


def _sorts(facts: Row, metrics: Sequence[Row]) -> dict[str, str]:
    sorts = {f"{BY_SCORE}{m.metric}": f"Worst {m.metric}" for m in metrics if m.mean is not None}
    if facts.cost_usd is not None:
        sorts["cost"] = "Most expensive"
    if facts.latency_s is not None:
        sorts["latency"] = "Slowest"
    return sorts


def _entries(
    conn: Connection,
    visit: Visit,
    run: Run,
    cases: Sequence[Folded],
    only: filters.Filter,
    metrics: Sequence[Row],
) -> list[Entry]:
    """The cases that have a repeat that the filters leave, each at its first such repeat."""
    directions = {BY_SCORE + metric.metric: metric.lower_is_better for metric in metrics}
    sort = visit.choice("sort", ("cost", "latency", *directions))
    by_directory = bool(visit.choice("group", ("directory",)))
    lower = directions.get(sort, False)
    results = ordered_results(
        conn, run, only, sort, lower_is_better=lower, by_directory=by_directory
    )
    case_of = {result_id: case for case in cases for result_id in case.result_ids}
    entries: dict[int, Entry] = {}
    for result_id, heading in results:
        case = case_of[result_id]
        if case.result_ids[0] not in entries:
            entries[case.result_ids[0]] = Entry(case, result_id, heading)
    if sort:
        return list(entries.values())
    # A case that passed with one failing repeat comes after those that failed.
    return sorted(
        entries.values(),
        key=lambda entry: (not entry.heading, entry.heading or "", entry.case.status == "passed"),
    )


def _cells(
    lines: Sequence[Entry], entries: Sequence[Entry], cases: Sequence[Folded]
) -> dict[tuple[str, str], Entry]:
    """Every variant of the listed cases, whether or not the filters leave it."""
    keys = {line.case.case_key for line in lines}
    unfiltered = [Entry(case, case.result_id) for case in cases if case.case_key in keys]
    return {
        (entry.case.case_key, entry.case.variant or ""): entry
        for entry in (*unfiltered, *entries)
        if entry.case.case_key in keys
    }


PAGE = Page("run", _run, (*filters.ON_RESULTS, "sort", "group", "view", "page"))
