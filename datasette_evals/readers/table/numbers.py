"""Reads a column of numbers, with whichever decimal mark and units it was saved."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..values import number
from .cells import is_missing, plain
from .grid import Grid

PERCENT = {"%": 100.0}

_LONGEST = 40
_NUMBER = re.compile(
    r"\$?\s*(?P<digits>[-+−]?(?:[0-9]{1,3}(?:[ '’][0-9]{3})+)?[0-9.,]{0,40})"
    r"(?P<exponent>[eE][-+]?[0-9]{1,3})?\s*(?P<unit>%|ms|s|\$|USD|)"
)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is 1.234 or 1234.
_GROUPED = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_TIDY = str.maketrans({"−": "-"} | dict.fromkeys(" '’", ""))
_USUAL = re.compile(r"[0-9]{1,15}|0\.[0-9]+")  # These need no thought, and are most cells.


def numbers(
    grid: Grid, header: str, *, units: dict[str, float] | None = None, whole: bool = False
) -> list[float | None]:
    """None for a cell that is no number. `units` gives the divisor for each unit allowed."""
    cells = grid.columns[header]
    short = dict.fromkeys([cell for cell in cells if type(cell) is str and len(cell) <= _LONGEST])
    values = _values(grid, header, list(short), {"": 1.0, **(units or {})}, whole)
    if grid.delimiter:  # Every cell is text, or None.
        return list(map(values.get, cells)) if values else [None] * len(cells)
    return [values.get(cell) if type(cell) is str else number(cell) for cell in cells]


class _Spelled(NamedTuple):
    digits: str
    exponent: str
    unit: str

    def value(self, mark: str, divisors: dict[str, float]) -> float | None:
        is_valid = self.digits.strip("+-.,") and _GROUPED[mark].fullmatch(self.digits)
        if not is_valid or self.unit not in divisors:
            return None
        decimal = self.digits.replace("," if mark == "." else ".", "").replace(",", ".")
        return number(float(decimal + self.exponent) / divisors[self.unit])


def _values(
    grid: Grid, header: str, texts: list[str], divisors: dict[str, float], whole: bool
) -> dict[str, float | None]:
    usual = list(filter(_USUAL.fullmatch, texts))
    values: dict[str, float | None] = dict(zip(usual, map(float, usual), strict=True))
    unusual = _spelled(text for text in texts if text not in values)
    marks = {"."} if "." in "".join(usual) else set()
    marks.update(filter(None, (_decimal_mark(each.digits) for each in unusual.values())))
    for text, spelled in unusual.items():
        if not (marks or whole) and _EITHER_WAY.fullmatch(spelled.digits):
            marks = {_assumed_mark(grid, header, grid.columns[header].index(text))}
        values[text] = spelled.value(_mark(spelled.digits, marks, whole), divisors)
    return values


def _spelled(texts: Iterable[str]) -> dict[str, _Spelled]:
    return {
        text: _Spelled(match["digits"].translate(_TIDY), match["exponent"] or "", match["unit"])
        for text in texts
        if (match := _NUMBER.fullmatch(plain(text)))
    }


def _mark(digits: str, of_column: set[str], whole: bool) -> str:
    """The decimal mark to read one number with."""
    if not _EITHER_WAY.fullmatch(digits):
        return _decimal_mark(digits) or "."
    if whole:
        return "," if "." in digits else "."
    return min(of_column) if len(of_column) == 1 else digits[-4]


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that one number proves its column to use."""
    if digits.lstrip("+-").isdigit() or _EITHER_WAY.fullmatch(digits) or not digits:
        return None
    return next((mark for mark, shape in _GROUPED.items() if shape.fullmatch(digits)), None)


def _assumed_mark(grid: Grid, header: str, row: int) -> str:
    """For a column in which every number could be read two ways: what the other columns use."""
    has_comma = "," in plain(grid.columns[header][row])
    # Spreadsheets write semicolons where the comma is their decimal mark.
    if not has_comma and grid.delimiter != ";":
        return "."
    marks = _marks_of_all_columns(grid)
    if len(marks) == 1:
        return marks.pop()
    if not marks and grid.delimiter == ";":
        return "," if has_comma else "."
    raise grid.fault(
        header,
        row,
        "which could be a decimal or a number of thousands. Save the numbers with a decimal "
        "point and no thousands separator.",
    )


def _marks_of_all_columns(grid: Grid) -> set[str]:
    every_cell = {cell for cells in grid.columns.values() for cell in cells if type(cell) is str}
    spelled = filter(None, (_NUMBER.fullmatch(c) for c in every_cell if len(c) <= _LONGEST))
    return set(filter(None, (_decimal_mark(match["digits"]) for match in spelled)))


def amounts(
    grid: Grid, header: str, *, units: dict[str, float] | None = None, whole: bool = False
) -> list[float | None]:
    """Numbers in a column that may hold nothing else."""
    found = numbers(grid, header, units=units, whole=whole)
    for row, cell in enumerate(grid.columns[header]):
        if found[row] is None and not is_missing(cell):
            raise grid.misfit(header, row, "a plain number. Correct it")
    return found
