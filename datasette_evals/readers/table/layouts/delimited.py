"""Splits a CSV or TSV file into cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from ....errors import Unreadable
from ...source import Source
from ..grid import Grid
from . import sheet

_DELIMITERS = ",;\t|"

csv.field_size_limit(2**31 - 1)  # The default refuses a cell of 128 KB.


def find_header(source: Source) -> tuple[sheet.Header, str]:
    """The likeliest header that any delimiter gives, and that delimiter."""
    start = source.head_text.replace("\0", "\ufffd")
    found = []
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        header = sheet.find_header(islice(rows, sheet.TITLE_ROWS), source.options.columns)
        found.append((header, delimiter))
    return max(found, key=lambda each: each[0].likelihood())


def grid(source: Source, header: sheet.Header, delimiter: str) -> Grid:
    rows = islice(_rows(source, delimiter), header.rows_above + 1, None)
    return sheet.grid(header.cells, rows, delimiter)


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
