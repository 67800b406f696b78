"""How likely it is that noise alone made a suite's cases regress. Pure arithmetic, no database.

A case is either steady, or flaky with a chance of failing that is its own. How many cases are
flaky, and how badly, is learnt from the whole suite. A case's record then gives its chance of
failing now, and a regression counts for more the smaller that chance was.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from .statistics import binomial_tail


class Tally(NamedTuple):
    """How often one case passed and failed in one job. Errors are not counted."""

    passes: int
    failures: int

    @property
    def passed(self) -> bool:
        return self.passes > self.failures

    @property
    def is_split(self) -> bool:
        return bool(self.passes and self.failures)


Record: TypeAlias = tuple[Tally | None, ...]  # A job each, oldest first. None is no verdict.


class Trial(NamedTuple):
    """One case's record, and what it did in the job that is judged."""

    record: Record
    now: Tally

    @property
    def could_regress(self) -> bool:
        return next((outcome.passed for outcome in reversed(self.record) if outcome), False)

    @property
    def regressed(self) -> bool:
        return self.could_regress and not self.now.passed


@dataclass(frozen=True)
class Noise:
    is_shown: bool  # Whether the suite has shown any noise at all.
    chance: float  # That noise alone gives regressions as surprising as these.
    unsteady: frozenset[Trial]  # The regressions of cases that have failed by chance before.


FLAKY_FLIPS = 3  # A case that flipped so often is flaky, whatever else happened.
LASTING_JOBS = 3  # A verdict that held this long was a change of behaviour, not noise.
LONG_HISTORY = 6  # From this many jobs on, a single flip is a change of behaviour too.
_NOISE_AT_AN_EDIT = 0.2  # How far a flip counts as noise if the model or prompt changed with it.
_UNUSUAL = 0.03
# With one baseline job, only the head's fixes hint at noise, and they may be real. So they excuse
# only a few cases each, at most one passing case in 15, and none in a small suite.
_PRESUMED_ONE_IN, _FEWEST_TO_PRESUME = 15, 20
_BROKEN_SHARE = 0.01  # Of the cases, in the kind of change that the test is most sensitive to.
_STEPS, _MOST_FOR_EXACT = 240, 40
_SCENARIO_CUTS = (0.2, 0.5, 0.8, 0.95, 1.1)


class _Kind(NamedTuple):
    """A suite in which `share` of the cases are flaky, with Beta(a, b) chances of failing."""

    share: float
    a: float
    b: float


def _prior() -> dict[_Kind, float]:
    """Most suites have a tenth or so of flaky cases. In a few, every case fails now and then."""
    few = (0.0001, 0.0004, 0.0015, 0.004, 0.01, 0.02, 0.035, 0.05)
    shares = (*few, 0.07, 0.1, 0.13, 0.17, 0.22, 0.3, 0.4, 0.55, 0.75, 1.0)
    shapes = ((2, 5, 0.1, 0.6), (1, 1, 0.1, 0.3), (1, 9, 0.3, 0.06), (1, 40, 0.8, 0.04))
    return {
        _Kind(share, a, b): weight / (1 + (math.log(share / usual) / 0.7) ** 2) ** 1.5
        for a, b, usual, weight in shapes
        for share in shares
    }


_PRIOR = _prior()


def assess(
    trials: Mapping[Trial, int], edits: Collection[int] = (), accepted: Collection[int] = ()
) -> Noise:
    """`trials` says how many cases had each trial. All records cover the same jobs.

    `edits` are the places of the jobs, the head included, that changed the model or the prompt,
    and `accepted` those of the jobs that broke cases on purpose.
    """
    bad_merges = _bad_merges(trials).union(accepted)
    lasting = _lasting_jobs(trials)
    records = {trial: _noise_in(trial, bad_merges, lasting) for trial in trials}
    regressed = [trial for trial in trials if trial.regressed]
    if not _goes_both_ways(records.values()):
        is_presumed = _may_presume_noise(trials, is_edited=bool(edits))
        return Noise(is_presumed, float(is_presumed or not regressed), frozenset())
    if sum(cases for trial, cases in trials.items() if _flips(records[trial])) == 1:
        # A single case that broke and was mended may well be one bad commit.
        edits = range(max(map(len, records.values())))
    totals = {trial: _total(record) for trial, record in records.items()}
    suite: defaultdict[Tally, float] = defaultdict(float)
    exposed: Counter[tuple[Tally, int]] = Counter()
    seen: Counter[tuple[Tally, int, int]] = Counter()
    for trial, cases in trials.items():
        suite[totals[trial]] += cases * _NOISE_AT_AN_EDIT
        suite[_total(_since_edit(records[trial], edits))] += cases * (1 - _NOISE_AT_AN_EDIT)
        if trial.could_regress:
            before = _total(records[trial][: len(trial.record)])
            exposed[before, sum(trial.now)] += cases
            if trial.regressed:
                seen[before, sum(trial.now), trial.now.failures] += cases
    unsteady = frozenset(trial for trial in regressed if totals[trial].failures)
    return Noise(True, _chance(_Suite(suite), exposed, seen) if seen else 1.0, unsteady)


def unusual_jobs(counts: Mapping[int, int], jobs: int) -> set[int]:
    """Of so many jobs, those whose count is far above the others', as after a bad merge."""
    left, found = Counter(counts), set()
    for place, count in left.most_common():
        if jobs < 2 or jobs * binomial_tail(count, left.total(), 1 / jobs) > _UNUSUAL:
            break
        found.add(place)
        del left[place]
        jobs -= 1
    return found


def _bad_merges(trials: Mapping[Trial, int]) -> set[int]:
    broke: Counter[int] = Counter()
    for trial, cases in trials.items():
        for place, is_fix in _flips(trial.record):
            broke[place] += 0 if is_fix else cases
    return unusual_jobs(broke, max((len(trial.record) for trial in trials), default=0) - 1)


def _flips(record: Record) -> list[tuple[int, bool]]:
    """Each place at which the verdict changed, and whether that was a fix."""
    verdicts = [(place, outcome.passed) for place, outcome in enumerate(record) if outcome]
    return [(place, now) for (_, before), (place, now) in pairwise(verdicts) if now != before]


def _lasting_jobs(trials: Collection[Trial]) -> int:
    """How long a failure must last to be real. In some suites, flaky cases fail in streaks."""
    streaks = (
        len(list(jobs))
        for trial in trials
        if len(_flips(trial.record)) >= FLAKY_FLIPS
        for passed, jobs in groupby(outcome.passed for outcome in trial.record if outcome)
        if not passed
    )
    return max(LASTING_JOBS, 2 * max(streaks, default=0) - 1)


def _noise_in(trial: Trial, bad_merges: set[int], lasting: int) -> Record:
    """The record, less what real changes explain. It ends with the head's outcome where that
    says something about noise, whether or not the head broke anything."""
    record = list(trial.record)
    # With enough history to go by, a case that the head mends is taken for a real fix.
    is_needed = len(record) < LONG_HISTORY and not trial.could_regress
    if is_needed or (trial.now.is_split and not trial.regressed):
        record.append(trial.now)
    is_broken, breaks = False, {place for place, is_fix in _flips(trial.record) if not is_fix}
    for place, outcome in enumerate(record):
        if outcome:
            is_broken = not outcome.passed and (is_broken or place in breaks & bad_merges)
            record[place] = None if is_broken else outcome
    stretches, failing = _stretches(tuple(record)), sum(not o.passed for o in record if o)
    if len(stretches) > 1 and min(stretches) >= LASTING_JOBS and failing >= lasting:
        since, _ = _flips(tuple(record))[-1]
        record[:since] = [None] * since
    return tuple(record)


def _since_edit(record: Record, edits: Collection[int]) -> Record:
    """What follows the last flip that an edit may explain, unless the case flips all the time."""
    flips = _flips(record)
    if len(flips) >= FLAKY_FLIPS or 0 in _stretches(record):
        return record
    return record[max((place for place, _ in flips if place in edits), default=0) :]


def _stretches(record: Record) -> list[int]:
    """For how many jobs each verdict held. A job whose repeats disagreed is a stretch of none."""
    known = filter(None, record)
    alike = groupby(known, key=lambda outcome: None if outcome.is_split else outcome.passed)
    return [0 if passed is None else len(list(jobs)) for passed, jobs in alike]


def _goes_both_ways(records: Collection[Record]) -> bool:
    """Cases that only ever broke, or that one change fixed, are no sign of noise."""
    flips: set[tuple[int, bool]] = set()
    for record in records:
        stretches = _stretches(record)
        if 0 in stretches:
            return True
        if sum(stretches) < LONG_HISTORY or any(jobs < LASTING_JOBS for jobs in stretches[1:-1]):
            flips.update(_flips(record))
    return len(flips) > 1 and any(is_fix for _, is_fix in flips)


def _may_presume_noise(trials: Mapping[Trial, int], is_edited: bool) -> bool:
    if any(sum(map(bool, trial.record)) > 1 for trial in trials):
        return False
    counts: Counter[tuple[bool, bool]] = Counter()
    for trial, cases in trials.items():
        counts[trial.could_regress, trial.now.passed] += cases if any(trial.record) else 0
    fixed, regressed = counts[False, True], counts[True, False]
    passing = regressed + counts[True, True]
    if not fixed or passing < _FEWEST_TO_PRESUME or (is_edited and regressed > fixed):
        return False
    return regressed <= min(passing // _PRESUMED_ONE_IN, 3 * fixed + 1)


def _total(record: Record) -> Tally:
    known = [outcome for outcome in record if outcome]
    return Tally(sum(one.passes for one in known), sum(one.failures for one in known))


class _Suite:
    """How well each kind of suite explains the cases' totals."""

    def __init__(self, totals: Mapping[Tally, float]) -> None:
        passing = sum(cases for total, cases in totals.items() if not total.failures)
        failing = sum(cases for total, cases in totals.items() if not total.passes)
        self._passing_share = (passing + 1) / (passing + failing + 2)
        logs = {
            kind: math.log(prior)
            + sum(cases * self._log_chance(kind, total) for total, cases in totals.items())
            for kind, prior in _PRIOR.items()
        }
        best = max(logs.values())
        odds = {kind: math.exp(log - best) for kind, log in logs.items() if log > best - 9}
        everything = sum(odds.values())
        self.kinds = {kind: one / everything for kind, one in odds.items()}

    def _log_chance(self, kind: _Kind, total: Tally) -> float:
        """Of one particular sequence of verdicts with this total."""
        as_flaky = math.log(kind.share) + _log_beta_ratio(kind.a, kind.b, total)
        steady = self._passing_share * (not total.failures)
        steady += (1 - self._passing_share) * (not total.passes)
        steady *= 1 - kind.share
        return math.log(math.exp(as_flaky) + steady) if steady else as_flaky

    def chance_of(self, kind: _Kind, before: Tally, repeats: int, failures: int) -> float:
        after = Tally(before.passes + repeats - failures, before.failures + failures)
        orders = math.log(math.comb(repeats, failures))
        return math.exp(orders + self._log_chance(kind, after) - self._log_chance(kind, before))


@lru_cache(maxsize=4096)
def _log_beta_ratio(a: float, b: float, total: Tally) -> float:
    def log_beta(x: float, y: float) -> float:
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    return log_beta(a + total.failures, b + total.passes) - log_beta(a, b)


def _chance(
    suite: _Suite,
    exposed: Mapping[tuple[Tally, int], int],
    seen: Mapping[tuple[Tally, int, int], int],
) -> float:
    """`exposed` counts cases by total and repeats, and `seen` regressions by those and failures."""
    ways = [(*key, failures) for key in exposed for failures in range(-(-key[1] // 2), key[1] + 1)]
    chances = {kind: [suite.chance_of(kind, *way) for way in ways] for kind in suite.kinds}
    at_least: defaultdict[tuple[Tally, int], float] = defaultdict(float)
    surprises = [0.0] * len(ways)
    for place in reversed(range(len(ways))):
        key = ways[place][:2]
        at_least[key] += sum(odds * chances[kind][place] for kind, odds in suite.kinds.items())
        surprises[place] = math.log1p(_BROKEN_SHARE / max(at_least[key], 1e-12))
    counts = [seen.get(way, 0) for way in ways]
    expected = {
        kind: [exposed[way[:2]] * chance for way, chance in zip(ways, own, strict=True)]
        for kind, own in chances.items()
    }
    return sum(
        odds * _chance_of_total(surprises, rates, counts)
        for odds, rates in _scenarios(suite.kinds, expected, surprises)
    )


def _scenarios(
    kinds: Mapping[_Kind, float], rates: Mapping[_Kind, list[float]], surprises: Sequence[float]
) -> list[tuple[float, list[float]]]:
    """The kinds, pooled into a few from calm to noisy, since each is slow to work out."""
    pooled: defaultdict[float, list[_Kind]] = defaultdict(list)
    so_far = 0.0
    for kind in sorted(kinds, key=lambda kind: _dot(rates[kind], surprises)):
        pooled[next(cut for cut in _SCENARIO_CUTS if so_far < cut)].append(kind)
        so_far += kinds[kind]
    scenarios = []
    for pool in pooled.values():
        odds = [kinds[kind] for kind in pool]
        by_way = zip(*(rates[kind] for kind in pool), strict=True)
        scenarios.append((sum(odds), [_dot(odds, way) / sum(odds) for way in by_way]))
    return scenarios


def _chance_of_total(sizes: Sequence[float], rates: Sequence[float], counts: list[int]) -> float:
    """That Poisson events of these sizes and rates add up to as much as `counts` of them do."""
    total = _dot(sizes, counts)
    if max(sum(counts), sum(rates)) > _MOST_FOR_EXACT:
        mean, variance, third = (_dot([size**n for size in sizes], rates) for n in (1, 2, 3))
        # Wilson and Hilferty's cube root makes the skewed total nearly normal.
        skew, z = third / variance**1.5, (total - mean) / math.sqrt(variance)
        z = 6 / skew * (max(0.0, 1 + skew * z / 2) ** (1 / 3) - 1) + skew / 6
        return math.erfc(z / math.sqrt(2)) / 2
    steps = [max(1, round(size / total * _STEPS)) for size in sizes]
    by_step: defaultdict[int, float] = defaultdict(float)
    for step, rate in zip(steps, rates, strict=True):
        by_step[step] += rate * step
    # Panjer's recursion gives the chance of each smaller total.
    below = [math.exp(-sum(rates))]
    for n in range(1, int(_dot(steps, counts))):
        below.append(sum(r * below[n - step] for step, r in by_step.items() if step <= n) / n)
    return max(0.0, 1 - math.fsum(below))


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True))
