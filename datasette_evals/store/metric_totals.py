"""Works out a run's rows of `run_metrics` and its scores' bins, as the scores go by.

SQL would have to sort every score to group them, which takes three times as long.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress, repeat
from operator import eq
from typing import Any

from .bins import binned
from .columns import Columns

Names = tuple[str | None, str | None]  # A result's variant and provider.


@dataclass
class _Tally:
    values: "array[float]" = field(default_factory=lambda: array("d"))
    values_verdicts: list[int | None] = field(default_factory=list)  # One for each value.
    verdicts: Counter[int | None] = field(default_factory=Counter)
    thresholds: set[float | None] = field(default_factory=set)
    judges: set[str | None] = field(default_factory=set)
    # Passing below the threshold, or failing above it, is a vote for lower being better.
    votes: int = 0

    def absorb(self, other: "_Tally") -> None:
        self.values += other.values
        self.values_verdicts += other.values_verdicts
        self.verdicts += other.verdicts
        self.thresholds |= other.thresholds
        self.judges |= other.judges
        self.votes += other.votes

    def cells(self) -> dict[str, Any]:
        values, thresholds = self.values, self.thresholds - {None}
        judges = sorted(judge for judge in self.judges if judge is not None)
        return {
            "mean": sum(values) / len(values) if values else None,
            "scored": len(values),
            "left_out": self.verdicts.total() - len(values),
            "passed": self.verdicts[1],
            "failed": self.verdicts[0],
            "min_value": min(values, default=None),
            "max_value": max(values, default=None),
            "threshold": thresholds.pop() if len(thresholds) == 1 else None,
            "judge_model": ", ".join(judges[:1] + judges[1:][-1:]) if judges else None,
        }

    def bins(self) -> Iterator[dict[str, Any]]:
        for verdict in dict.fromkeys(self.values_verdicts):
            own = compress(self.values, map(eq, self.values_verdicts, repeat(verdict)))
            yield {"measure": "scores.value", "passed": verdict, "bins": binned(own)}


class MetricTotals:
    def __init__(self) -> None:
        self._totals: dict[tuple[Names, str], _Tally] = defaultdict(_Tally)

    def add(self, scores: Columns, names: Mapping[int, Names]) -> None:
        """`names` are those of each result, by its id."""
        places = defaultdict(list)
        owners = map(names.__getitem__, scores.get("result_id", ()))
        for place, group in enumerate(zip(owners, scores.get("metric", ()), strict=True)):
            places[group].append(place)
        for group, own in places.items():
            values, thresholds, verdicts, judges = (
                [column[place] for place in own] if column else [None] * len(own)
                for column in map(scores.get, ("value", "threshold", "passed", "judge_model"))
            )
            self._totals[group].absorb(_tally_of(values, thresholds, verdicts, judges))

    def rows(
        self, run_id: int, stored_names: Mapping[Names, Names], lower_is_better: Collection[str]
    ) -> dict[str, list[dict[str, Any]]]:
        """By table. `stored_names` says how the names that `add` was given are stored."""
        united: dict[tuple[str | None, str | None, str], _Tally] = defaultdict(_Tally)
        votes: Counter[str] = Counter()
        for (names, metric), totals in self._totals.items():
            united[(*stored_names[names], metric)].absorb(totals)
            votes[metric] += totals.votes
        metrics, bins = [], []
        for variant, provider, metric in sorted(united, key=lambda names: [n or "" for n in names]):
            tally = united[variant, provider, metric]
            group = {"run_id": run_id, "variant": variant, "provider": provider, "metric": metric}
            is_lower_better = int(metric in lower_is_better or votes[metric] > 0)
            metrics.append(group | {"lower_is_better": is_lower_better} | tally.cells())
            bins += [group | row for row in tally.bins()]
        return {"run_metrics": metrics, "_run_bins": bins}


def _tally_of(
    values: list[Any], thresholds: list[Any], verdicts: list[Any], judges: list[Any]
) -> _Tally:
    votes = [
        (value < threshold) == passed
        for value, threshold, passed in zip(values, thresholds, verdicts, strict=True)
        if value is not None and threshold is not None and passed is not None and value != threshold
    ]
    # A reader plugin may give NaN, which is not equal to itself and is stored as NULL.
    is_number = [value is not None and value == value for value in values]
    numbers, of_numbers = array("d", compress(values, is_number)), compress(verdicts, is_number)
    votes_over = 2 * votes.count(True) - len(votes)
    return _Tally(numbers, [*of_numbers], Counter(verdicts), {*thresholds}, {*judges}, votes_over)
