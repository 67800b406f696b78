"""The overview: the main line's state by series, the open branches, trends and the recent runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any

from ...analysis.case_history import holds
from ...analysis.comparison import Comparison
from ...analysis.history import HISTORY_JOBS
from ...analysis.jobs import Job
from ...analysis.lines import Line, Strand, lines, open_branches
from ...analysis.naming import named
from ...analysis.runs import StoredRun, run_ids
from ...analysis.snapshot import Snapshot, current_history
from ...analysis.statistics import pass_rate, rate_of
from ...sqlfiles import statements
from . import filters
from .display import series_name
from .rows import Row, rows
from .trends import Trend
from .verdicts import Budget, Part, Verdict
from .visit import Page, PageVisit

_SQL = statements(__file__, "sql/overview.sql")
_SUITES, _RUNS, _BRANCHES, _TREND_JOBS, _METRIC_CHARTS = 20, 20, 5, 50, 6
_MOST_SERIES, _FEWEST_OF_A_SUITE = 60, 3


@dataclass(frozen=True)
class State:
    """One series as it stands."""

    trend: Trend
    is_current: bool  # Whether the suite's latest job ran it.

    @property
    def latest(self) -> Row:
        return self.trend.totals[-1]

    @property
    def last_sound(self) -> Row | None:
        return next((total for total in self.trend.totals[::-1] if not total.is_aside), None)


@dataclass(frozen=True)
class Group:
    """The series that the check judges together, as the variants of one run."""

    part: Part | None  # Left to the compare page where the runs are large.
    states: list[State]


class _Overview:
    def __init__(self, conn: Connection, visit: PageVisit) -> None:
        self.conn, self.visit = conn, visit
        self.of_runs = filters.run_filter(conn, visit)
        self.of_variants = filters.variant_filter(visit, "totals")
        self.history = current_history(conn)
        self.budget = Budget(self.history)

    def suites(self) -> list[Row]:
        return self._rows("suites")

    def runs(self, limit: int, offset: int) -> list[Row]:
        """Newest first, each with the totals of the variants that the filters leave."""
        found = self._rows("runs", limit=limit, offset=offset)
        for run in found:
            run.rate = rate_of(run)
        return found

    def lines(self, suites: Sequence[Row]) -> list[Line]:
        """The newest first. Within one job, the suites that fell the most come first."""
        names = {found.suite for found in suites}
        whole = (
            lines(self.history, self.visit.get("suite"), self.visit.get("branch")) if names else []
        )
        found = [self._in_days(line) for line in whole if line.suite in names]

        def place(line: Line) -> tuple[tuple[str, ...], float]:
            shares = [_share_passed(job.by_suite[line.suite]) for job in line.jobs[-2:]]
            return line.jobs[-1].started, shares[0] - shares[-1]

        return sorted((line for line in found if line.jobs), key=place, reverse=True)

    def strands(self, line: Line, last: int | None) -> list[Strand]:
        variant = self.visit.get("variant")
        kept = (
            tuple(one for one in strand if variant in (None, one.series.variant))
            for strand in line.strands(last)
        )
        return list(filter(None, kept))

    def suite(self, line: Line, most: int) -> Row:
        job = line.jobs[-1]
        verdict = self.budget.verdict(job, line.suite)
        parts = {
            pair.head: part
            for part in (verdict.parts if verdict else ())
            for pair in part.runs.series
            if part.runs.job is job
        }
        strands = self.strands(line, HISTORY_JOBS)

        def worst_first(strand: Strand) -> tuple[bool, int]:
            part = parts.get(strand[0])
            regressed = part.by_series[strand[0].series, "regressed"] if part else 0
            return not (part and part.fails), -regressed if part and part.fails else 0

        strands.sort(key=worst_first)
        groups: dict[int, Group] = {}
        for strand in strands[:most]:
            trend, part = Trend(self.history, strand, self.of_variants), parts.get(strand[0])
            if trend.totals:
                is_current = self.history.job_of(strand[0].latest) is job
                group = groups.setdefault(id(part or trend), Group(part, []))
                group.states.append(State(trend, is_current))
        return Row(
            line=line,
            job=job,
            verdict=verdict,
            groups=list(groups.values()),
            labels=[strand[0].series.label for strand in strands],
            left_out=len(strands[most:]),
            has_policy_thresholds=any(
                Comparison.alone(self.history, strand[0]).reader.thresholds
                for strand in strands[:most]
            ),
        )

    def branch(self, job: Job) -> Row:
        series = self.history.measurements(job, self.visit.get("suite"))
        totals = Trend(self.history, series, self.of_variants).totals
        passed, judged = sum(t.passed for t in totals), sum(t.rate.judged for t in totals)
        rate = pass_rate(passed, judged)
        return Row(job=job, rate=rate, verdict=self.budget.verdict(job))

    def trend(self, suite: Row) -> Row | None:
        """Of the series that was asked for, or else of the first that is listed."""
        line, first = suite.line, [group.states[0].latest.measurement for group in suite.groups[:1]]
        strands = self.strands(line, None)
        asked = self.visit.get("series") or next(map(series_name, first), None)
        run = named(self.history, asked).runs[0] if asked else None
        holding = (strand for strand in strands if run and any(holds(one, run) for one in strand))
        if not (chosen := next(holding, None) or max(strands, key=len, default=None)):
            return None
        window = self.visit.pager(_TREND_JOBS, "trend").of(chosen)
        trend = Trend(self.history, window.items, self.of_variants)
        metrics = self.visit.pager(_METRIC_CHARTS, "metrics").of(trend.metrics())
        return Row(
            line=line,
            has_policy_thresholds=suite.has_policy_thresholds,
            series=[strand[0] for strand in strands[:_MOST_SERIES]],
            chosen=chosen[0],
            window=window,
            pass_rate=trend.pass_rate(),
            charts=[*metrics.items, *trend.amounts()],
            metrics=metrics,
            has_asides=any(total.is_aside for total in trend.totals),
        )

    def _in_days(self, line: Line) -> Line:
        first, end = self.of_runs.values.get("from", ""), self.of_runs.values.get("to", "~")
        if (first, end) == ("", "~"):
            return line
        times = ((job, job.by_suite[line.suite][0].started_at) for job in line.jobs)
        return replace(line, jobs=[job for job, time in times if first <= time < end])

    def _rows(self, name: str, **values: Any) -> list[Row]:
        variants = self.of_variants
        has_variant = [_SQL["has_variant"].format(variants=variants.sql)] if variants.values else []
        condition = " and ".join([self.of_runs.sql, *has_variant])
        sql = _SQL[name].format(runs=condition, variants=variants.sql)
        return rows(self.conn, sql, self.of_runs.values | variants.values | values)


def _overview(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    overview = _Overview(conn, visit)
    history, counted = overview.history, overview.suites()
    listed = visit.pager(_SUITES, "suites").of(overview.lines(counted))
    job = _latest_job(history, listed.items)
    verdict = overview.budget.verdict(job) if job else None
    most = max(_FEWEST_OF_A_SUITE, _MOST_SERIES // max(1, len(listed.items)))
    suites = [overview.suite(line, most) for line in listed.items]
    suites.sort(key=lambda suite: not any(g.part and g.part.fails for g in suite.groups))
    shows_branches = not any(map(visit.get, ("branch", "to")))
    open_ones = open_branches(history, visit.get("suite")) if shows_branches else []
    branches = visit.pager(_BRANCHES, "branches").of(open_ones)
    charted = max(suites, key=lambda suite: len(suite.line.jobs), default=None)
    recent = visit.pager(_RUNS)
    offered = ("suite", "branch", *filters.ON_VARIANTS)
    return {
        "job": job,
        "verdict": verdict or _failing_part(job, suites),
        "has_main": history.has_main,
        "listed": listed,
        "suites": suites,
        "suite_count": len(counted),
        "listed_branches": branches,
        "branches": list(map(overview.branch, branches.items)),
        "trend": overview.trend(charted) if charted and len(charted.line.jobs) > 1 else None,
        "recent": recent.fetched(overview.runs(**recent.window), sum(s.runs for s in counted)),
        "choices": filters.choices(conn, run_ids(conn, visit.get("suite")), offered),
        "flat_runs": overview.of_runs.flat,
        "flat_variants": overview.of_variants.flat,
    }


def _share_passed(runs: Sequence[StoredRun]) -> float:
    return sum(run.passed for run in runs) / max(1, sum(run.passed + run.failed for run in runs))


def _latest_job(history: Snapshot, listed: Sequence[Line]) -> Job | None:
    """Of the main line, unless only branches have run these suites."""
    latest = {line.jobs[-1] for line in listed}
    on_main = (job for job in reversed(history.main_line()) if job in latest)
    is_of_branch = all(line.branch for line in listed)
    return listed[0].jobs[-1] if listed and is_of_branch else next(on_main, None)


def _failing_part(job: Job | None, suites: Sequence[Row]) -> Verdict | None:
    """One suite that fails settles the verdict of a job that is too large to judge whole."""
    failing = [
        one.verdict for one in suites if one.job is job and one.verdict and one.verdict.fails
    ]
    if not failing:
        return None
    first: Verdict = failing[0]
    return replace(first, parts=[part for verdict in failing for part in verdict.parts])


PAGE = Page(
    "overview",
    _overview,
    (
        *filters.ON_RUNS,
        *filters.ON_VARIANTS,
        "series",
        "suites",
        "branches",
        "trend",
        "metrics",
        "page",
    ),
)
