"""Reads each sheet of an Excel workbook as the CSV file that it would be saved as."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain

from ....errors import Unreadable
from ...faults import cannot_unpack
from ...limits import check_size
from ...source import Source
from ..grid import Grid
from . import sheet

Row = Sequence[object]


def recognises(source: Source) -> bool:
    return source.head.startswith(b"PK") and b"xl/" in source.head and b".xml" in source.head


def grids(source: Source) -> Iterator[Grid]:
    for title, typed in _sheets(source):
        rows = _as_text(typed)
        header = sheet.find_header(rows[: sheet.TITLE_ROWS], source.options.columns)
        numbered = list(enumerate(rows, 1))[header.rows_above + 1 :]
        found = sheet.grid(header.cells, numbered, ";" if _has_decimal_commas(typed) else ",")
        found.title = title
        yield found


def _sheets(source: Source) -> list[tuple[str, list[Row]]]:
    from openpyxl import load_workbook

    with source.open() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles and other parts that we skip.
        try:
            check_size(sum(m.file_size for m in zipfile.ZipFile(file).infolist()), unpacked=True)
            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                for each in book.worksheets:
                    each.reset_dimensions()  # Some programs state a wrong size, which cuts rows.
                return [(each.title, list(each.values)) for each in book.worksheets]
        except (zipfile.BadZipFile, SyntaxError, KeyError) as error:
            raise cannot_unpack(error) from error
        except (TypeError, ValueError) as error:
            raise Unreadable(f"The workbook cannot be read ({error}). Save it as CSV.") from error


def _as_text(typed: list[Row]) -> list[list[str]]:
    rows = [["" if cell is None else str(cell) for cell in row] for row in typed]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) if any(row) else [] for row in rows]


def _has_decimal_commas(typed: list[Row]) -> bool:
    """Where numbers were typed as text, as in `0,85`, the text `1.250` is no fraction."""
    cells = list(chain.from_iterable(typed))
    return float not in map(type, cells) and any(str(cell).startswith("0,") for cell in cells)
