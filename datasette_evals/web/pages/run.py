"""One run: its totals, then its cases with the failures first, as a list or by variant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any
from urllib.parse import unquote, urlencode

from ... import links
from ...analysis.baseline import without_history
from ...analysis.comparison import Comparison
from ...analysis.pairing import Folded, Pair
from ...analysis.runs import StoredRun
from ...analysis.selection import with_baseline
from ...analysis.snapshot import current_history
from ...analysis.statistics import rate_of
from ...sqlfiles import statements
from . import filters, themes
from .listing import BY_SCORE, CASE_ON_VARIANT, PARAMETERS, ListedResult, Listing
from .rows import Row, grouped, rows, rows_for
from .summaries import folded, listed_results, results_of_cases
from .verdicts import Budget
from .visit import Page, PageVisit, run_or_problem

_SQL = statements(__file__, "sql/run.sql")
_MOST_TOTALS = 20  # Of metrics, of variants, and of tags and directories.
_QUICK_TO_PAIR = 50_000  # Results.
_CHOICES = ("metric", "variant", "provider", "tag", "directory", "key")


@dataclass(frozen=True)
class ListedCase:
    """A case on one variant, and the one of its repeats that stands for it."""

    case: Folded
    result_id: int
    heading: str | None


def _run(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    visit, run = _asked_for(conn, visit)
    history = current_history(conn)
    job, budget = history.job_of(run), Budget(history)
    whole, verdict = budget.verdict(job), budget.verdict(job, run.suite)
    runs = with_baseline(history, run)
    if run.name in history.unjudged:
        runs = without_history(runs)
    parts = verdict.parts if verdict else ()
    (facts,) = rows(conn, _SQL["facts"], {"run": run.id})
    listing = Listing(conn, visit, run)
    is_quick = sum(one.total for one in runs.head_runs) <= _QUICK_TO_PAIR
    comparison = Comparison.of(runs) if is_quick else None
    listed = visit.pager(listing.page_size).of(listing.lines)
    entries = _entries(conn, run, {place.case_key for place in listed.items}, listing.places)
    lines = [entries[place.case_key, place.variant or ""] for place in listed.items]
    shown = entries.values() if listing.is_matrix else lines
    groups = rows(conn, _SQL["groups"], {"run": run.id})
    theme = listing.only.values.get("theme")
    return {
        "run": run,
        "facts": facts,
        "rate": rate_of(run),
        "comparison": comparison,
        "visit": visit,
        "job": job,
        "whole": whole,
        "part": next((part for part in parts if part.runs.head_runs == runs.head_runs), None),
        "series": runs,
        "changes": _changes(comparison),
        "themes": history.recent.get(
            ("themes", run, runs, theme), 0, lambda: themes.of_run(conn, run, comparison, theme)
        ),
        "metrics": listing.metrics,
        "variants": rows(conn, _SQL["variants"], {"run": run.id}),
        "groups": groups,
        "directories": {group.name: group for group in groups if group.kind == "directory"},
        "most_totals": _MOST_TOTALS,
        "choices": filters.choices(conn, [run.id], _CHOICES),
        "sorts": _sorts(facts, listing.metrics[:_MOST_TOTALS]),
        "sorted_metric": (visit.get("sort") or "").partition(BY_SCORE)[2],
        "listed": listed,
        "may_be_matrix": listing.may_be_matrix,
        "is_matrix": listing.is_matrix,
        "counts": listing.counts(),
        "list_settings": urlencode(visit.settings),
        "lines": lines,
        "cells": entries,
        "results": _results(conn, shown, listing.only),
        "flat": {"run": run.key, **listing.only.flat},
    }


def _asked_for(conn: Connection, visit: PageVisit) -> tuple[PageVisit, StoredRun]:
    """KEY:VARIANT is the run under a filter on that variant. `job` says in which of its jobs."""
    key, colon, variant = unquote(visit.key).partition(":")
    in_job = f"{key}@{visit.get('job')}" if visit.get("job") else key
    run = run_or_problem(conn, in_job + colon + variant)
    named = {"variant": run.only_variant, "job": run.job_key}
    arguments = {**visit.arguments, **{name: value for name, value in named.items() if value}}
    path = links.run(key.partition("@")[0])
    return replace(visit, path=path, arguments=arguments), replace(run, only_variant=None)


def _changes(comparison: Comparison | None) -> dict[int, Pair]:
    """By result, the pairs that regressed or were fixed."""
    if not comparison or not comparison.base:
        return {}
    flipped = comparison.cases("regressed") + comparison.cases("fixed")
    return {result: pair for pair in flipped for result in pair.latest.result_ids}


def _sorts(facts: Row, metrics: Sequence[Row]) -> dict[str, str]:
    sorts = {f"{BY_SCORE}{m.metric}": f"Worst {m.metric}" for m in metrics if m.mean is not None}
    if facts.cost_usd is not None:
        sorts["cost"] = "Most expensive"
    if facts.latency_s is not None:
        sorts["latency"] = "Slowest"
    return sorts


def _entries(
    conn: Connection, run: StoredRun, case_keys: set[str], places: Sequence[ListedResult]
) -> dict[tuple[str, str], ListedCase]:
    """Every variant of these cases, whether or not the filters leave it."""
    chosen = {CASE_ON_VARIANT(place): place for place in places if place.case_key in case_keys}
    entries = {}
    for key, of_case in grouped(results_of_cases(conn, run, case_keys), "key").items():
        for variant, repeats in grouped(of_case, "variant").items():
            case = folded(repeats, run.passes_needed)
            place = chosen.get((key, variant)) or ListedResult(case.result_id, key, variant, None)
            entries[key, variant or ""] = ListedCase(case, place.result_id, place.heading)
    return entries


def _results(
    conn: Connection, entries: Iterable[ListedCase], only: filters.Filter
) -> dict[int, Row]:
    """Under a filter on a metric or a theme, a row gives that reason rather than the first one."""
    results = listed_results(conn, (entry.result_id for entry in entries))
    for name in filter(only.values.get, ("theme", "metric")):
        for score in rows_for(conn, _SQL[f"failures_of_{name}"], results, **only.values):
            vars(results[score.result_id]).update(vars(score))
    return results


PAGE = Page("run", _run, (*PARAMETERS, "page"))
