"""Tells a row of totals from a case that happens to be named `sum`."""

import re
import statistics
from collections.abc import Callable

from ....model import Json
from .. import cells
from ..grid import Grid
from ..headers import singular, words
from ..kinds import figures, kind_of_cell
from ..vocabulary import BARE_TOTAL, MEANS, TOTALS

_FIGURE = re.compile(r"[\d\s.,%/$()+-]+(ms|s)?")
_LONGEST_LABEL = 40
_ROUNDING = 0.006
_STATISTICS: dict[str, list[Callable[[list[float]], float]]] = {
    "min": [min],
    "max": [max],
    "median": [statistics.median],
    "std": [statistics.pstdev, lambda values: statistics.stdev(values) if values[1:] else 0],
}
_ANY_LABEL = re.compile("(?i)" + "|".join(TOTALS | _STATISTICS.keys()))


def mark_totals(grid: Grid) -> None:
    """Leaves out each row of totals, which has a label like `Average` and else only figures."""
    labels = {row: label for row in _labelled_rows(grid) if (label := _label(grid, row))}
    if not labels or len(labels) == len(grid.places):
        return
    cases = [row for row in range(len(grid.places)) if row not in labels]
    found = {row for row, label in labels.items() if _are_totals(grid, row, label, cases)}
    if all(TOTALS.isdisjoint(labels[row]) for row in found):
        return  # A row named `max` is a case, unless a mean or a total stands beside it.
    grid.notes += [f"{grid.place(row)} was left out as a total." for row in sorted(found)]
    # A last row under a bare label has never been part of a run's key, and any other has.
    while (last := len(grid.places) - 1) in found and BARE_TOTAL.fullmatch(_filled(grid, last)[0]):
        found.remove(last)
        for column in (grid.places, *grid.columns.values()):
            column.pop()
    grid.left_out = {grid.places[row] for row in found}


def _labelled_rows(grid: Grid) -> list[int]:
    """A quick search for the few rows that could be totals."""
    first: list[Json] = next(iter(grid.columns.values()), [])
    return [
        row
        for row, cell in enumerate(first)
        if row
        and (
            cell in (None, "-")
            or (type(cell) is str and len(cell) <= _LONGEST_LABEL and _ANY_LABEL.search(cell))
        )
    ]


def _filled(grid: Grid, row: int) -> list[str]:
    return [
        str(column[row]) for column in grid.columns.values() if not cells.is_missing(column[row])
    ]


def _label(grid: Grid, row: int) -> set[str]:
    """The words that say what the row's figures are, if it holds nothing else."""
    label, *others = _filled(grid, row) or [""]
    if not others or len(label) > _LONGEST_LABEL or "?" in label:
        return set()
    if not all(map(_FIGURE.fullmatch, others)):
        return set()
    return {*map(singular, words(label))} & {*TOTALS, *_STATISTICS}


def _are_totals(grid: Grid, row: int, label: set[str], cases: list[int]) -> bool:
    """The more cells a row lacks, the fewer of its figures have to add up."""
    lacking = {h for h, column in grid.columns.items() if cells.is_missing(column[row])}
    figured = [header for header in grid.columns if header not in lacking][1:]
    gaps = sum(all(grid.columns[h][case] is not None for case in cases) for h in lacking)
    written = _filled(grid, row)[0]
    is_bare = row > cases[-1] and BARE_TOTAL.fullmatch(written) is not None
    if is_bare and gaps > 1 and label != {"sum"}:
        return True
    if not gaps and row < cases[-1]:
        return False
    if is_bare and label <= MEANS:
        label = {"total"}  # People put sums, such as that of the costs, in a row of means.
    for block in _blocks(row, cases, len(grid.places)):
        of_block = grid.only([*block, row])
        adds_up = [_adds_up(of_block, header, label) for header in figured]
        if gaps > 1 and is_bare:
            enough = any(adds_up)
        else:
            enough = 2 * sum(adds_up) > len(adds_up) if gaps else all(adds_up)
        # One figure that equals a mean by chance does not make `mean_price` a total.
        if enough and (gaps or sum(adds_up) > 1 or len(words(written)) == 1 or is_bare):
            return True
    return False


def _blocks(row: int, cases: list[int], size: int) -> list[list[int]]:
    """The cases that a row could sum up: all, those since the last such row, or its share."""
    if row < cases[-1]:
        start = max({*range(-1, row)} - {*cases})
        return [block] if len(block := list(range(start + 1, row))) > 1 else []
    since_last = list(range(max({*range(-1, cases[-1])} - {*cases}) + 1, cases[-1] + 1))
    share, turn = len(cases) // (size - 1 - cases[-1]), row - cases[-1] - 1
    parts = (since_last, cases[turn * share : (turn + 1) * share])
    return [cases, *(part for part in parts if 1 < len(part) < len(cases))]


def _adds_up(grid: Grid, header: str, label: set[str]) -> bool:
    """Whether the column's last cell is what the label says of the others."""
    *above, last = grid.columns[header]
    if kind_of_cell(above[0]) in ("truth", "verdict"):
        return cells.status(last) is None or float(cells.status(last) == "passed") == sum(
            cells.status(cell) == "passed" for cell in above
        )
    values = figures(grid, header)
    if len(values) < 2 or kind_of_cell(last) != "number":
        return False
    ways = [way for word in label & _STATISTICS.keys() for way in _STATISTICS[word]]
    if not ways:
        ways += [] if label == {"sum"} else [statistics.fmean]
        ways += [] if label <= MEANS else [sum]
    *parts, stated = values
    return any(abs(stated - way(parts)) <= _ROUNDING * max(1, abs(stated)) for way in ways)
