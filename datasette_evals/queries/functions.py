"""The SQL functions through which canned queries ask `analysis`. Each returns JSON."""

import json
import re
import sqlite3
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..analysis.naming import check_suite, named_job
from ..analysis.runs import plain_values, run_ids
from ..analysis.search import search
from ..analysis.selection import latest_measurements, latest_runs, with_baseline
from ..analysis.snapshot import current_history
from ..analysis.themes import causes_of_run
from ..errors import WrongUsage
from ..garbage import without_garbage_collection
from ..sqlfiles import statements
from ..store.json_keys import as_number, flattened
from ..text import name_among, parse_share
from . import changing, choosing, over_time
from .judge_agreement import disagreements, judge_rows
from .watching import current_watch

_SQL = statements(__file__, "parts/functions.sql")
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e-?\d+)?%?")
_LABEL_LENGTH = 40
_MOST_ROWS = 1001  # One more than Datasette shows, so that it says when a list is cut.


def register(conn: sqlite3.Connection) -> None:
    for name, function in _FUNCTIONS.items():
        conn.create_function(name, -1, partial(_as_json, function, conn))


def keeps_its_answer(sql: str) -> bool:
    """Whether running it a second time is much quicker than the first."""
    return any(f"{name}(" in sql for name in _OF_WHOLE_RUNS)


def check_parameters(conn: sqlite3.Connection, parameters: Mapping[str, str]) -> None:
    """Raises `WrongUsage` with a helpful message, which an error inside SQLite would lose."""
    supplied = {name: value for name, value in parameters.items() if value}
    check_suite(conn, supplied.get("suite"))
    changing.groups(supplied.get("group"))
    if "base" in supplied or "head" in supplied:
        changing.run_pairs(conn, *map(supplied.get, ("base", "head", "suite", "branch")))
    if "branch" in supplied:
        named_job(current_history(conn), None, supplied["branch"], None)
    if "run" in supplied and "," not in supplied["run"]:  # The leaderboard takes a list.
        latest_runs(current_history(conn), supplied["run"], supplied.get("suite"))
    for name in supplied.keys() & {"threshold", "min_cost"}:
        if not _NUMBER.fullmatch(supplied[name].strip()):
            raise WrongUsage(f"{name} must be a number, such as 0.8, not {supplied[name]!r}.")


def _as_json(function: Callable[..., Any], conn: sqlite3.Connection, *arguments: Any) -> str:
    try:
        with plain_values(conn), without_garbage_collection():
            return json.dumps(function(conn, *[argument or None for argument in arguments]))
    except WrongUsage as problem:
        # Raising would print a traceback and lose the message. The statement still fails, when
        # it reads this as JSON.
        current_watch().problem = str(problem)
        return str(problem)
    except sqlite3.OperationalError as error:
        if str(error) != "interrupted":
            raise
        # Datasette's time limit. Raising would hide that, so stop the calling statement too.
        conn.interrupt()
        return "[null]"


def _series(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[dict[str, Any]]:
    """The series of the named runs, or else of each suite's latest job on the main line."""
    history = current_history(conn)
    chosen = {found.id for found in latest_runs(history, run, suite)}
    return [
        over_time.described(history, replace(one, runs=own))
        for one in latest_measurements(history, run, suite)
        if (own := tuple(found for found in one.runs if found.id in chosen))
    ]


def _runs(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[int]:
    return list(dict.fromkeys(n for one in _series(conn, run, suite) for n in one["runs"]))


def _history(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[int]:
    """The named runs, or else every run, newest first."""
    if not run:
        return run_ids(conn, suite)
    return [found.id for found in latest_runs(current_history(conn), run, suite)]


def _variant(conn: sqlite3.Connection, run: str | None, suite: str | None) -> str | None:
    """The variant of a name such as KEY:VARIANT."""
    return latest_runs(current_history(conn), run, suite)[0].only_variant if run else None


def _search(
    conn: sqlite3.Connection, typed: str | None, run: str | None, suite: str | None
) -> list[Any]:
    most = sys.maxsize if current_watch().wants_every_row else _MOST_ROWS
    only = {"variant": _variant(conn, run, suite)}
    runs = _history(conn, run, suite)
    hits = search(conn, typed, runs, limit=most, condition=_SQL["of_variant"], parameters=only)
    return [
        {
            "result": hit.result_id,
            "field": hit.field,
            "score": hit.row_id if hit.table == "scores" else None,
            "text": "".join(hit.snippet),
            "turn": hit.turn,
            "step": hit.step,
        }
        for hit in hits
    ]


def _themes(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[dict[str, Any]]:
    return [
        {
            "theme": theme.name,
            "key": theme.key,
            "failures": theme.count,
            "baseline": theme.before,
            "change": theme.change,
            "result": theme.failures[0].result_id,
            "score": theme.failures[0].score_id,
        }
        for history in [current_history(conn)]
        for head in latest_runs(history, run, suite)
        for theme in causes_of_run(conn, head, with_baseline(history, head).base_runs).themes
    ]


def _share(conn: sqlite3.Connection, typed: str | None, default: float) -> float:
    return parse_share(str(typed)) if typed else default


def _parameters(conn: sqlite3.Connection, params: str | None) -> dict[str, Any]:
    """A run's parameters as one flat object, with dots between nested keys."""
    found = flattened(json.loads(params or "{}"))
    return {".".join(path): as_number(path, value) for path, value in found}


def _label(conn: sqlite3.Connection, value: Any, *neighbours: Any) -> str:
    """A long value, cut so that it shows where it differs from the values that sort beside it."""
    return name_among(str(value), [str(other) for other in neighbours if other], _LABEL_LENGTH)


def _kept(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that reads whole runs, and whose page, JSON and CSV ask the same."""

    def answer(conn: sqlite3.Connection, *arguments: Any) -> Any:
        recent = current_history(conn).recent
        return recent.get((function, arguments), 0, lambda: function(conn, *arguments))

    return answer


_OF_WHOLE_RUNS: dict[str, Callable[..., Any]] = {
    "evals_changes": changing.changes,
    "evals_score_changes": changing.score_changes,
    "evals_repeated_failures": over_time.repeated_failures,
    "evals_flaky": over_time.flaky,
    "evals_leaderboard": choosing.leaderboard,
    "evals_case_health": choosing.case_health,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _kept(function) for name, function in _OF_WHOLE_RUNS.items()},
    "evals_runs": _runs,
    "evals_history": _history,
    "evals_series": _series,
    "evals_variant": _variant,
    "evals_trend": over_time.trend,
    "evals_case_history": over_time.case_history,
    "evals_share": _share,
    "evals_themes": _themes,
    "evals_disagreements": disagreements,
    "evals_judges": judge_rows,
    "evals_label": _label,
    "evals_search": _search,
    "evals_parameters": _parameters,
}
