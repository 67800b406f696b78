"""Tells a last row of totals from a case that happens to be named `sum`."""

import re

from .. import cells
from ..grid import Grid
from ..headers import holds_totals
from ..kinds import figures, kind_of_cell

_FIGURE = re.compile(r"[\d\s.,%/$()+-]+(ms|s)?")
_ROUNDING = 0.006


def drop_footers(grid: Grid) -> None:
    while len(grid.places) > 1 and _ends_in_totals(grid):
        grid.notes.append(f"{grid.place(-1)} was left out as a total.")
        for column in (grid.places, *grid.columns.values()):
            column.pop()


def _ends_in_totals(grid: Grid) -> bool:
    last = {header: column[-1] for header, column in grid.columns.items()}
    filled = [header for header, cell in last.items() if not cells.is_missing(cell)]
    if not filled or not holds_totals(str(last[filled[0]])):
        return False
    label, others = cells.word(last[filled[0]]), filled[1:]
    if not others or not all(_FIGURE.fullmatch(str(last[header])) for header in others):
        return False
    gaps = sum(cell is None and None not in grid.columns[h][:-1] for h, cell in last.items())
    adds_up = [_adds_up(grid, header, label) for header in others]
    # The more cells a row lacks, the fewer of its figures have to add up.
    if gaps > 1:
        return any(adds_up) or label != "sum"
    return 2 * sum(adds_up) > len(adds_up) if gaps else all(adds_up)


def _adds_up(grid: Grid, header: str, label: str) -> bool:
    *above, last = grid.columns[header]
    if kind_of_cell(above[0]) in ("truth", "verdict"):
        return cells.status(last) is None or float(cells.status(last) == "passed") == sum(
            cells.status(cell) == "passed" for cell in above
        )
    values = figures(grid, header)
    if len(values) < 2 or kind_of_cell(last) != "number":
        return False
    stated, total = values[-1], sum(values[:-1])
    wanted = [total] if "sum" in label.split() else [total, total / (len(values) - 1)]
    return any(abs(stated - each) <= _ROUNDING * max(1, abs(each)) for each in wanted)
