"""Ranks series on the cases that all of them answered, and weighs quality against cost."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from ...errors import WrongUsage
from ...sqlfiles import statements
from ..history import History
from ..metric_setups import MetricSetup, metric_setups, new_names
from ..metrics import mean_scores
from ..pairing import ANSWERED, Folded
from ..runs import plain_rows
from ..series import Measurement
from ..statistics import ALPHA, holm, mcnemar, mean_change, pass_rate
from .entrants import labels
from .grid import Row, grid, readers

_SQL = statements(__file__, "leaderboard.sql")
_VERDICTS = {"passed": 1.0, "failed": 0.0}
_FEWEST_FOR_A_MEAN = 3

# What quality can be weighed against, the most telling first. Each is a mean for one case.
SPENDS = ("cost", "tokens", "latency")


class Quality(NamedTuple):
    """A mean or a rate over so many cases, with its 95% interval."""

    value: float
    low: float | None
    high: float | None
    cases: int


@dataclass(eq=False)
class RankedSeries:
    """One series. Its figures are over the shared cases; without a rank, it has none."""

    measurement: Measurement
    label: str
    column: int  # In the rows of the grid.
    answered: int  # Of its own cases.
    errored: int
    rank: int | None = None
    rate: Quality | None = None
    metrics: dict[str, Quality] = field(default_factory=dict)
    quality: Quality | None = None  # The rate or the metric that ranks it.
    wins: int = 0  # The cases in which it did better than the best, and worse.
    losses: int = 0
    p_value: float | None = None  # Against the best, corrected. None for the best itself.
    spend: dict[str, float] = field(default_factory=dict)
    latency_p95: float | None = None
    on_frontier: bool | None = None  # None if what it spends is unknown.

    @property
    def standing(self) -> str:
        if not self.rank:
            return "not ranked"
        if self.p_value is not None and self.p_value < ALPHA:
            return "behind"
        return "best" if self.rank == 1 else "not clearly behind"


class Leaderboard:
    def __init__(
        self,
        history: History,
        chosen: Sequence[Measurement],
        metric: str | None = None,
        against: str | None = None,
    ) -> None:
        """`metric` ranks in place of the pass rate. `against` is one of SPENDS."""
        if against not in (None, *SPENDS):
            raise WrongUsage(f"against must be one of {', '.join(SPENDS)}, not {against!r}.")
        self._conn = history.conn
        self._rules = (
            history.job_of(chosen[0].latest).policy(self._conn).rules(chosen[0].series.suite)
        )
        columns = [r.cases(one) for r, one in zip(readers(history, chosen), chosen, strict=True)]
        self.rows = grid(columns)
        entries = [
            RankedSeries(one, label, place, _count(cases, ANSWERED), _count(cases, ("errored",)))
            for place, (one, label, cases) in enumerate(
                zip(chosen, labels(chosen), columns, strict=True)
            )
        ]
        ranked = _comparable(entries, self.rows)
        self.shared = [row for row in self.rows if ranked and all(_answers(row, e) for e in ranked)]
        self.setups: dict[str, MetricSetup] = metric_setups(
            self._conn, [entry.measurement for entry in ranked], self._rules
        )
        # For the pass rate, under None, and for each metric: each ranked entry's value by case.
        self._values = self._shared_values(ranked)
        self.metrics = sorted(filter(None, self._values))
        self.metric = self._ranking_metric(metric)
        ranked = ranked if self.metric in self._values else []
        for entry in ranked:
            self._measure(entry)
        self.spends = [name for name in SPENDS if any(name in entry.spend for entry in ranked)]
        self.against = against or max(
            self.spends, key=lambda name: sum(name in entry.spend for entry in ranked), default=None
        )
        self.ranked = self._rank(ranked)
        self.entries = self.ranked + [entry for entry in entries if not entry.rank]

    @cached_property
    def sign(self) -> int:
        """-1 if lower is better."""
        return -1 if self.metric and self.setups[self.metric].direction == "lower" else 1

    @property
    def thriftiest(self) -> RankedSeries | None:
        """Of those that are not clearly behind the best, the one that spends least."""
        close = [e for e in self.ranked if e.standing != "behind" and self.against in e.spend]
        return min(close, key=self._spent, default=None)

    @cached_property
    def differing(self) -> set[int]:
        """The places in `rows` of the cases whose verdicts, or ranking scores, differ."""
        scores = [
            self._scores(self.rows, e).get(self.metric, {}) for e in self.entries if self.metric
        ]
        found = set()
        for place, row in enumerate(self.rows):
            statuses = {cell.status for cell in row if cell and cell.status in _VERDICTS}
            numbers = {round(n, 9) for own in scores if (n := own.get(place)) is not None}
            if len(numbers if self.metric else statuses) > 1:
                found.add(place)
        return found

    def _scores(
        self, rows: Sequence[Row], entry: RankedSeries
    ) -> Mapping[str, Mapping[int, float | None]]:
        return mean_scores(self._conn, _cells(rows, entry), new_names(self._rules))

    def _shared_values(
        self, ranked: Sequence[RankedSeries]
    ) -> dict[str | None, dict[RankedSeries, list[float]]]:
        """A case counts for a measure only if every series has a value for it."""
        known: dict[RankedSeries, dict[str | None, Mapping[int, float | None]]] = {}
        for entry in ranked:
            cells = _cells(self.shared, entry)
            verdicts = {
                place: _VERDICTS.get(cell.status) for place, cell in enumerate(cells) if cell
            }
            known[entry] = {None: verdicts}
            known[entry].update(self._scores(self.shared, entry).items())
        values = {}
        for measure in (None, *self.setups):
            columns = (
                [own.get(measure, {}).get(n) for n in range(len(self.shared))]
                for own in known.values()
            )
            if whole := [row for row in zip(*columns, strict=True) if None not in row]:
                values[measure] = dict(
                    zip(ranked, map(list, zip(*whole, strict=True)), strict=True)
                )
        return values

    def _ranking_metric(self, asked: str | None) -> str | None:
        if asked and asked not in self.metrics:
            listed = ", ".join(self.metrics) or "none"
            raise WrongUsage(
                f"The series do not all have the metric {asked!r}. They share: {listed}."
            )
        verdicts = next(iter(self._values.get(None, {}).values()), [])
        if asked or len(verdicts) * 2 >= len(self.shared):
            return asked
        return min(self.metrics, key=lambda name: not self.setups[name].direction, default=None)

    def _measure(self, entry: RankedSeries) -> None:
        if None in self._values:
            verdicts = self._values[None][entry]
            rate = pass_rate(verdicts.count(1), len(verdicts))
            entry.rate = Quality(rate.value or 0.0, rate.low, rate.high, rate.judged)
        for metric in self.metrics:
            scores = self._values[metric][entry]
            mean = mean_change(scores)
            entry.metrics[metric] = Quality(mean.value, mean.low, mean.high, len(scores))
        entry.quality = entry.metrics[self.metric] if self.metric else entry.rate
        repeats = [cell.result_ids for cell in _cells(self.shared, entry) if cell]
        cursor = plain_rows(self._conn, _SQL["spend"], [json.dumps(repeats)])
        by_name = dict(zip(SPENDS, zip(*cursor, strict=True), strict=True))
        amounts = {name: [n for n in own if n is not None] for name, own in by_name.items()}
        entry.spend = {name: fmean(own) for name, own in amounts.items() if own}
        if latencies := sorted(amounts["latency"]):
            entry.latency_p95 = latencies[math.ceil(len(latencies) * 95 / 100) - 1]

    def _rank(self, entries: Sequence[RankedSeries]) -> list[RankedSeries]:
        ranked = sorted(entries, key=lambda e: (-self._merit(e), self._spent(e), e.label))
        for entry in ranked:
            entry.rank = 1 + sum(self._merit(other) > self._merit(entry) for other in ranked)
            if self.against in entry.spend:
                entry.on_frontier = not any(self._beats(other, entry) for other in ranked)
        p_values = [self._against_best(entry, ranked[0]) for entry in ranked[1:]]
        for entry, corrected in zip(ranked[1:], holm(p_values), strict=True):
            entry.p_value = corrected
        return ranked

    def _against_best(self, entry: RankedSeries, best: RankedSeries) -> float:
        values = self._values[self.metric]
        pairs = zip(values[entry], values[best], strict=True)
        gains = [_rounded(own) - _rounded(theirs) for own, theirs in pairs]
        entry.wins = sum(gain * self.sign > 0 for gain in gains)
        entry.losses = sum(gain * self.sign < 0 for gain in gains)
        if not self.metric:
            return mcnemar(entry.losses, entry.wins)
        return (mean_change(gains).p_value or 0.0) if len(gains) >= _FEWEST_FOR_A_MEAN else 1.0

    def _merit(self, entry: RankedSeries) -> float:
        return _rounded(entry.quality.value * self.sign) if entry.quality else -math.inf

    def _spent(self, entry: RankedSeries) -> float:
        return _rounded(entry.spend.get(self.against or "", math.inf))

    def _beats(self, one: RankedSeries, other: RankedSeries) -> bool:
        ours, theirs = ((self._merit(side), -self._spent(side)) for side in (one, other))
        return ours != theirs and ours[0] >= theirs[0] and ours[1] >= theirs[1]


def _comparable(entries: Sequence[RankedSeries], rows: Sequence[Row]) -> list[RankedSeries]:
    """One series that answered few of the cases, as in an outage, must not shrink everyone's."""
    answers = {e: {n for n, row in enumerate(rows) if _answers(row, e)} for e in entries}

    def alike(entry: RankedSeries) -> list[RankedSeries]:
        ours = answers[entry]
        return [other for other in entries if len(ours & answers[other]) * 2 > len(ours)]

    # A series of a few cases is alike to every larger one, so both its size and its company count.
    return max(
        map(alike, entries), key=lambda group: (len(group) * _common(group, answers), len(group))
    )


def _common(group: Sequence[RankedSeries], answers: Mapping[RankedSeries, set[int]]) -> int:
    return len(set.intersection(*map(answers.__getitem__, group))) if group else 0


def _answers(row: Row, entry: RankedSeries) -> bool:
    cell = row[entry.column]
    return bool(cell and cell.status in ANSWERED)


def _cells(rows: Sequence[Row], entry: RankedSeries) -> list[Folded | None]:
    return [row[entry.column] for row in rows]


def _count(cases: Sequence[Folded], statuses: Sequence[str]) -> int:
    return sum(case.status in statuses for case in cases)


def _rounded(value: float) -> float:
    """Equal amounts that were added up in another order must count as equal."""
    return float(f"{value:.12g}")
