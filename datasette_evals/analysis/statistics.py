"""Intervals and tests, in pure Python because they also run in the browser."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..model import JUDGED

ALPHA = 0.05
_Z = 1.959963984540054  # The normal quantile at 1 - ALPHA / 2.


@dataclass(frozen=True)
class Rate:
    """A pass rate with its 95% Wilson interval. With nothing judged, all three are None."""

    passed: int
    judged: int
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class MeanChange:
    """The mean of paired differences, its 95% t interval, and the two-sided p-value."""

    value: float
    low: float | None
    high: float | None
    p_value: float | None


def pass_rate(passed: int, judged: int) -> Rate:
    if not judged:
        return Rate(0, 0, None, None, None)
    return Rate(passed, judged, passed / judged, *wilson_bounds(passed, judged))


def rate_of(totals: Any) -> Rate:
    """Of a run, or of anything else that has a count for each status."""
    return pass_rate(totals.passed, sum(getattr(totals, status) for status in JUDGED))


def wilson_bounds(passed: int, judged: int, spread: float = 1) -> tuple[float, float]:
    """`spread` scales the standard error, as for a sample that is much of its population."""
    z = _Z * spread
    centre = (passed + z**2 / 2) / (judged + z**2)
    reach = z * math.sqrt(passed * (judged - passed) / judged + z**2 / 4) / (judged + z**2)
    return centre - reach if passed else 0.0, centre + reach if passed < judged else 1.0


def mcnemar(regressed: int, fixed: int) -> float:
    """The exact two-sided p-value: how often fair coins split at least this unevenly."""
    if regressed == fixed:
        return 1.0
    return min(1.0, 2 * _beta_cdf(0.5, max(regressed, fixed), min(regressed, fixed) + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value corrected for their number, in the order given."""
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[place] * (len(p_values) - rank)))
        corrected[place] = highest
    return corrected


def binomial_tail(hits: int, tries: int, chance: float) -> float:
    """The chance of at least so many hits."""
    return _beta_cdf(chance, hits, tries - hits + 1) if hits else 1.0


def mean_change(differences: Sequence[float]) -> MeanChange:
    size = len(differences)
    mean = math.fsum(differences) / size
    if size < 2:
        return MeanChange(mean, None, None, None)
    error = math.hypot(*[value - mean for value in differences]) / math.sqrt(size * (size - 1))
    if not error:
        return MeanChange(mean, mean, mean, 0.0 if mean else 1.0)
    reach = error * _t_quantile(size - 1)
    return MeanChange(mean, mean - reach, mean + reach, _t_tails(mean / error, size - 1))


def chance_of_at_least(hits: int, group: int, all_hits: int, population: int) -> float:
    """Fisher's one-sided test: the chance that a random group of this size has so many hits."""
    return min(
        1.0,
        math.fsum(
            math.exp(
                _log_choose(all_hits, count)
                + _log_choose(population - all_hits, group - count)
                - _log_choose(population, group)
            )
            for count in range(hits, min(group, all_hits) + 1)
        ),
    )


def largest_likely_count(seen: int, periods: int, alpha: float) -> int:
    """How many events the next period may bring, after `seen` in `periods`.

    More come with a chance of at most `alpha`. The count is negative binomial: Poisson at a rate
    that is itself uncertain, with Jeffreys' prior.
    """
    count = 0
    while 1 - _beta_cdf(periods / (periods + 1), seen + 0.5, count + 1) > alpha:
        count += 1
    return count


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def _t_tails(t: float, freedom: int) -> float:
    return _beta_cdf(freedom / (freedom + t * t), freedom / 2, 0.5)


@lru_cache(maxsize=256)
def _t_quantile(freedom: int) -> float:
    low, high = _Z, 13.0  # Infinitely many degrees of freedom, and one.
    while high - low > 1e-11:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > ALPHA else (low, middle)
    return high


def _beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # The fraction converges quickly only below this point.
        return 1 - _beta_cdf(1 - x, b, a)
    fraction = 1.0
    for m in range(40 + 4 * math.isqrt(int(max(a, b))), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
