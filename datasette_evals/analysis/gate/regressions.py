"""Whether the cases that passed and now fail are more than noise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ...text import counted
from ..comparison import Comparison
from ..history import HISTORY_JOBS
from ..noise import LONG_HISTORY, Noise, Trial, assess
from ..pairing import Pair, PairKey
from ..records import CaseRecord, outcome_of
from ..statistics import ALPHA, mcnemar
from .accepted import Excuses
from .findings import Finding, Subject, of_cases, pairs_of
from .score_noise import FELL_FAR, ScoreNoise, score_noise

# The chance of a false alarm that each test may spend, shared among the suites of a job.
_CASES_ALPHA = 0.014
# With so many earlier jobs, the model of noise is itself cautious, and may spend twice as much.
# With fewer, that much goes on suites whose noise has not shown yet.
_CAUTIOUS_JOBS = range(4, LONG_HISTORY)
_PASS_RATE_ALPHA = 0.002
_RUN_AGAIN = "If this may be noise, run these cases again: a second attempt counts as evidence."


def record_words(record: CaseRecord) -> str:
    """Such as "passed its last 20 runs" or "fails about 1 run in 4"."""
    if record.splits or record.flips > 1:
        share = record.failure_share
        if share > 0.6:
            return f"passes about 1 run in {round(1 / (1 - share))}"
        return f"fails about 1 run in {round(1 / share)}"
    verb = "passed" if record.verdicts[:1] == [True] else "failed"
    runs = min(record.streak, HISTORY_JOBS)  # An outage lengthens the record.
    return f"{verb} its last {runs} runs" if runs > 1 else f"{verb} its last run"


def with_records(comparison: Comparison, subjects: Sequence[Subject]) -> list[Subject]:
    """The steadiest first."""
    records = map(CaseRecord, comparison.past_votes(pairs_of(subjects)))
    ranked = sorted(zip(subjects, records, strict=True), key=lambda item: item[1].failure_share)
    return [replace(subject, note=record_words(record)) for subject, record in ranked]


def of_verdicts(comparison: Comparison, excuses: Excuses, suites: int) -> Iterator[Finding]:
    allowed = comparison.rules.max_regressions
    regressed = [pair for pair in comparison.changes if pair.group == "regressed"]
    failed = of_cases(comparison, (pair for pair in regressed if pair.latest.status == "failed"))
    subjects, accepted = excuses.split("regressed", with_records(comparison, failed))
    yield from accepted
    alpha = _PASS_RATE_ALPHA / suites if allowed is None else ALPHA / 2
    is_worse = _is_worse(len(subjects), comparison.flips[1], alpha)
    if allowed is not None:
        errored = of_cases(comparison, (p for p in regressed if p.latest.status == "errored"))
        errored, accepted = excuses.split("errored", errored)
        findings = [*accepted, *_against_a_count(comparison, subjects, errored, allowed)]
    else:
        findings = list(_Regressions(comparison, subjects, suites).findings())
    if is_worse and not any(finding.fails for finding in findings):
        findings = [finding for finding in findings if finding.accepted_because]
        message = f"{_regressed(subjects)}, and the suite is significantly worse than its baseline"
        findings.append(Finding("regressed", True, message, subjects))
    yield from findings


def of_last_attempt(comparison: Comparison, excuses: Excuses, suites: int) -> Iterator[Finding]:
    """A commit that is run again and again can break with no change, as when a model is updated.
    Its earlier attempts must not outvote that."""
    runs = comparison.runs.head_runs
    if len(runs) < 3 or any(run.has_repeats for run in runs):
        return
    split = [p for p in comparison.pairs if p.head and p.head.passes and "failed" in p.head.votes]
    worse = [p for p in split if p.group == "still_passing" and p.latest.votes[-1] == "failed"]
    better = sum(pair.latest.votes[-1] == "passed" for pair in split)
    if _is_worse(len(worse), better, _PASS_RATE_ALPHA / suites):
        message = "The latest attempt is significantly worse than the earlier ones, in"
        yield from excuses.applied(Finding("regressed", True, message, of_cases(comparison, worse)))


def _is_worse(regressed: int, fixed: int, alpha: float) -> bool:
    """McNemar's test, one-sided."""
    return regressed > fixed and mcnemar(regressed, fixed) / 2 < alpha


def _regressed(subjects: Sequence[Subject]) -> str:
    return f"{counted(len(subjects), 'case')} regressed"


def _against_a_count(
    comparison: Comparison, failed: list[Subject], errored: list[Subject], allowed: int
) -> Iterator[Finding]:
    flaky: list[Subject] = []
    steady: list[Subject] = []
    for subject in failed:
        (flaky if subject.pair and comparison.is_flaky(subject.pair) else steady).append(subject)
    if flaky:
        yield Finding("regressed", False, "Flaky, so not counted", flaky)
    total = len(steady) + len(errored)
    limit = f"{counted(total, 'non-flaky case')} regressed, and the limit is {allowed:,}"
    if steady:
        yield Finding("regressed", total > allowed, limit, steady)
    if errored:
        yield Finding("errored", total > allowed, f"{limit}. These errored", errored)


class _Regressions:
    """Judges the cases that passed before and fail now, each by its own record."""

    def __init__(self, comparison: Comparison, subjects: list[Subject], suites: int) -> None:
        self.comparison, self.suites = comparison, suites
        self.marked = [one for one in subjects if one.pair and one.pair.latest.marked_flaky]
        self.subjects = [one for one in subjects if one.pair and not one.pair.latest.marked_flaky]
        self.jobs = max((len(series.past) for series in comparison.runs.series), default=0)

    def findings(self) -> Iterator[Finding]:
        real, why = self._real() if self.subjects else ([], "")
        is_thin = self.jobs < LONG_HISTORY
        if real:
            advice = _RUN_AGAIN if is_thin and len(real) <= 10 else ""
            yield Finding("regressed", True, f"{_regressed(real)}, {why}", real, advice)
        listed = set(map(id, real))
        if noise := [one for one in self.subjects if id(one) not in listed]:
            is_unsure = any(self._is_steady(one) for one in noise)
            message = f"{_regressed(noise)} within the suite's noise"
            yield Finding("regressed", False, message, noise, _RUN_AGAIN if is_unsure else "")
        if self.marked:
            message = "Marked as flaky by the tool, so not counted"
            yield Finding("regressed", False, message, self.marked)

    def _real(self) -> tuple[list[Subject], str]:
        alpha = _CASES_ALPHA * (2 if self.jobs in _CAUTIOUS_JOBS else 1) / self.suites
        beyond_noise = "which is more than the suite's noise explains"
        if self._noise.is_shown and self._noise.chance <= alpha / 10:
            return self._steadiest(self.subjects), beyond_noise
        if self._noise.chance <= alpha:
            # A score that wavers around its threshold needs far more evidence than one that fell.
            clear = [one for one in self.subjects if not self._is_near_threshold(one)]
            if not self._noise.is_shown:
                return clear, "and the suite has shown no noise that could explain it"
            if len(clear) == len(self.subjects) or self._assess(clear).chance <= alpha:
                return self._steadiest(clear), beyond_noise
        far = [one for one in self.subjects if self._is_steady(one) and self._fell_far(one)]
        return far, FELL_FAR

    def _steadiest(self, subjects: list[Subject]) -> list[Subject]:
        return [one for one in subjects if self._is_steady(one)] or subjects

    def _is_steady(self, subject: Subject) -> bool:
        return self._trials(pairs_of([subject]))[0] not in self._noise.unsteady

    @cached_property
    def _noise(self) -> Noise:
        return self._assess(self.subjects)

    def _assess(self, regressed: Sequence[Subject]) -> Noise:
        trials = self._unchanged + Counter(self._trials(pairs_of(regressed)))
        return assess(trials, self._editing_jobs, self._accepting_jobs)

    @cached_property
    def _editing_jobs(self) -> set[int]:
        """The places of the jobs that changed the model or the prompt."""
        return {
            self.jobs - age
            for series in self.comparison.runs.series
            if series.head
            for age, (later, earlier) in enumerate(pairwise((series.head, *series.past)))
            if later.subject != earlier.subject
        }

    @cached_property
    def _accepting_jobs(self) -> set[int]:
        """The places of the jobs whose policy newly accepted regressions in this suite."""
        history, suite, places = self.comparison.history, self.comparison.head.suite, set()
        for series in self.comparison.runs.series:
            policies = (history.job_of(one.latest).policy(history.conn) for one in series.past)
            for age, (later, earlier) in enumerate(pairwise(policies), 1):
                new = (change for change in later.accepted if change not in earlier.accepted)
                if any(change.suite == suite and change.names["regressed"] for change in new):
                    places.add(self.jobs - age)
        return places

    @cached_property
    def _unchanged(self) -> Counter[Trial]:
        pairs = [
            pair
            for pair in self.comparison.pairs
            if pair.group in ("still_passing", "still_failing", "fixed")
            and pair.base
            and "errored" not in (pair.base.status, pair.latest.status)
            and not pair.latest.marked_flaky
        ]
        return Counter(self._trials(pairs))

    def _trials(self, pairs: Sequence[Pair]) -> list[Trial]:
        cases = list(
            zip(self.comparison.past_votes(pairs), (p.latest.votes for p in pairs), strict=True)
        )
        trials = {}
        for past, now in set(cases):
            record = (None,) * (self.jobs - len(past)) + tuple(map(outcome_of, reversed(past)))
            outcome = outcome_of(now)
            assert outcome
            trials[past, now] = Trial(record, outcome)
        return list(map(trials.__getitem__, cases))

    @cached_property
    def _drops(self) -> dict[PairKey, tuple[ScoreNoise, float]]:
        """For each regression, the noise of the metric that failed it, and how far that fell."""
        pairs, known = pairs_of(self.subjects), list(self.comparison.head_setups)
        # A table's verdict need not say which score decided it.
        only = known[0] if len(known) == 1 else None
        metrics = [case.latest.metric or only for case in self.comparison.evidence_of(pairs)]
        noises = score_noise(self.comparison, set(filter(None, metrics)), pairs)
        return {
            pair.key: (noise, drop)
            for pair, metric in zip(pairs, metrics, strict=True)
            if (noise := noises.get(metric or "")) and (drop := noise.drop(pair)) is not None
        }

    def _is_near_threshold(self, subject: Subject) -> bool:
        found = subject.pair and self._drops.get(subject.pair.key)
        return bool(found and 1e-6 < found[1] <= found[0].near)

    def _fell_far(self, subject: Subject) -> bool:
        found = subject.pair and self._drops.get(subject.pair.key)
        return bool(found and found[0].has_enough_rises and found[1] >= found[0].far(self.suites))
