"""Reads a column of times, and refuses to guess which of day and month comes first."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone

from ...errors import Unreadable
from ..values import moment
from .cells import is_missing
from .grid import Grid

_SECONDS_FROM, _MILLISECONDS_FROM = 1e9, 1e11  # Since 1970, as pandas saves times in JSON.
_EXCEL_START, _EXCEL_DAYS = datetime(1899, 12, 30), (43_000, 55_000)  # From 2017 to 2050.
_MONTH_FIRST, _DAY_FIRST = _ORDERS = (0, 1)
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-])\d\d?[./-]\d{2,4}\b")


def times(grid: Grid, header: str) -> list[datetime | None]:
    cells = list(map(str, grid.columns[header]))
    distinct = dict.fromkeys(cells)
    readings = {cell: _readings(cell.strip()) for cell in distinct if not is_missing(cell)}
    # One date that works only one way round, such as 25/11/2026, settles its whole column.
    orders = set(_ORDERS).intersection(*filter(None, readings.values()))
    found = {}
    for cell, reading in readings.items():
        if not reading or len({reading[order] for order in orders}) != 1:
            cause = "could be day first or month first" if reading else "is not a time with a date"
            raise grid.fault(
                header, cells.index(cell), f"which {cause}. Write it like 2026-11-02T09:14:13Z."
            )
        found[cell] = reading[min(orders)]
    return list(map(found.get, cells))


def since_1970(amount: float) -> datetime:
    """The size of the amount tells whether it is in seconds or in milliseconds."""
    seconds = amount / 1000 if amount >= _MILLISECONDS_FROM else amount
    return datetime.fromtimestamp(seconds, timezone.utc)


def instant(time: datetime) -> datetime:
    """A time that can be compared with any other."""
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


def _readings(cell: str) -> dict[int, datetime]:
    """The time for each order of day and month in which the cell makes sense."""
    with suppress(ValueError, OverflowError, OSError):
        if (epoch := float(cell)) >= _SECONDS_FROM:
            return dict.fromkeys(_ORDERS, since_1970(epoch))
        if _EXCEL_DAYS[0] < epoch < _EXCEL_DAYS[1]:
            return dict.fromkeys(_ORDERS, _EXCEL_START + timedelta(seconds=round(epoch * 86400)))
    with suppress(Unreadable):
        if iso := moment(cell):
            return dict.fromkeys(_ORDERS, iso)
    numeric = _NUMERIC_DATE.match(cell)
    if not numeric:
        spelled = _parsed(cell, day_first=False)
        return dict.fromkeys(_ORDERS, spelled) if spelled else {}
    return _numeric_readings(cell, numeric)


def _numeric_readings(cell: str, numeric: re.Match[str]) -> dict[int, datetime]:
    """Dates with dots are day first everywhere. dateutil swaps the two where it has to."""
    return {
        order: time
        for order in ([_DAY_FIRST] if numeric[2] == "." else _ORDERS)
        if (time := _parsed(cell, day_first=order == _DAY_FIRST))
        and (time.day if order == _DAY_FIRST else time.month) == int(numeric[1])
    }


def _parsed(cell: str, day_first: bool) -> datetime | None:
    from dateutil.parser import parse

    try:
        # dateutil fills in what a date lacks: two defaults that give one answer prove it whole.
        first, second = (
            parse(cell[:100], default=default, dayfirst=day_first, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return first if first == second else None


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Refuses a zone's abbreviation, which dateutil would ignore or take from this machine."""
    if zone and seconds is None:
        raise ValueError(zone)
    return seconds
