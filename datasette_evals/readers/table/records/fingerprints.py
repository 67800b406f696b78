"""Digests of a table's rows that outlast its being saved again. Run keys depend on them."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from unicodedata import normalize

from ....errors import Unreadable
from ....model import Json, JsonObject, Run
from ...values import text
from ..grid import Grid
from ..headers import normalised
from ..numbers import PERCENT, numbers
from ..times import instant
from ..vocabulary import TRUTHS

_ANY_UNIT = PERCENT | dict.fromkeys(("ms", "s", "$", "USD"), 1.0)
_TRUTHS = {word: str(truth) for word, truth in TRUTHS.items()}
_LONGEST_TRUTH = max(map(len, TRUTHS))


Moments = list[datetime | None]


class Keys:
    """Gives each run of a table an identity, from the cells of its rows as they were written."""

    def __init__(
        self,
        grid: Grid,
        as_written: Grid,
        time_header: str | None,
        moments: Moments,
        time_in_name: datetime | None,
    ) -> None:
        self.places = grid.places
        self.left_out = as_written.left_out
        self.time_in_name = time_in_name
        self.has_keyed_times = time_header not in as_written.unkeyed
        times = _times_as_written(grid, as_written, time_header, moments)
        digests = _row_digests(as_written, time_header, times)
        self.by_place = dict(zip(as_written.places, digests, strict=True))

    def give(self, run: Run, rows: list[int], own_id: str | None) -> None:
        own = [self.by_place[place] for place in dict.fromkeys(self.places[row] for row in rows)]
        left_out = self.left_out if len(rows) == len(self.places) else ()
        content = hashlib.sha256(
            b"".join(sorted([*own, *map(self.by_place.__getitem__, left_out)]))
        )
        is_dated = run.started_at and self.has_keyed_times
        if self.time_in_name and not is_dated:  # Equal answers on two days are two runs.
            content.update(self.time_in_name.isoformat().encode())
        run.content = content.hexdigest()
        # An id such as `1` recurs between files, so the first row joins it.
        if own_id and is_dated:
            run.ids = [f"{own_id} {own[0].hex()}"]


def _times_as_written(
    grid: Grid, as_written: Grid, header: str | None, moments: Moments
) -> Moments:
    if as_written.left_out and header and header in as_written.columns:
        by_cell = dict(zip(map(str, grid.columns[header]), moments, strict=True))
        return [by_cell.get(str(cell)) for cell in as_written.columns[header]]
    return list(map(dict(zip(grid.places, moments, strict=True)).get, as_written.places))


def _row_digests(grid: Grid, time_header: str | None, times: Moments) -> list[bytes]:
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
        _add_scores(keyed, {header: columns.pop(header) for header in holders})
    return keyed


def _add_scores(grid: Grid, holders: dict[str, list[Json]]) -> None:
    rows: list[JsonObject] = [{} for _ in grid.places]
    for header, column in holders.items():
        for row, cell in zip(rows, column, strict=True):
            row.update(_score_cells(cell) if type(cell) is dict else {header: cell})
    grid.add(rows, list(dict.fromkeys(chain.from_iterable(rows))))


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
