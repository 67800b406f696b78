"""Reads a column as numbers, verdicts or lists, however a spreadsheet spelled them."""

import re
from contextlib import suppress
from unicodedata import normalize

from ...errors import Unreadable
from ...model import Json, Status
from ..json_stream import parsed
from ..values import number, text, texts
from .grid import Grid
from .headers import normalised

_MISSING = frozenset({"", "nan", "none", "null", "n/a", "na", "#n/a", "<na>", "nat", "-", "–", "—"})
_NO_ERROR = _MISSING | {"false", "no", "0", "0.0", "[]", "{}"}
# With the words for true and false that Excel writes in its commonest languages.
_YES = "true yes y 1 1.0 1,0 wahr vrai verdadero vero verdadeiro waar"
_NO = "false no n 0 0.0 0,0 falsch faux falso onwaar"
TRUTHS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_WORDS: dict[Status, str] = {
    "passed": f"pass passed ok success correct ✓ ✔ ✅ {_YES}",
    "failed": f"fail failed failure incorrect wrong ✗ ✘ ❌ {_NO}",
    "errored": "error errored exception timeout",
    "skipped": "skip skipped",
    "unscored": "unscored",
}
_STATUSES = {word: status for status, words in _WORDS.items() for word in words.split()}

_NUMBER = re.compile(
    r"\$?\s*(?P<digits>[-+−]?(?:[0-9]{1,3}(?:[ '’][0-9]{3})+)?[0-9.,]{0,40})"
    r"(?P<exponent>[eE][-+]?[0-9]{1,3})?\s*(?P<unit>%|ms|s|\$|USD|)"
)
_LONGEST_NUMBER = 40
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is 1.234 or 1234.
_GROUPED = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_TIDY = str.maketrans({"−": "-"} | dict.fromkeys(" '’", ""))
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,][0-9]+)?")
_PYTHON_STRING = re.compile(r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\"""")


def _plain(cell: str) -> str:
    """Full-width digits and letters, and no-break spaces, as their ordinary forms."""
    return normalize("NFKC", cell).strip()


def word(cell: Json) -> str:
    return "" if cell is None else _plain(str(cell)).lower().rstrip(".\ufe0f")


def is_missing(cell: Json) -> bool:
    return word(cell) in _MISSING


def status(cell: Json) -> Status | None:
    """None for a cell that is not a verdict."""
    return "unscored" if is_missing(cell) else _STATUSES.get(word(cell))


def statuses(grid: Grid, header: str) -> list[Status]:
    found = []
    for row, cell in enumerate(grid.columns[header]):
        if (verdict := status(cell)) is None:
            raise grid.fault(
                header,
                row,
                f"which is not a verdict. Write pass, fail, error or skip, or {_keep(header)}.",
            )
        found.append(verdict)
    return found


def _keep(header: str) -> str:
    return f"keep the column as it is with --column metadata={normalised(header)}"


def errors(grid: Grid, header: str) -> list[str | None]:
    return [None if word(cell) in _NO_ERROR else text(cell) for cell in grid.columns[header]]


def numbers(
    grid: Grid, header: str, *, units: dict[str, float] | None = None, whole: bool = False
) -> list[float | None]:
    """None for a cell that is no number. `units` gives the divisor for each unit allowed."""
    cells = grid.columns[header]
    matches = [
        _NUMBER.fullmatch(_plain(cell))
        if type(cell) is str and len(cell) <= _LONGEST_NUMBER
        else None
        for cell in cells
    ]
    spellings = [match["digits"].translate(_TIDY) if match else "" for match in matches]
    marks = set(filter(None, map(_decimal_mark, set(spellings))))
    divisors = {"": 1.0, **(units or {})}
    found = []
    for row, (match, digits) in enumerate(zip(matches, spellings, strict=True)):
        if not match:
            found.append(number(cells[row]))
            continue
        mark = _decimal_mark(digits) or "."
        if _EITHER_WAY.fullmatch(digits):
            if whole:
                mark = "," if "." in digits else "."
            else:
                marks = marks or {_assumed_mark(grid, header, row)}
                mark = min(marks) if len(marks) == 1 else digits[-4]
        if match["unit"] in divisors and digits.strip("+-.,") and _GROUPED[mark].fullmatch(digits):
            plain = digits.replace("," if mark == "." else ".", "").replace(",", ".")
            found.append(number(float(plain + (match["exponent"] or "")) / divisors[match["unit"]]))
        else:
            found.append(None)
    return found


def spelling(cell: Json) -> str:
    """A cell without what saving it again may change: how a number or a truth is written."""
    written = normalize("NFC", text(cell) or "").strip()
    if len(written) > _LONGEST_NUMBER:
        return written
    if match := _NUMBER.fullmatch(_plain(written)):
        digits = match["digits"].translate(_TIDY).replace(",", ".")
        with suppress(ValueError):
            return f"{float(digits + (match['exponent'] or '')):.15g}"
    return str(TRUTHS.get(written.lower(), written))


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that one number proves its column to use."""
    if digits.lstrip("+-").isdigit() or _EITHER_WAY.fullmatch(digits) or not digits:
        return None
    return next((mark for mark, shape in _GROUPED.items() if shape.fullmatch(digits)), None)


def _assumed_mark(grid: Grid, header: str, row: int) -> str:
    """For a column in which every number could be read two ways: what the other columns use."""
    has_comma = "," in _plain(grid.columns[header][row])
    # Spreadsheets write semicolons where the comma is their decimal mark.
    if not has_comma and grid.delimiter != ";":
        return "."
    every_cell = {cell for cells in grid.columns.values() for cell in cells if type(cell) is str}
    marks = set(filter(None, map(_decimal_mark, filter(_PLAIN_NUMBER.fullmatch, every_cell))))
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


def amounts(
    grid: Grid, header: str, *, units: dict[str, float] | None = None, whole: bool = False
) -> list[float | None]:
    """Numbers in a column that may hold nothing else."""
    found = numbers(grid, header, units=units, whole=whole)
    for row, cell in enumerate(grid.columns[header]):
        if found[row] is None and not is_missing(cell):
            raise grid.fault(
                header,
                row,
                f"which is not a plain number. Correct it, or {_keep(header)}.",
            )
    return found


def as_metadata(grid: Grid, header: str) -> list[Json]:
    """A column of a CSV file is typed as JSON would have it, if all its cells agree."""
    cells = [cell.strip() if type(cell) is str else cell for cell in grid.columns[header]]
    if not grid.delimiter:
        return cells
    distinct = set(cells) - {None}
    if all(cell.lower() in ("true", "false") for cell in distinct):
        return [cell and TRUTHS[cell.lower()] for cell in cells]
    if all(map(_PLAIN_NUMBER.fullmatch, distinct)):
        with suppress(Unreadable):  # Numbers that could be read two ways stay as written.
            return [
                int(n) if n is not None and n.is_integer() else n for n in numbers(grid, header)
            ]
    return cells


def listed(cell: Json, separators: str | None = None) -> list[str]:
    """A list, also as JSON, pandas or NumPy write one into a cell."""
    if type(cell) is not str:
        return [] if is_missing(cell) else texts(cell)
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return texts(parsed(cell))
        except ValueError:
            if not _PYTHON_STRING.sub("", cell).strip("[], \n"):
                from ast import literal_eval

                with suppress(SyntaxError):
                    return [literal_eval(item) for item in _PYTHON_STRING.findall(cell)]
    items = re.split(f"[{separators}]", cell) if separators else [cell]
    return [item.strip() for item in items if item.strip()]
