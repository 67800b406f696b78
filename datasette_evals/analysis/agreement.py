"""How well a judge agrees with people, and what the pass rate would be if people had judged."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import NormalDist

from .statistics import Rate, pass_rate, wilson_bounds

_UNEVEN = NormalDist().inv_cdf(0.99)  # One truly random sample in 100 is called uneven.


@dataclass(frozen=True)
class Confusion:
    """Counts of results, by the judge's verdict and the reviewers'."""

    both_pass: int = 0
    both_fail: int = 0
    missed_failures: int = 0  # The judge passed them; reviewers fail them.
    false_alarms: int = 0  # The judge failed them; reviewers pass them.

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> "Confusion":
        """From pairs of whether the judge passed a result, and whether the reviewers did."""
        seen = Counter(pairs)
        return cls(seen[True, True], seen[False, False], seen[True, False], seen[False, True])

    @property
    def total(self) -> int:
        return self.both_pass + self.both_fail + self.missed_failures + self.false_alarms

    @property
    def agreement(self) -> Rate:
        return pass_rate(self.both_pass + self.both_fail, self.total)

    @property
    def miss_rate(self) -> Rate:
        """The share of real failures that the judge passes."""
        return pass_rate(self.missed_failures, self.missed_failures + self.both_fail)

    @property
    def false_alarm_rate(self) -> Rate:
        """The share of good answers that the judge fails."""
        return pass_rate(self.false_alarms, self.false_alarms + self.both_pass)

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. None where both sides always gave one and the same verdict."""
        by_judge = self.both_pass + self.missed_failures
        by_people = self.both_pass + self.false_alarms
        by_chance = by_judge * by_people + (self.total - by_judge) * (self.total - by_people)
        if by_chance == self.total**2:
            return None
        return (self.agreement.passed * self.total - by_chance) / (self.total**2 - by_chance)


def between_reviewers(votes: Iterable[tuple[int, int]]) -> Confusion:
    """From each result's numbers of passing and failing votes.

    Every pair of reviewers counts in both orders, so with two a result, kappa is Fleiss's.
    """
    both_pass = both_fail = split = 0
    for passes, fails in votes:
        both_pass += passes * (passes - 1)
        both_fail += fails * (fails - 1)
        split += passes * fails
    return Confusion(both_pass, both_fail, split, split)


@dataclass(frozen=True)
class Stratum:
    """The results that got one verdict from the judge, and a random sample of them."""

    judge_passed: bool
    size: int
    sampled: int
    passed: int  # By the reviewers, in the sample.


@dataclass(frozen=True)
class RateEstimate:
    value: float
    low: float
    high: float


def corrected_rate(strata: Sequence[Stratum]) -> RateEstimate | None:
    """The share that reviewers would pass, with a 95% interval. None with nothing sampled.

    The rate is estimated apart among the judge's passes and among its fails, whose sizes are
    known. The strata's Wilson intervals are joined by adding the squares of their reaches on each
    side (Newcombe's method, or MOVER), which stays sound when a stratum shows no error at all.
    """
    if not any(stratum.sampled for stratum in strata):
        return None
    total = sum(stratum.size for stratum in strata)
    parts = [(stratum.size / total, _rate_within(stratum)) for stratum in strata]
    value = math.fsum(weight * rate.value for weight, rate in parts)
    below = math.hypot(*[weight * (rate.value - rate.low) for weight, rate in parts])
    above = math.hypot(*[weight * (rate.high - rate.value) for weight, rate in parts])
    return RateEstimate(value, max(0.0, value - below), min(1.0, value + above))


def pooled(strata: Iterable[Stratum]) -> list[Stratum]:
    """One stratum for each verdict of the judge."""
    alike = defaultdict(list)
    for stratum in strata:
        alike[stratum.judge_passed].append((stratum.size, stratum.sampled, stratum.passed))
    return [Stratum(said, *map(sum, zip(*counts, strict=True))) for said, counts in alike.items()]


def is_evenly_drawn(counts: Sequence[tuple[int, int]]) -> bool:
    """Whether one random draw from all these groups could well have given these counts.

    Each pair is a group's size and how many of it were sampled. This is Pearson's chi-squared
    test, with the Wilson-Hilferty approximation of its tail.
    """
    share = sum(sampled for _, sampled in counts) / sum(size for size, _ in counts)
    if len(counts) == 1 or share == 1:
        return True
    freedom = len(counts) - 1
    squares = sum((sampled - size * share) ** 2 / size for size, sampled in counts)
    variance = 2 / (9 * freedom)
    cube_root = math.pow(squares / (share * (1 - share)) / freedom, 1 / 3)
    return cube_root <= 1 - variance + _UNEVEN * math.sqrt(variance)


def _rate_within(stratum: Stratum) -> RateEstimate:
    if not stratum.sampled:  # The judge's verdicts are used, and all of them could be wrong.
        return RateEstimate(float(stratum.judge_passed), 0.0, 1.0)
    # The more of a stratum was read, the less is left to chance.
    unread = (stratum.size - stratum.sampled) / max(1, stratum.size - 1)
    low, high = wilson_bounds(stratum.passed, stratum.sampled, math.sqrt(unread))
    return RateEstimate(stratum.passed / stratum.sampled, low, high)


@dataclass(frozen=True)
class BestThreshold:
    value: float
    lower_is_better: bool
    agreement: Rate


def best_threshold(
    scores: Iterable[tuple[float, bool]], lower_is_better: bool, current: float | None
) -> BestThreshold | None:
    """The cut between scores that agrees with the most reviews; of equals, the nearest `current`.

    `scores` are pairs of a score and whether reviewers passed it.
    """
    ordered = sorted(scores)
    groups = [(value, [good for _, good in same]) for value, same in groupby(ordered, _score)]
    # With the cut below every score, all pass, or all fail if lower is better.
    agreeing = sum(good != lower_is_better for _, good in ordered)
    cuts = []
    for (below, verdicts), (above, _) in pairwise(groups):
        agreeing += sum(1 if good == lower_is_better else -1 for good in verdicts)
        # A score that equals the threshold passes.
        fits = current is not None and (
            below <= current < above if lower_is_better else below < current <= above
        )
        cut = current if current is not None and fits else _round_number_between(below, above)
        cuts.append((-agreeing, abs(cut - (current or 0)), cut))
    if not cuts or len({good for _, good in ordered}) < 2:
        return None
    most, _, cut = min(cuts)
    return BestThreshold(cut, lower_is_better, pass_rate(-most, len(ordered)))


def _score(pair: tuple[float, bool]) -> float:
    return pair[0]


def _round_number_between(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return next((n for places in range(16) if low < (n := round(middle, places)) < high), middle)
