"""Chooses a site's runs, and finds those that the site could not judge as the database does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis.gate import Check
from ..analysis.history import History
from ..analysis.jobs import Job
from ..analysis.naming import check_suite
from ..analysis.retention import needed_runs
from ..analysis.runs import StoredRun
from ..analysis.selection import of_job


@dataclass(frozen=True)
class Choice:
    suites: tuple[str, ...] = ()
    last: int | None = None  # Jobs of each suite.
    with_baselines: bool = False
    with_notes: bool = False  # Reviewers' names, notes and tags.
    # True in CI, where the source holds only the chosen jobs and the history that they need.
    source_is_cut: bool = False

    def allows(self, suite: str) -> bool:
        return not self.suites or suite in self.suites


@dataclass(frozen=True)
class Chosen:
    shown: set[tuple[Job, str]]  # The jobs that were asked for, each with a suite.
    run_ids: set[int]  # Their runs, and the history that those are judged against.


def choose(history: History, choice: Choice) -> Chosen:
    for suite in choice.suites:
        check_suite(history.conn, suite)
    allowed = {run.id for job in history.jobs for run in job.runs if choice.allows(run.suite)}
    shown = set(_shown(history, choice))
    if choice.last is None:
        return Chosen(shown, allowed)
    run_ids: set[int] = set()
    for job, suite in shown:
        # A commit's suites share one allowance for noise, so they stay together.
        run_ids.update(run.id for run in (job.runs if job.commit else job.by_suite[suite]))
        if history.has_main or choice.with_baselines:
            run_ids |= needed_runs(history, job, suite, on_any_branch=True)
    return Chosen(shown, run_ids & allowed)


def _shown(history: History, choice: Choice) -> Iterator[tuple[Job, str]]:
    counted: Counter[str] = Counter()
    for job in sorted(history.jobs, key=lambda job: job.ended, reverse=True):
        for suite in filter(choice.allows, job.by_suite):
            if choice.last is None or counted[suite] < choice.last:
                counted[suite] += 1
                yield job, suite
    # However many pull requests came after it, a site shows the state of main.
    for suite in counted if history.has_main else ():
        yield from ((job, suite) for job in history.main_line(suite)[-1:])


def unjudged_runs(whole: History, copy: History, chosen: Chosen, choice: Choice) -> list[StoredRun]:
    """The site's runs that lack history for their verdict. A run counts once for each job."""
    jobs_in_copy = {(run.key, run.job_key): job for job in copy.jobs for run in job.runs}
    unjudged = []
    for job in whole.jobs:
        for suite, runs in job.by_suite.items():
            if not (kept := [run for run in runs if run.id in chosen.run_ids]):
                continue
            is_shown = (job, suite) in chosen.shown
            needed = needed_runs(whole, job, suite, on_any_branch=True)
            needed.update(run.id for run in job.runs)
            if needed <= chosen.run_ids and (is_shown or not choice.source_is_cut):
                continue
            # Less history often gives the same verdict. For a job that was asked for, check that.
            copied = jobs_in_copy.get((kept[0].key, kept[0].job_key)) if is_shown else None
            if not copied or _verdict(whole, job, suite) != _verdict(copy, copied, suite):
                unjudged += kept
    return unjudged


def _verdict(history: History, job: Job, suite: str) -> object:
    check = Check(of_job(history, job, suite))
    return check.fails, [
        (one.fails, [run.key for run in one.comparison.runs.base_runs], one.comparison.counts)
        for one in check.selected
    ]
