"""Digests of a table's rows that outlast its being saved again. Run keys depend on them."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from unicodedata import normalize

from ....errors import Unreadable
from ....model import Json, JsonObject
from ...values import text
from ..grid import Grid
from ..headers import normalised
from ..numbers import PERCENT, numbers
from ..times import instant
from ..vocabulary import TRUTHS

_ANY_UNIT = PERCENT | dict.fromkeys(("ms", "s", "$", "USD"), 1.0)
_TRUTHS = {word: str(truth) for word, truth in TRUTHS.items()}
_LONGEST_TRUTH = max(map(len, TRUTHS))


def row_fingerprints(
    grid: Grid, time_header: str | None, times: list[datetime | None]
) -> list[bytes]:
    """The order of columns does not count, nor how a header, a number or a time is spelled."""
    grid, columns = _keyed_columns(grid), []
    for header in sorted(grid.columns, key=normalised):
        if header == time_header:
            stamps = {time: str(instant(time).timestamp()) if time else "" for time in set(times)}
            cells = list(map(stamps.__getitem__, times))
        else:
            cells = _spellings(grid, header)
        key = normalised(header)
        columns.append([cell and f"{key}={cell}\0" for cell in cells])
    return [
        hashlib.sha256("".join(row).encode("utf-8", "surrogatepass")).digest()[:12]
        for row in zip(*columns, strict=True)
    ]


def _keyed_columns(grid: Grid) -> Grid:
    """Each of a row's `scores` or `metrics` counts as a column, and any other object as a cell."""
    columns = {h: cells for h, cells in grid.columns.items() if h not in grid.unkeyed}
    keyed = Grid(columns, grid.places, grid.delimiter)
    if holders := [h for h in columns if h in ("scores", "metrics") and not grid.delimiter]:
        rows: list[JsonObject] = [{} for _ in grid.places]
        for header in holders:
            for row, cell in zip(rows, columns.pop(header), strict=True):
                row.update(_score_cells(cell) if type(cell) is dict else {header: cell})
        keyed.add(rows, list(dict.fromkeys(chain.from_iterable(rows))))
    return keyed


def _score_cells(scores: JsonObject) -> Iterator[tuple[str, Json]]:
    for metric, score in scores.items():
        parts = score if type(score) is dict and "score" in score else {"score": score}
        for part, cell in parts.items():
            yield f"scores.{metric}" if part == "score" else f"scores.{metric}_{part}", cell


def _spellings(grid: Grid, header: str) -> list[str]:
    cells = grid.columns[header]
    try:
        values = numbers(grid, header, units=_ANY_UNIT)
    except Unreadable:
        values = [None] * len(cells)
    spellings = [
        normalize("NFC", cell if type(cell) is str else text(cell) or "").strip()
        if value is None
        else f"{value:.15g}"
        for cell, value in zip(cells, values, strict=True)
    ]
    return [
        _TRUTHS.get(cell.lower(), cell) if len(cell) <= _LONGEST_TRUTH else cell
        for cell in spellings
    ]
