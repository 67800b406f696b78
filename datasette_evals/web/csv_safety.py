"""Keeps the cells of Datasette's CSV from being taken for spreadsheet formulas."""

import re

from ..text import spreadsheet_safe

# The csv module would refuse a long output, and it is only the start of a cell that changes.
_CELL = re.compile(r'"(?P<quoted>[^"]*(?:""[^"]*)*)"|[^,\r\n]+')
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")


def without_formulas(rows: str) -> str:
    """Takes and returns whole rows."""
    return _CELL.sub(_safe_cell, rows)


def _safe_cell(cell: re.Match[str]) -> str:
    if cell["quoted"] is not None:
        return f'"{spreadsheet_safe(cell["quoted"])}"'
    return cell[0] if _NEGATIVE_NUMBER.fullmatch(cell[0]) else str(spreadsheet_safe(cell[0]))
