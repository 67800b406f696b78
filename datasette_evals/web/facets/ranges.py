"""Cuts a span of numbers or of days into ranges with round edges."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal

from ...store.bins import bar_width

MOST_PERIODS = 45

# For each unit: the start of the period that holds a day, and a jump into the next period.
_UNITS: dict[str, tuple[Callable[[date], date], int]] = {
    "day": (lambda day: day, 1),
    "week": (lambda day: day - timedelta(day.weekday()), 7),
    "month": (lambda day: day.replace(day=1), 31),
    "year": (lambda day: day.replace(month=1, day=1), 366),
}


def bin_edges(low: float, high: float, whole: bool) -> list[Decimal]:
    """The first edge is at most `low`, and the last at least `high`."""
    first, last = Decimal(repr(low)), Decimal(repr(high))
    if first == last:
        return [first, last]
    width = bar_width(low, high, least=whole)
    # Whole numbers get an edge past the highest, or the last bar would stand for two of them.
    end = math.floor(last / width) + 1 if whole else math.ceil(last / width)
    return [(width * place).normalize() for place in range(math.floor(first / width), end + 1)]


def period_edges(first: date, last: date) -> tuple[str, list[date]]:
    """The finest unit that gives few enough periods, and their edges, the last after `last`."""
    for unit, (start_of, jump) in _UNITS.items():
        edges = [start_of(first)]
        while edges[-1] <= last and (unit == "year" or len(edges) <= MOST_PERIODS):
            edges.append(start_of(edges[-1] + timedelta(jump)))
        if edges[-1] > last:
            break
    return unit, edges
