"""The SQL functions behind the queries `leaderboard` and `case_health`."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from ..analysis.history import History
from ..analysis.leaderboard.entrants import entrants
from ..analysis.leaderboard.health import PROBLEMS, Health
from ..analysis.leaderboard.ranking import Leaderboard, RankedSeries
from ..analysis.metric_setups import metric_setups
from ..analysis.runs import suites
from ..analysis.series import Measurement
from ..analysis.snapshot import current_history
from ..policy import Policy


def leaderboard(
    conn: sqlite3.Connection, runs: str | None, suite: str | None, metric: str | None
) -> list[dict[str, Any]]:
    history = current_history(conn)
    boards = [
        Leaderboard(history, chosen, metric)
        for chosen in _sets_of_series(history, runs, suite)
        if runs or suite or _is_a_contest(conn, chosen, metric)
    ]
    return [_row(board, entry) for board in boards for entry in board.entries]


def case_health(
    conn: sqlite3.Connection, runs: str | None, suite: str | None
) -> list[dict[str, Any]]:
    history, rows = current_history(conn), []
    for chosen in _sets_of_series(history, runs, suite):
        health = Health(history, chosen)
        of_suite = {"suite": chosen[0].series.suite, "smallest_drop": health.smallest_drop}
        rows.append(
            of_suite | {"problem": "smallest drop", "detail": health.sensitivity, "order": -1}
        )
        rows += [
            of_suite
            | vars(found)
            | {"case": found.case.case_id, "order": PROBLEMS.index(found.problem)}
            for found in health.ailments()
        ]
    return rows


def _sets_of_series(
    history: History, runs: str | None, suite: str | None
) -> Iterator[list[Measurement]]:
    """The named ones, or else those of each suite."""
    for name in [suite] if runs or suite else suites(history.conn):
        if chosen := entrants(history, runs, name):
            yield chosen


def _is_a_contest(conn: sqlite3.Connection, chosen: list[Measurement], metric: str | None) -> bool:
    """Whether a suite that was not asked for by name has series to rank."""
    rules = Policy().rules(chosen[0].series.suite)
    return len(chosen) > 1 and (
        not metric or all(metric in metric_setups(conn, [one], rules) for one in chosen)
    )


def _row(board: Leaderboard, entry: RankedSeries) -> dict[str, Any]:
    series, rate, quality = entry.measurement.series, entry.rate, entry.quality
    return {
        "rank": entry.rank,
        "series": entry.label,
        "variant": series.variant or None,
        "standing": entry.standing,
        "pass_rate": rate and rate.value,
        "ranked_by": board.metric or "pass_rate",
        **(quality._asdict() if quality else {}),
        "p_value": entry.p_value,
        **entry.spend,
        "on_frontier": entry.on_frontier,
        "errored": entry.errored,
        "metrics": {name: mean._asdict() for name, mean in entry.metrics.items()} or None,
        "suite": series.suite,
        "run": entry.measurement.latest.key,
    }
