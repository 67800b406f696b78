"""Series ranked, their quality against their cost, and their answers case by case."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from ...analysis.history import History
from ...analysis.leaderboard import entrants
from ...analysis.leaderboard.grid import Row, first_cell
from ...analysis.leaderboard.ranking import SPENDS, Leaderboard
from ...analysis.naming import UnknownRun
from ...analysis.series import Measurement
from ...analysis.snapshot import current_history
from ...errors import WrongUsage
from ...sqlfiles import statements
from ...text import name_among
from . import reviews
from .scatter import Scatter
from .summaries import listed_results
from .visit import Page, PageVisit, Problem

_SQL = statements(__file__, "sql/leaderboard.sql")
_CELLS, _FEWEST_ROWS = 90, 3
_MOST_OFFERED = 20
_LABEL_LENGTH, _LONGEST_LIST = 70, 1500
_SUITES_SEARCHED = 30


def _leaderboard(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    history = current_history(conn)
    suites = list(dict.fromkeys(s for job in reversed(history.jobs) for s in sorted(job.by_suite)))
    try:
        chosen = _chosen(history, visit, suites)
        if not chosen:
            return {"suites": sorted(suites), "board": None}
        board = Leaderboard(history, chosen, visit.get("metric"), visit.choice("against", SPENDS))
    except UnknownRun:
        raise
    except WrongUsage as error:
        raise Problem(400, "That address has a mistake", str(error)) from None
    only_differing = bool(visit.choice("only", ("differing",)))
    pager = visit.pager(max(_FEWEST_ROWS, _CELLS // len(chosen)))
    rows = _rows(conn, board, only_differing)
    if review := visit.choice("review", reviews.FILTERS):
        keeps = reviews.case_filter(conn, review)
        rows = [row for row in rows if any(keeps(cell) for cell in row if cell)]
    listed = pager.of(rows)
    cells = [cell.result_id for row in listed.items for cell in row if cell]
    names = {entry: entrants.name_of(entry.measurement) for entry in board.entries}
    labels = [entry.label for entry in board.entries]
    # Each link that adds or leaves out a series names all the others.
    may_edit = sum(map(len, names.values())) <= _LONGEST_LIST
    return {
        "suites": sorted(suites),
        "suite": chosen[0].series.suite,
        "board": board,
        "names": names,
        "titles": {
            entry: name_among(entry.label, labels, _LABEL_LENGTH) for entry in board.entries
        },
        "may_edit": may_edit,
        "offered": _offered(history, chosen) if may_edit else [],
        "chart": Scatter(board),
        "listed": listed,
        "results": listed_results(conn, cells),
    }


def _chosen(history: History, visit: PageVisit, suites: Sequence[str]) -> list[Measurement]:
    """With nothing asked for, those of the newest suite that has a choice to make."""
    if visit.get("run") or visit.get("suite"):
        return entrants.entrants(history, visit.get("run"), visit.get("suite"))
    newest: list[Measurement] = []
    for suite in suites[:_SUITES_SEARCHED]:
        if len(chosen := entrants.entrants(history, None, suite)) > 1:
            return chosen
        newest = newest or chosen
    return newest


def _offered(history: History, chosen: Sequence[Measurement]) -> list[tuple[str, str, Measurement]]:
    """The suite's other configurations, each with its name and its label."""
    taken = set(map(entrants.configuration, chosen))
    known = entrants.configurations(history, chosen[0].series.suite)
    others = [one for one in known if entrants.configuration(one) not in taken][:_MOST_OFFERED]
    labels = entrants.labels([*others, *chosen])
    return [(entrants.name_of(one), label, one) for one, label in zip(others, labels, strict=False)]


def _rows(conn: Connection, board: Leaderboard, only_differing: bool) -> list[Row]:
    """By name: first where the series differ, then where they all fail."""
    ids = json.dumps([first_cell(row).case_id for row in board.rows])
    names = dict(map(tuple, conn.execute(_SQL["names"], [ids])))

    def place(number: int) -> tuple[bool, bool, str, str]:
        row = board.rows[number]
        all_passed = all(cell.status == "passed" for cell in row if cell)
        case = first_cell(row)
        return number not in board.differing, all_passed, names[case.case_id], case.case_key

    numbers = board.differing if only_differing else range(len(board.rows))
    return [board.rows[number] for number in sorted(numbers, key=place)]


PAGE = Page(
    "leaderboard", _leaderboard, ("suite", "run", "metric", "against", "only", "review", "page")
)
