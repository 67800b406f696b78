"""What a column's cells are, whatever its header says."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from ...errors import Unreadable
from ...model import Json
from . import cells
from .grid import Grid
from .headers import names_a_system, names_an_outcome
from .numbers import PERCENT, numbers
from .vocabulary import TRUTHS

Kind = Literal["blank", "object", "list", "number", "truth", "verdict", "text"]

_SAMPLE = 200
_SAMPLE_OF_KEYS = 20
_KINDS: dict[type, Kind] = {dict: "object", list: "list", bool: "truth"}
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
    return _kind_of_text(cell) if type(cell) is str else _KINDS.get(type(cell), "number")


def _kind_of_text(cell: str) -> Kind:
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


def are_case_keys(keys: Iterable[str]) -> bool:
    """Whether the keys are ids such as `q1` or questions, unlike `easy`, `gpt-4` or `recall@5`."""
    some = list(islice(keys, _SAMPLE_OF_KEYS))
    return is_prose(some) or all(
        re.search(r"[\d?]", key) and not (names_a_system(key) or names_an_outcome(key))
        for key in some
    )


def _is_placeholder(cell: Json) -> bool:
    if type(cell) is str:
        return len(cell) <= _LONGEST_WORD and cells.is_missing(cell)
    return bool(cell != cell)  # pandas saves an empty cell as NaN.
