"""A suite's line of jobs, on main or on a branch, and each series' way along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile
from typing import TypeAlias

from .history import History
from .jobs import Job
from .naming import named_job
from .runs import StoredRun
from .series import Measurement
from .snapshot import Snapshot

OPEN_DAYS = 14  # A branch that has not run for so long is taken to be merged or abandoned.

Strand: TypeAlias = tuple[Measurement, ...]  # One series and what it replaced, newest first.


@dataclass(frozen=True)
class Line:
    history: Snapshot
    suite: str
    jobs: Sequence[Job]  # Oldest first. Each ran the suite.

    @property
    def branch(self) -> str | None:
        """None for the main line."""
        last = self.jobs[-1]
        return last.branch if self.history.has_main and not self.history.is_on_main(last) else None

    def strands(self, last: int | None = None) -> list[Strand]:
        """The series of the last so many jobs, or of all. Those that ran last come first."""
        question = ("strands", self.suite, self.jobs[0], self.jobs[-1], len(self.jobs), last)
        return self.history.remembered(question, lambda: self._strands(last))

    def _strands(self, last: int | None) -> list[Strand]:
        history, jobs = self.history, self.jobs[-last:] if last else self.jobs
        places = {job: place for place, job in enumerate(jobs)}

        def place(one: Measurement) -> int:
            return places.get(history.job_of(one.latest), -1)

        def is_within(one: Measurement) -> bool:
            return place(one) >= 0 or (not last and one.series.suite != self.suite)

        found: dict[object, list[Measurement]] = {}
        seen: set[Measurement] = set()
        for job in reversed(jobs):
            for one in history.measurements(job, self.suite):
                if one in seen:
                    continue
                # A branch's jobs are each judged against main, so none is in another's past.
                strand = found.setdefault(one.series, [])
                past = takewhile(is_within, history.past(one))
                new = [one, *takewhile(lambda old: not (strand and old in seen), past)]  # noqa: B023
                strand += new
                seen.update(new)
        # Two series that take turns looked like a swap the first time, but each has its own past.
        own = {one for series, strand in found.items() for one in strand if one.series == series}
        return [
            tuple(
                sorted(
                    (m for m in strand if m.series == series or m not in own),
                    key=place,
                    reverse=True,
                )
            )
            for series, strand in found.items()
        ]


def line_of(history: Snapshot, suite: str, branch: str | None = None) -> Line | None:
    """The main line, or the branch's. None if the branch has not run the suite."""
    if not branch or branch in history.main_branches:
        jobs = history.main_line(suite)
        # A suite that main has yet to run is shown as its newest job has it.
        newest = None if jobs or branch else history.newest_job(suite)
    else:
        own = [job for job in history.jobs if job.branch == branch and suite in job.by_suite]
        jobs, newest = [], own[-1] if own else None
    jobs = history.line_of(newest, suite) if newest else jobs
    return Line(history, suite, jobs) if jobs else None


def line_through(history: Snapshot, run: StoredRun) -> Line:
    """The line that holds the run's job, with what has followed it there."""
    job = history.job_of(run)
    for line in (line_of(history, run.suite), line_of(history, run.suite, job.branch)):
        if line and job in line.jobs:
            return line
    return Line(history, run.suite, history.line_of(job, run.suite))


def lines(history: Snapshot, suite: str | None = None, branch: str | None = None) -> list[Line]:
    """Of one suite, or of each, by name."""
    if branch:
        named_job(history, None, branch, None)  # Refuses a branch that has no runs.

    def of_suites() -> list[Line]:
        names = [suite] if suite else {name for job in history.jobs for name in job.by_suite}
        return [line for name in sorted(names) if (line := line_of(history, name, branch))]

    return history.remembered(("lines", suite, branch), of_suites)


def open_branches(history: History, suite: str | None = None) -> list[Job]:
    """The newest job of each branch that has run lately and is not known to be merged."""
    if not history.has_main:
        return []
    on_main = history.main_line()
    merged = {job.pr for job in on_main if job.pr}
    since = (
        date.fromisoformat(history.jobs[-1].started_at[:10]) - timedelta(OPEN_DAYS)
    ).isoformat()
    newest = {job.branch: job for job in history.jobs if job.branch}
    found = [
        job
        for job in newest.values()
        if job.ended[0] >= since and job.pr not in merged and suite in (None, *job.by_suite)
        if not any(map(history.is_on_main, [job, *history.jobs_of_commit(job.commit or "")]))
    ]
    return sorted(found, key=lambda job: job.ended, reverse=True)


def counted_runs(history: History, runs: Sequence[StoredRun]) -> list[StoredRun]:
    """One series' runs, less an attempt that broke down if another went through its cases."""
    sound = [run for run in runs if run.complete and run.errored * 2 < run.total]
    if len(sound) in (0, len(runs)):
        return list(runs)
    covered = history.case_sets.of(sound)
    return [run for run in runs if run in sound or not history.case_sets.of([run]) <= covered]
