"""Finds the header and the cells of a CSV or TSV file, as spreadsheets and people save one."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...errors import Unreadable
from ...model import Json
from ..source import Source
from .grid import Grid
from .headers import known_among

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_WORD = re.compile(r"[^\W\d]{3}")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|average|avg|mean|overall)\W*")

csv.field_size_limit(2**31 - 1)  # The default refuses a cell of 128 KB.


class Layout(NamedTuple):
    delimiter: str
    rows_above: int
    headers: list[str]
    known_headers: int


def find_layout(source: Source) -> Layout:
    """The delimiter and the row that give the most headers that we know or were told of."""
    start = source.head_text.replace("\0", "\ufffd")
    layouts = []
    for delimiter in _DELIMITERS:
        lines = io.StringIO(start)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for position, row in enumerate(islice(rows, _TITLE_ROWS)):
            known = known_among(row, source.options.columns) if len(row) > 1 else 0
            layouts.append(Layout(delimiter, position, [cell.strip() for cell in row], known))
            if known > 2:
                break  # Further down, such words are the rows' own text.
    return max(layouts, key=lambda each: (each.known_headers, -each.rows_above, len(each.headers)))


def grid(source: Source, layout: Layout) -> Grid:
    headers = layout.headers
    width = max((position for position, header in enumerate(headers, 1) if header), default=0)
    kept = [
        (place, row)
        for place, row in islice(_rows(source, layout.delimiter), layout.rows_above + 1, None)
        if any(map(str.strip, row)) and row[:width] != headers[:width]
    ]
    notes = []
    while kept and _is_footer(kept[-1][1], width):
        notes.append(f"Line {kept.pop()[0]} was left out as a total or a note.")
    for place, row in kept:
        if len(row) < width or any(map(str.strip, row[len(headers) :])):
            raise Unreadable(
                f"Line {place} has {len(row)} cells, and the header has {width}. If the file is "
                f"whole, add the missing cells or put quotes around text with {layout.delimiter!r}."
            )
    columns: dict[str, list[Json]] = {}
    for position, header in enumerate(headers):
        cells = [
            row[position] if position < len(row) and row[position].strip() else None
            for _, row in kept
        ]
        if _UNNAMED.fullmatch(header):
            if all(cell is None or cell.strip().isdigit() for cell in cells):
                continue  # Empty, or the index that pandas saves.
            header = f"column {position + 1}"
        if header in columns:
            raise Unreadable(f"Two columns are headed {header!r}. Rename one.")
        columns[header] = cells
    return Grid(columns, [place for place, _ in kept], layout.delimiter, notes)


def _rows(source: Source, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row after the line on which it starts."""
    place = 1
    with source.open_text() as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield place, row
                place = reader.line_num + 1
        except csv.Error as error:
            raise Unreadable(
                f"The row on line {place} is not valid CSV ({error}). If the file is whole, close "
                "each quoted cell and double the quotes inside it."
            ) from error


def _is_footer(row: list[str], width: int) -> bool:
    first, *others = filter(None, map(str.strip, row))
    if _TOTAL.fullmatch(first):
        return not any(_WORD.search(cell) for cell in others)
    return first.startswith("#") and len(row) < width
