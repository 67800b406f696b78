"""Comparisons and checks as plain records, for the Python API and for JSON.

They hold no connection, their lists are whole, and their numbers are not rounded.
"""

from dataclasses import dataclass, field

from ..analysis.comparison import Comparison
from ..analysis.evidence import Evidence
from ..analysis.gate import Check, Finding, Judged
from ..analysis.hotspots import Hotspot
from ..analysis.metrics import MetricChange
from ..analysis.pairing import Group
from ..analysis.runs import StoredRun
from ..analysis.statistics import MeanChange, Rate
from . import wording


@dataclass(frozen=True)
class RunInfo:
    key: str
    suite: str
    label: str | None
    started_at: str
    git_commit: str | None
    git_branch: str | None
    complete: bool
    variant: str | None  # Set where one variant stands for the run.
    variants: tuple[str, ...]
    total: int
    passed: int
    failed: int
    errored: int


@dataclass(frozen=True)
class CaseResult:
    case: str
    case_key: str
    variant: str | None
    run: str
    status: str | None  # None for a case that the head lacks.
    base_status: str | None
    metric: str | None
    reason: str | None
    input: str | None
    output: str | None
    base_output: str | None = None
    edited: bool = False
    flaky: bool = False


@dataclass(frozen=True)
class MetricResult:
    metric: str
    verdict: str
    lower_is_better: bool | None  # None if nothing says which way is better.
    direction_changed: bool
    cases: int
    left_out: int
    base_mean: float | None
    head_mean: float | None
    change: MeanChange | None


@dataclass(frozen=True)
class UsageResult:
    name: str
    cases: int
    base: float
    head: float
    ratio: float | None


@dataclass(frozen=True)
class DifferenceResult:
    kind: str
    name: str
    base: str | None
    head: str | None
    cases: int
    breaks_comparison: bool
    changes_the_test: bool


@dataclass(frozen=True)
class ScoreDrop:
    case: str
    case_key: str
    variant: str | None
    metric: str
    base: float
    head: float


@dataclass(frozen=True)
class PassRates:
    base: Rate
    head: Rate
    p_value: float


@dataclass(frozen=True)
class ComparisonResult:
    suite: str
    title: str
    verdict: str
    summary: str
    head: RunInfo
    base: RunInfo | None
    head_runs: list[str]
    base_runs: list[str]
    baseline_reason: str
    pass_rate: PassRates
    counts: dict[Group, int]
    metrics: list[MetricResult]
    usage: list[UsageResult]
    differences: list[DifferenceResult]
    hotspots: list[Hotspot]
    regressed: list[CaseResult]
    fixed: list[CaseResult]
    still_failing: list[CaseResult]
    added: list[CaseResult]
    removed: list[CaseResult]
    score_drops: list[ScoreDrop]


@dataclass(frozen=True)
class FindingResult:
    kind: str
    fails: bool
    suite: str | None  # With `title`, None if it is about the job as a whole.
    title: str | None
    message: str
    names: list[str]
    cases: list[CaseResult]
    accepted_because: str | None


@dataclass(frozen=True)
class SuiteResult:
    suite: str
    title: str
    passed: bool
    verdict: str
    head_runs: list[str]
    base_runs: list[str]
    counts: dict[Group, int]


@dataclass(frozen=True)
class CheckResult:
    passed: bool
    verdict: str
    commit: str | None
    branch: str | None
    suites: list[SuiteResult]
    findings: list[FindingResult]  # Those that fail the check come first.
    text: str = field(repr=False)  # As the command prints it.


def run_info(run: StoredRun) -> RunInfo:
    shared = {
        name: getattr(run, name) for name in RunInfo.__dataclass_fields__.keys() - {"variant"}
    }
    return RunInfo(**shared, variant=run.only_variant)


def comparison_result(comparison: Comparison) -> ComparisonResult:
    drops = comparison.score_drops
    dropped = (case.latest for case in comparison.evidence_of([drop.pair for drop in drops]))
    head_rate = comparison.head_rate if comparison.base else comparison.own_rate

    def cases(group: Group) -> list[CaseResult]:
        return list(map(case_result, comparison.evidence(group)))

    return ComparisonResult(
        suite=comparison.head.suite,
        title=comparison.runs.title,
        verdict=comparison.verdict or "no baseline",
        summary=f"{wording.verdict_word(comparison)}: {wording.verdict_detail(comparison)}",
        head=run_info(comparison.head),
        base=run_info(comparison.base) if comparison.base else None,
        head_runs=[run.key for run in comparison.runs.head_runs],
        base_runs=[run.key for run in comparison.runs.base_runs],
        baseline_reason=comparison.why,
        pass_rate=PassRates(comparison.base_rate, head_rate, comparison.p_value),
        counts=comparison.counts,
        metrics=list(map(_metric, comparison.metrics)),
        usage=[UsageResult(**vars(usage), ratio=usage.ratio) for usage in comparison.usage],
        differences=[
            DifferenceResult(
                **vars(one),
                breaks_comparison=one.breaks_comparison,
                changes_the_test=one.changes_the_test,
            )
            for one in comparison.differences
        ],
        hotspots=comparison.hotspots,
        regressed=cases("regressed"),
        fixed=cases("fixed"),
        still_failing=cases("still_failing"),
        added=cases("added"),
        removed=cases("removed"),
        score_drops=[
            ScoreDrop(case.name, case.case_key, case.variant, drop.metric, drop.base, drop.head)
            for case, drop in zip(dropped, drops, strict=True)
        ],
    )


def _metric(metric: MetricChange) -> MetricResult:
    return MetricResult(
        metric=metric.metric,
        verdict=metric.verdict,
        lower_is_better=metric.lower_is_better if metric.direction else None,
        direction_changed=metric.reversed,
        cases=metric.cases,
        left_out=metric.left_out,
        base_mean=metric.base_mean,
        head_mean=metric.head_mean,
        change=metric.change,
    )


def case_result(case: Evidence) -> CaseResult:
    shown, base, head = case.latest, case.base, case.head
    return CaseResult(
        case=shown.name,
        case_key=shown.case_key,
        variant=shown.variant,
        run=shown.run_key,
        status=head.status if head else None,
        base_status=base.status if base else None,
        metric=shown.metric,
        reason=shown.reason,
        input=shown.input,
        output=head.output if head else None,
        base_output=base.output if base else None,
        edited=case.pair.edited,
        flaky=case.flaky,
    )


def check_result(check: Check, text: str) -> CheckResult:
    return CheckResult(
        passed=not check.fails,
        verdict=wording.check_word(check),
        commit=check.job.commit,
        branch=check.job.branch,
        suites=list(map(_suite, check.judged)),
        findings=[_finding(*found) for found in check.everything_said()],
        text=text,
    )


def _suite(judged: Judged) -> SuiteResult:
    runs = judged.comparison.runs
    return SuiteResult(
        suite=runs.head.suite,
        title=runs.title,
        passed=not judged.fails,
        verdict=wording.judged_word(judged),
        head_runs=[run.key for run in runs.head_runs],
        base_runs=[run.key for run in runs.base_runs],
        counts=judged.comparison.counts,
    )


def _finding(finding: Finding, judged: Judged | None) -> FindingResult:
    pairs = [subject.pair for subject in finding.subjects if subject.pair]
    return FindingResult(
        kind=finding.kind,
        fails=finding.fails,
        suite=judged.comparison.head.suite if judged else None,
        title=judged.comparison.runs.title if judged else None,
        message=finding.sentence(str),
        names=[subject.title or subject.name for subject in finding.subjects],
        cases=list(map(case_result, judged.comparison.evidence_of(pairs))) if judged else [],
        accepted_because=finding.accepted_because,
    )
