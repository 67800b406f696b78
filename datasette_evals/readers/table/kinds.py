"""What a column's cells are, whatever its header says."""

import re
from itertools import islice
from typing import Literal

from ...errors import Unreadable
from ...model import Json
from . import cells
from .grid import Grid
from .numbers import PERCENT, numbers
from .vocabulary import TRUTHS

Kind = Literal["blank", "object", "list", "number", "truth", "verdict", "text"]

_SAMPLE = 200
_SCALES = (1, 5, 10, 100)
_LONGEST_WORD = 40
_SENTENCE = re.compile(r"\s\S+\s|[\u3040-\u9fff]{8}")  # Chinese and Japanese have no spaces.
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,' ’]*([eE][-+]?\d+)? ?%?")


def sample(column: list[Json]) -> list[Json]:
    filled = (cell for cell in column if cell is not None and not _is_placeholder(cell))
    return list(islice(filled, _SAMPLE))


def kind(column: list[Json]) -> Kind:
    """The kind of most cells, as one odd cell among many is a slip."""
    found = list(map(kind_of_cell, sample(column)))
    return max(dict.fromkeys(found), key=found.count, default="blank")


def kind_of_cell(cell: Json) -> Kind:
    if type(cell) is dict:
        return "object"
    if type(cell) is list:
        return "list"
    if type(cell) is not str:
        return "truth" if type(cell) is bool else "number"
    if cell[:1] == "[" and cell[-1] == "]":
        return "list"
    if len(cell) > _LONGEST_WORD:
        return "text"
    if _NUMBER.fullmatch(cells.plain(cell)):
        return "number"
    if cells.word(cell) in TRUTHS:
        return "truth"
    return "text" if cells.status(cell) is None else "verdict"


def is_prose(column: list[Json]) -> bool:
    found = sample(column)
    sentences = sum(type(cell) is str and bool(_SENTENCE.search(cell)) for cell in found)
    return 2 * sentences > len(found)


def figures(grid: Grid, header: str) -> list[float]:
    """A column's numbers, or none if they could be read in two ways."""
    try:
        return [value for value in numbers(grid, header, units=PERCENT) if value is not None]
    except Unreadable:
        return []


def scale(values: list[float]) -> int | None:
    """The top of the smallest usual scale of scores that holds these values."""
    if not values or min(values) < 0:
        return None
    return next((top for top in _SCALES if max(values) <= top), None)


def _is_placeholder(cell: Json) -> bool:
    if type(cell) is str:
        return len(cell) <= _LONGEST_WORD and cells.is_missing(cell)
    return bool(cell != cell)  # pandas saves an empty cell as NaN.
