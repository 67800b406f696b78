"""Decides whether a job's runs may be merged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..text import counted, percent
from .baseline import baseline_history
from .comparison import Comparison
from .evidence import evidence, in_reading_order
from .flakiness import regressions_by_run, unsteady_series
from .pairing import Pair
from .selection import maybe_of_same_job
from .statistics import largest_likely_count

FEWEST_RUNS = 10  # With a shorter history, noise cannot be told from change.
# Most of the 5% of false alarms that the gate may raise is spent by the test for "worse".
_NOISE_ALPHA = 0.005
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Limits:
    max_regressions: int | None = None  # None: what the suite's noise explains.
    allow_removed: bool = False
    min_pass_rate: float | None = None
    max_cost_increase: float | None = None  # 0.25 is a quarter more.


@dataclass(frozen=True)
class Finding:
    fails: bool
    message: str  # Our own words. The user's stand apart, so that each output can quote them.
    names: Sequence[str] = ()
    more_names: int = 0
    advice: str = ""

    def sentence(self, quote: Callable[[str], str]) -> str:
        listed = ", ".join(map(quote, self.names))
        more = f" and {self.more_names:,} more" if self.more_names else ""
        return f"{self.message}{listed and ': '}{listed}{more}. {self.advice}".rstrip()


_MAYBE_OF_THE_JOB = Finding(
    True,
    "No commit is known, so this run may belong to the job of the newest one",
    advice="If it does not, import with --commit, or choose with --suite or --head.",
)

Judged = tuple[Comparison, list[Finding]]


def judge_job(job: Sequence[Comparison], limits: Limits, *, is_named: bool) -> list[Judged]:
    """Unless the user named the job, a failing run that may be part of it is judged with it."""
    judged = [(comparison, judge(comparison, limits)) for comparison in job]
    if is_named:
        return judged
    conn, newest = job[0].conn, job[0]
    for runs in maybe_of_same_job(conn, newest.head, newest.base):
        findings = judge(neighbour := Comparison(conn, runs), limits)
        if any(finding.fails for finding in findings):
            judged.append((neighbour, [*findings, _MAYBE_OF_THE_JOB]))
    return judged


def judge(comparison: Comparison, limits: Limits) -> list[Finding]:
    """What speaks against one head, and what was let through."""
    findings = [*_of_the_head(comparison, limits)]
    if comparison.base and comparison.head.total:
        findings += _of_the_verdict(comparison)
        findings += _of_regressions(comparison, limits)
        findings += _of_what_is_missing(comparison, limits)
        findings += _of_cost(comparison, limits)
    return findings


def explained_by_noise(regressions: Sequence[int]) -> int:
    """How many regressions a run may have, given those of each earlier baseline run."""
    if len(regressions) + 1 < FEWEST_RUNS:
        return 0
    counts = sorted(regressions)
    # A bad merge is not noise: leave out the runs that the calmer ones cannot explain.
    calm = len(counts) * 3 // 4
    while calm < len(counts) and counts[calm] <= _limit(counts[:calm], _NOISE_ALPHA / 10):
        calm += 1
    return _limit(counts[:calm], _NOISE_ALPHA) if sum(counts[:calm]) > 1 else 0


def _limit(counts: Sequence[int], alpha: float) -> int:
    return largest_likely_count(sum(counts), len(counts), alpha)


def _of_the_head(comparison: Comparison, limits: Limits) -> Iterator[Finding]:
    head, rate = comparison.head, comparison.own_rate.value
    if not head.total:
        yield Finding(True, "The run is empty: it holds no results")
        return
    if not head.complete:
        yield Finding(True, "The run is partial: it was cancelled, killed or stopped by an error")
    if not comparison.base:
        if head.errored == head.total:
            yield Finding(True, "There is nothing to judge: every result is an error")
        elif rate is None and not comparison.has_scores:
            yield Finding(True, "There is nothing to judge: the run has no verdicts and no scores")
        else:
            yield Finding(False, "This is a first run: there is no baseline to compare it with")
    if limits.min_pass_rate is None:
        return
    if rate is None:
        yield Finding(True, "--min-pass-rate cannot be checked: the run has no verdicts")
    elif rate < limits.min_pass_rate - 1e-12:
        least = percent(limits.min_pass_rate)
        yield Finding(True, f"The pass rate is {percent(rate)}, under the limit of {least}")


def _of_the_verdict(comparison: Comparison) -> Iterator[Finding]:
    if comparison.flip_verdict == "worse":
        yield Finding(True, "The suite is significantly worse than its baseline")
    if not comparison.is_judged_on_means:
        return
    if worse := [metric.metric for metric in comparison.metrics if metric.verdict == "worse"]:
        yield _about_metrics(True, "The mean is significantly worse for", worse)
    elif not comparison.judged and not any(metric.change for metric in comparison.metrics):
        yield Finding(
            True, "There is nothing to judge: no case has a verdict or a score in both runs"
        )


def _of_regressions(comparison: Comparison, limits: Limits) -> Iterator[Finding]:
    regressed = comparison.cases("regressed")
    if flaky := [pair for pair in regressed if pair.flaky]:
        yield _about_cases(False, "Flaky, so not counted", comparison, flaky)
    counting = [pair for pair in regressed if not pair.flaky]
    if not counting:
        return
    if limits.max_regressions is not None:
        allowed = limits.max_regressions
        why = f"--max-regressions allows {allowed:,}"
    else:
        allowed, why = _noise(comparison)
    message = f"{counted(len(counting), 'non-flaky case')} regressed, and {why}"
    yield _about_cases(len(counting) > allowed, message, comparison, counting)


def _noise(comparison: Comparison) -> tuple[int, str]:
    conn, head = comparison.conn, comparison.head
    history = baseline_history(conn, head)
    if len(history) < FEWEST_RUNS:
        return 0, f"a history of {counted(len(history), 'run')} is too short to show any noise"
    # Only the head's own cases: the noise of a whole suite does not excuse one shard of it.
    own = {pair.latest.case_key for pair in comparison.pairs}
    series = [one for (key, _), one in unsteady_series(conn, head, history).items() if key in own]
    allowed = explained_by_noise(regressions_by_run(series, len(history)))
    if not allowed:
        return 0, f"the suite was steady in its last {len(history)} baseline runs"
    return allowed, f"the noise of its last {len(history)} baseline runs explains {allowed:,}"


def _of_what_is_missing(comparison: Comparison, limits: Limits) -> Iterator[Finding]:
    fails = not limits.allow_removed
    advice = "If that is meant, pass --allow-removed." if fails else ""
    if missing := in_reading_order(comparison.conn, list(filter(_is_lost, comparison.changes))):
        cases, verb = counted(len(missing), "case"), "is" if len(missing) == 1 else "are"
        message = f"{cases} that passed or had a score {verb} missing, or got no verdict or score"
        yield replace(_about_cases(fails, message, comparison, missing), advice=advice)
    if comparison.is_judged_on_means and comparison.counts["no_verdict"]:
        lost = [m.metric for m in comparison.metrics if m.lost > m.cases]
        lost += [d.name for d in comparison.differences if d.kind == "metric" and not d.head]
        if lost:
            yield replace(_about_metrics(fails, "Most scores are missing for", lost), advice=advice)


def _is_lost(pair: Pair) -> bool:
    if not pair.base or pair.group not in ("removed", "no_verdict"):
        return False
    is_unanswered = not pair.head or pair.head.status in ("errored", "skipped")
    return pair.base.status == "passed" or (pair.base.status == "unscored" and is_unanswered)


def _of_cost(comparison: Comparison, limits: Limits) -> Iterator[Finding]:
    if limits.max_cost_increase is None:
        return
    costs = {usage.name: usage for usage in comparison.usage}
    # Tools such as regtrace record only what the judges cost.
    cost = costs.get("cost_usd") or costs.get("judge_cost_usd")
    if not cost:
        yield Finding(True, "--max-cost-increase cannot be checked: the runs record no cost")
    elif cost.ratio is None or cost.ratio > limits.max_cost_increase + 1e-9:
        whose = "The cost" if cost.name == "cost_usd" else "The judges' cost"
        rise = "from nothing" if cost.ratio is None else f"by {cost.ratio:.1%}"
        most = f"{limits.max_cost_increase:.1%}"
        yield Finding(True, f"{whose} of the shared cases rose {rise}, over the limit of {most}")


def _about_cases(fails: bool, message: str, comparison: Comparison, pairs: list[Pair]) -> Finding:
    shown = evidence(comparison.conn, pairs[:_NAMES_SHOWN])
    names = [comparison.case_title(case.latest) for case in shown]
    return Finding(fails, message, names, len(pairs) - len(names))


def _about_metrics(fails: bool, message: str, metrics: list[str]) -> Finding:
    return Finding(fails, message, metrics[:_NAMES_SHOWN], len(metrics[_NAMES_SHOWN:]))
