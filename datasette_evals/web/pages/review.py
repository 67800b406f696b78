"""Reviewing: a queue's results one at a time, or without a run, the queues to choose from."""

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any, NamedTuple

from ...analysis.baseline import by_runs, runs_of
from ...analysis.runs import StoredRun
from ...analysis.selection import latest_measurements
from ...analysis.snapshot import current_history
from ...reviews import FILE_NAME, spreadsheet
from ...reviews.form import LONGEST_NOTE
from ...sqlfiles import statements
from ...store.answers import answers
from . import filters, listing, queues
from .display import parsed
from .queues import QueuedResult
from .rows import grouped, rows
from .visit import Page, PageVisit, Problem, run_or_problem

_SQL = statements(__file__, "sql/review.sql")
_RESULT_SQL = statements(__file__, "sql/result.sql")
_RUNS, _RECENT = 30, 20
_SCORES_OF_METRIC = 5
# The judge's reasons share this many characters. The result's own page has them in full.
_ALL_REASONS, _SHORTEST_REASON = 16_000, 100
_END = "end"
_FILE = {"name": FILE_NAME, "columns": spreadsheet.COLUMNS, "guard": spreadsheet.NEEDS_GUARD}


class Offered(NamedTuple):
    """A row in the list of queues: one run, or a series' shards and attempts."""

    runs: list[StoredRun]
    failures: int


def _review(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    if not visit.get("run"):
        listed = visit.pager(_RUNS).of(_newest_series(conn, visit.get("suite")))
        return {
            "file": _FILE,
            "listed": listed,
            "offered": [_offered(conn, visit, runs) for runs in listed.items],
            "recent": rows(conn, _SQL["recent"], {"limit": _RECENT}),
        }
    run = run_or_problem(conn, visit.required("run"))
    is_random = bool(visit.get("queue"))
    runs = queues.covered_runs(conn, visit, run)
    everything = queues.all_results(conn, visit, runs)
    queue = queues.queued(conn, visit, runs, everything)
    waiting = [item for item in queue if not (item.is_sampled if is_random else item.is_reviewed)]
    # A list of reviewed results is for reading them again, so it skips none.
    is_rereading = visit.get("review") not in (None, "unreviewed")
    item = _chosen(visit, run, everything, queue, queue if is_rereading else waiting)
    here = visit.without("at").without("from")
    position = queue.index(item) + 1 if item in queue else 0
    return {
        "file": _FILE,
        "run": next(one for one in runs if one.key == item.run_key) if item else run,
        "runs": runs,
        "queue": here,
        "list_settings": {n: v for n, v in here.settings.items() if n in listing.PARAMETERS},
        "is_random": is_random,
        "is_blind": visit.choice("judge", ("hidden", "shown")) == "hidden"
        or (is_random and not visit.get("judge")),
        "total": len(queue),
        "done": len(queue) - len(waiting),
        "position": position,
        "previous": queue[position - 2].place if position > 1 else None,
        "next": queue[position].place if position < len(queue) else None,
        "end": _END,
        **(_subject(conn, item) if item else {}),
    }


def _newest_series(conn: Connection, suite: str | None) -> list[list[StoredRun]]:
    """The newest job's, which may be a pull request's, and then each suite's on the main line."""
    history = current_history(conn)
    job = history.newest_job(suite)
    newest = history.measurements(job, suite) if job else []
    on_main = sorted(latest_measurements(history, None, suite), key=lambda one: one.series)
    groups = [*by_runs(newest), *by_runs(on_main)]
    found = (list(runs_of(group, history)) for group in groups)
    return list({tuple(run.id for run in runs): runs for runs in found}.values())


def _offered(conn: Connection, visit: PageVisit, runs: list[StoredRun]) -> Offered:
    if not (runs[1:] and any(run.errored for run in runs)):
        return Offered(runs, sum(run.failed + run.errored for run in runs))
    failing = replace(visit, arguments={"status": filters.FAILING})
    results = queues.all_results(conn, failing, runs)
    return Offered(runs, len(queues.queued(conn, failing, runs, results)))


def _chosen(
    visit: PageVisit,
    run: StoredRun,
    everything: dict[int, QueuedResult],
    queue: Sequence[QueuedResult],
    waiting: Sequence[QueuedResult],
) -> QueuedResult | None:
    """`at` names a result. `from` asks for the first that waits, from that one on."""
    if place := visit.get("at"):
        if found := next((item for item in everything.values() if item.place == place), None):
            return found
        advice = "This run has no result with that case, variant and repeat."
        raise Problem(404, "No such result", advice, [run])
    if visit.get("from") == _END:
        return None
    start = next((n for n, item in enumerate(queue) if item.place == visit.get("from")), 0)
    ahead = set(queue[start:])
    return next((item for item in waiting if item in ahead), None)


def _subject(conn: Connection, item: QueuedResult) -> dict[str, Any]:
    (answer,) = answers(conn, [item.result_id])
    parts = {
        name: rows(conn, _RESULT_SQL[name], {"result": item.result_id})
        for name in ("result", "scores", "passages", "turns", "attachments")
    }
    (result,) = parts["result"]
    calls_in_turns = [call for turn in parts["turns"] for call in parsed(turn.tool_calls)]
    scores = grouped(parts["scores"], "metric")
    shown_scores = sum(len(of_metric[:_SCORES_OF_METRIC]) for of_metric in scores.values())
    return {
        "item": item,
        "answer": answer,
        "result": result,
        "turns": parts["turns"],
        "passages": parts["passages"],
        "tool_calls": [] if calls_in_turns else parsed(result.tool_calls),
        "attachments": {file.key: file.media_type for file in parts["attachments"]},
        # In the tool's order: with the failing ones first, the order would give the verdict away.
        "metrics": [] if answer.only_metric else [metric for metric in answer.verdicts if metric],
        "scores": {**scores, None: scores.get(answer.only_metric, [])},
        "longest_note": LONGEST_NOTE,
        "most_scores": _SCORES_OF_METRIC,
        "longest_reason": max(_SHORTEST_REASON, _ALL_REASONS // max(1, shown_scores)),
    }


PAGE = Page("review", _review, ("suite", "page", "at", "from", "judge", *queues.PARAMETERS))
