"""Counts each run's numbers in narrow ranges, from which a histogram of any runs is added up.

A histogram's bars are 1, 2 or 5 times a power of ten wide, and get wider as runs are added. The
stored ranges divide each of those widths, so that none of them lies across the edge of a bar.
"""

import json
import math
import sqlite3
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from ..sqlfiles import statements

MOST_BARS = 20
LARGEST = 1e300  # A histogram leaves out what is further from 0.

_SQL = statements(__file__, "sql/bins.sql")
_as_json = json.JSONEncoder(separators=(",", ":")).encode


def bar_width(low: float, high: float, least: int = 0) -> Decimal:
    """The narrowest round width at which so many bars cover the numbers."""
    needed = max((Decimal(repr(high)) - Decimal(repr(low))) / MOST_BARS, Decimal(least))
    widths = (Decimal(step).scaleb(needed.adjusted()) for step in (1, 2, 5, 10))
    return next(width for width in widths if width >= needed)


def binned(numbers: Iterable[float]) -> str:
    """Two lists as JSON: the start of each range, and how many of the numbers lie in it.

    The lowest and the highest number each start a range, so that a histogram knows its ends.
    """
    ordered = sorted(numbers)
    ordered = ordered[bisect_left(ordered, -LARGEST) : bisect_right(ordered, LARGEST)]
    are_few = len(ordered) <= MOST_BARS or ordered[0] == ordered[-1]
    ranges = Counter(ordered) if are_few else _ranges(ordered)
    return _as_json([list(ranges), list(ranges.values())])


def _ranges(ordered: list[float]) -> dict[float, int]:
    low, high = ordered[0], ordered[-1]
    width = bar_width(low, high)
    step = width / 2 if width.as_tuple().digits[0] == 2 else width  # The next width is 5.
    edges = _edges(step, *(math.floor(Decimal(repr(end)) / step) for end in (low, high)))
    starts = [low, *edges, high]
    places = [*(bisect_left(ordered, start) for start in starts), len(ordered)]
    counts = (end - first for first, end in pairwise(places))
    return {start: count for start, count in zip(starts, counts, strict=True) if count}


@lru_cache(maxsize=1024)
def _edges(step: Decimal, first: int, last: int) -> list[float]:
    return [float(step * place) for place in range(first + 1, last + 1)]


class _Binning(list[float]):
    """`binned`, as an aggregate function of SQLite's."""

    step = list.append

    def finalize(self) -> str:
        return binned(self)


def record_bins(conn: sqlite3.Connection, *, of_scores: bool = True) -> None:
    """In a stage or a database that has none yet. A stage has binned its scores as they came."""
    conn.create_aggregate("evals_binned", 1, _Binning)  # type: ignore[arg-type]
    for column in ("latency_s", "cost_usd"):
        conn.execute(_SQL["of_results"].format(column=column))
    conn.execute(_SQL["of_spans"])
    if of_scores:
        conn.execute(_SQL["of_scores"])
