"""Where the marks of the chart of quality against cost go. Places are percentages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.leaderboard.ranking import Leaderboard, RankedSeries

_MARGIN = 0.07
_LOGARITHMIC_FROM = 8  # The ratio of the highest amount to the lowest.
_TICKS = 4
_LONGEST_LABEL = 36
_LETTER_WIDTH, _LINE_HEIGHT = 0.7, 6  # On a wide screen; a narrow one shows no labels.


class Axis:
    def __init__(self, values: Sequence[float], may_be_logarithmic: bool = False) -> None:
        self.low, self.high = min(values), max(values)
        self.is_logarithmic = may_be_logarithmic and 0 < self.low * _LOGARITHMIC_FROM <= self.high

    def at(self, value: float) -> float:
        # Halved, so that the range of two huge scores does not overflow.
        low, high, own = (
            math.log(n) if self.is_logarithmic else n / 2 for n in (self.low, self.high, value)
        )
        share = (own - low) / (high - low) if high > low else 0.5
        return round(100 * (share + _MARGIN) / (1 + 2 * _MARGIN), 1)

    @property
    def ticks(self) -> list[float]:
        """Round values within the range."""
        span = self.high - self.low
        if not 1e-12 * abs(self.high) < span < math.inf:
            return [self.low]
        if self.is_logarithmic:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            ticks = [digit * 10.0**power for power in powers for digit in (1, 3)]
            ticks = [tick for tick in ticks if self.low <= tick <= self.high]
            return ticks[:: math.ceil(len(ticks) / (_TICKS + 1))]
        unit = 10.0 ** math.floor(math.log10(span / _TICKS))
        step = next(unit * n for n in (1, 2, 5, 10) if span / (unit * n) <= _TICKS + 1)
        return [
            n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]


@dataclass
class Dot:
    entry: RankedSeries
    x: float
    y: float  # From the top, as are the ends of its interval.
    ends: Sequence[float]
    label_side: str | None = None  # Left and above, or right and below. None if it has no room.


class Scatter:
    """Better is always up."""

    def __init__(self, board: Leaderboard) -> None:
        against, self._sign = board.against or "", board.sign
        marks = [
            (entry, entry.spend[against], [n for n in entry.quality[:3] if n is not None])
            for entry in board.ranked
            if entry.quality and against in entry.spend
        ]
        self.across = Axis([spent for _, spent, _ in marks] or [0], may_be_logarithmic=True)
        self.up = Axis([n for _, _, heights in marks for n in heights] or [0])
        self.dots = [
            Dot(entry, self.across.at(spent), self.y(height), list(map(self.y, ends)))
            for entry, spent, (height, *ends) in marks
        ]
        _place_labels(self.dots)

    def y(self, value: float) -> float:
        return round(100 - self.up.at(value), 1) if self._sign > 0 else self.up.at(value)

    @property
    def frontier(self) -> str:
        corners = sorted((dot.x, dot.y) for dot in self.dots if dot.entry.on_frontier)
        return " ".join(f"{x:g},{y:g}" for x, y in corners)


def _place_labels(dots: Sequence[Dot]) -> None:
    """The frontier's come first. A label covers no dot and no other label."""
    taken = [(dot.x - 1, dot.x + 1, dot.y) for dot in dots]
    for dot in sorted(dots, key=lambda dot: not dot.entry.on_frontier):
        width = min(len(dot.entry.label), _LONGEST_LABEL) * _LETTER_WIDTH
        boxes = {
            "left": (dot.x - 1.2 - width, dot.x - 1.2, dot.y - 5),
            "right": (dot.x + 1.2, dot.x + 1.2 + width, dot.y + 5),
        }
        for side, (start, end, y) in boxes.items():
            is_free = not any(
                a < end and start < b and abs(y - c) < _LINE_HEIGHT for a, b, c in taken
            )
            if is_free and start >= 0 and end <= 100:
                dot.label_side = side
                taken.append((start, end, y))
                break
