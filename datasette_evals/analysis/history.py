"""The one model of history: jobs, the main line, and each series' way through them.

Every page, query, command and site asks this. Nothing here is stored, so a plain DELETE leaves
nothing stale. It reads no results, except where only the cases tell shards from other series.
"""

import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from ..sqlfiles import statements
from ..text import SHORTEST_HASH
from .jobs import Job, load_jobs
from .recent import RecentAnswers
from .runs import CaseSets, StoredRun
from .series import Measurement, Series, continuations, measurements, same_series

_SQL = statements(__file__, "sql/history.sql")
HISTORY_JOBS = 20  # The jobs of a series from which its noise is learnt.
EXPECTED_JOBS = 3  # A series that so many jobs in a row had is expected of the next.


def main_branches(conn: sqlite3.Connection) -> list[str]:
    return [name for (name,) in conn.execute(_SQL["main_branch"])] or ["main", "master"]


class Timeline:
    """The order of jobs, which needs nothing from a database."""

    def __init__(self, jobs: list[Job], main_branches: list[str]) -> None:
        self.jobs = jobs  # In the order in which they started.
        self.main_branches = main_branches

    def newest_job(self, suite: str | None = None) -> Job | None:
        """The one that has the newest run, on any branch."""
        jobs = self._by_suite.get(suite, [])
        return max(jobs, key=lambda job: job.ended, default=None)

    def job_of(self, run: StoredRun) -> Job:
        """A run as the `runs` table gives it stands for the run in its first job."""
        return self._by_run[run.id, run.job_key]

    def jobs_of_commit(self, commit: str) -> list[Job]:
        alike = self._by_commit.get(commit[:SHORTEST_HASH].lower(), [])
        return [job for job in alike if job.is_of_commit(commit)]

    def is_on_main(self, job: Job) -> bool:
        # A pull request can come from a fork's own main branch.
        return job.branch in self.main_branches and not (job.pr and self._main_has_pushes)

    @cached_property
    def _main_has_pushes(self) -> bool:
        return any(job.branch in self.main_branches and not job.pr for job in self.jobs)

    @property
    def has_main(self) -> bool:
        return bool(self._main)

    def main_line(self, suite: str | None = None) -> list[Job]:
        """The main branch's jobs, oldest first. Until it has any, jobs that name no branch serve,
        and in a database with no main branch, all jobs do."""
        on_main = self._main_by_suite.get(suite, [])
        before = min((job.started for job in on_main), default=None)
        jobs = self._by_suite.get(suite, [])
        unnamed = [job for job in jobs if not job.branch and (not before or job.started < before)]
        return unnamed + on_main if self._main else list(jobs)

    def line_of(self, job: Job, suite: str | None = None) -> list[Job]:
        """The history that leads to a job, oldest first: the main line up to its base, and then
        its own branch's jobs up to itself."""
        earlier = list(self.earlier_jobs(job, suite))[::-1]
        if self.is_on_main(job) or not job.branch:
            return [*earlier, job]
        own = [
            other
            for other in self._by_suite.get(suite, [])
            if other.branch == job.branch and other.started <= job.started
        ]
        return [other for other in earlier if other not in own] + own

    def earlier_jobs(self, job: Job, suite: str | None = None) -> Iterator[Job]:
        """The jobs that this one is judged against, newest first. With a suite, those that ran it.

        A branch's own jobs serve only if no others do, so pushing again turns nothing green.
        """
        found = False
        for earlier in self._built_on(job, suite):
            # A branch can be run at a commit of main's, which is then its baseline.
            is_twin = earlier.is_of_commit(job.commit) and not self.is_on_main(earlier)
            if earlier is not job and not is_twin:
                found = True
                yield earlier
        if not found and job.branch and not self.is_on_main(job):
            for earlier in self._started_before(job.started, suite):
                if earlier.branch == job.branch:
                    yield earlier

    def recent_jobs(self, job: Job) -> list[Job]:
        """The last few jobs of its kind, which say what is expected of it. Newest first."""
        earlier = list(islice(self.earlier_jobs(job), HISTORY_JOBS))
        alike = [other for other in earlier if other.by_suite.keys() & job.by_suite]
        # A job that shares no suite with those before, and names no branch, is other work.
        return (alike or (earlier if job.commit and job.branch else []))[:EXPECTED_JOBS]

    def base_job(self, job: Job) -> Job | None:
        """The job of `--base-commit`, if that is known and has been imported."""
        others = [one for one in self.jobs_of_commit(job.base_commit or "") if one is not job]
        return max(others, key=self.is_on_main, default=None)

    def _built_on(self, job: Job, suite: str | None) -> Iterator[Job]:
        seen, fork = {job}, job
        # A pull request into another branch is built on that branch's jobs.
        while (base := self.base_job(fork)) and not self.is_on_main(base) and base not in seen:
            if self.is_on_main(job):
                break
            seen.add(fork := base)
            if (base.branch != job.branch or not base.branch) and suite in (None, *base.by_suite):
                yield base
        on_main = self._main_by_suite.get(suite, [])
        end = bisect_left(on_main, self._main_place_of(fork), key=self._main.__getitem__)
        yield from (on_main[place] for place in reversed(range(end)))
        before = on_main[0].started if end else fork.started
        for earlier in self._started_before(before, suite):
            if earlier not in seen and not (earlier.branch and self._main):
                yield earlier

    def _main_place_of(self, job: Job) -> int:
        """How many jobs of the main line come before this one."""
        if (base := self.base_job(job)) in self._main:
            return min(self._main[base] + 1, self._main.get(job, len(self._main)))
        if job in self._main:
            return self._main[job]
        # The base has no job, but the main line may show where it lies.
        for sibling in self._main if job.base_commit else ():
            if sibling.base_commit == job.base_commit:
                return self._main[sibling]
        earlier = (
            n + 1 for other, n in reversed(self._main.items()) if other.started < job.started
        )
        return next(earlier, 0)

    def _started_before(self, moment: tuple[str, ...], suite: str | None) -> Iterator[Job]:
        jobs = self._by_suite.get(suite, [])
        end = bisect_left(jobs, moment, key=lambda job: job.started)
        return (jobs[place] for place in reversed(range(end)))

    @cached_property
    def _main(self) -> dict[Job, int]:
        """Each job of the main branch with its place: by time, but never before its base."""
        places: dict[Job, int] = {}
        waiting = defaultdict(list)
        on_main = [job for job in self.jobs if self.is_on_main(job)]
        for job in on_main:
            base = self.base_job(job)
            if base and self.is_on_main(base) and base not in places:
                waiting[base].append(job)
                continue
            ready = [job]
            for placed in ready:
                places[placed] = len(places)
                ready += waiting.pop(placed, [])
        for job in on_main:  # Those whose bases form a circle, as after a forced push.
            places.setdefault(job, len(places))
        return places

    @cached_property
    def _by_suite(self) -> dict[str | None, list[Job]]:
        return _by_suite(self.jobs)

    @cached_property
    def _main_by_suite(self) -> dict[str | None, list[Job]]:
        return _by_suite(list(self._main))

    @cached_property
    def _by_run(self) -> dict[tuple[int, str | None], Job]:
        return {(run.id, run.job_key): job for job in self.jobs for run in job.runs}

    @cached_property
    def _by_commit(self) -> dict[str, list[Job]]:
        jobs = defaultdict(list)
        for job in self.jobs:
            if job.commit:
                jobs[job.commit[:SHORTEST_HASH].lower()].append(job)
        return jobs


class History(Timeline):
    """Reads from one snapshot as it is asked, so it lasts no longer than its transaction."""

    def __init__(self, conn: sqlite3.Connection) -> None:
        self.conn = conn
        self.recent = RecentAnswers()
        self.case_sets = CaseSets(lambda: self.conn)
        super().__init__(load_jobs(conn, self.case_sets), main_branches(conn))
        self._measurements: dict[tuple[Job, str], list[Measurement]] = {}
        self._absent: dict[Job, dict[Measurement, bool]] = {}
        self._previous: dict[tuple[Job, str], dict[Measurement, Measurement]] = {}

    @cached_property
    def unjudged(self) -> set[str]:
        """In a published site, the names of the runs whose own history was left out."""
        return {name for (name,) in self.conn.execute(_SQL["unjudged"])}

    def measurements(self, job: Job, suite: str | None = None) -> list[Measurement]:
        """One for each of the job's series."""
        if suite is None:
            return [one for name in sorted(job.by_suite) for one in self.measurements(job, name)]
        if (job, suite) not in self._measurements:
            runs = job.by_suite.get(suite, [])
            found = measurements(runs, self.case_sets, job.outdated)
            self._measurements.setdefault((job, suite), found)  # Another thread may have won.
        return self._measurements[job, suite]

    def previous(self, measurement: Measurement) -> Measurement | None:
        """What a series was before: itself, or what it replaced, such as another model."""
        job, suite = self.job_of(measurement.latest), measurement.series.suite
        if (job, suite) not in self._previous:
            self._previous[job, suite] = self._predecessors(job, suite)
        return self._previous[job, suite].get(measurement)

    def past(self, measurement: Measurement) -> Iterator[Measurement]:
        """The series' earlier measurements, newest first, as far back as they are asked for."""
        later = measurement
        in_between: set[Series] = set()
        while earlier := self.previous(later):
            # What looked like a swap was none if the two series have taken turns since.
            if earlier.series != later.series and earlier.series in in_between:
                return
            yield earlier
            suite, end = later.series.suite, self.job_of(earlier.latest)
            for job in self.earlier_jobs(self.job_of(later.latest), suite):
                if job is end:
                    break
                in_between |= {other.series for other in self.measurements(job, suite)}
            later = earlier

    def recent_past(self, measurement: Measurement) -> list[Measurement]:
        """As much of the past as the gate reads. Outages do not count towards it."""
        found, left = [], HISTORY_JOBS
        for earlier in islice(self.past(measurement), HISTORY_JOBS * 10):
            found.append(earlier)
            if not (left := left - (not earlier.is_outage)):
                break
        return found

    def absent(self, job: Job) -> Mapping[Measurement, bool]:
        """The series that recent jobs had and this one lacks, and whether each was expected."""
        if job not in self._absent:
            self._absent[job] = self._find_absent(job)
        return self._absent[job]

    def _find_absent(self, job: Job) -> dict[Measurement, bool]:
        recent = self.recent_jobs(job)
        is_sure = len(recent) == EXPECTED_JOBS or all(one.commit for one in (job, *recent))
        earlier = [one for other in recent for one in self.measurements(other)]
        accounted_for = {step for head in self.measurements(job) for step in self._steps(head)}
        absent = {}
        for one in earlier:
            if one not in accounted_for:
                steps = self._steps(one)
                accounted_for.update(steps)
                absent[one] = is_sure and set(recent) <= {self.job_of(s.latest) for s in steps}
        return absent

    def _steps(self, measurement: Measurement) -> list[Measurement]:
        """Its last few, with room for jobs of other kinds in between."""
        return [measurement, *islice(self.past(measurement), 2 * EXPECTED_JOBS)]

    def _predecessors(self, job: Job, suite: str) -> dict[Measurement, Measurement]:
        heads = self.measurements(job, suite)
        nearest = next(self.earlier_jobs(job, suite), None)
        is_own_push = nearest and nearest.branch == job.branch and not self.is_on_main(nearest)
        if is_own_push and job.branch and (renamed := self._under_other_name(job, heads)):
            return renamed
        jobs = (self.measurements(earlier, suite) for earlier in self.earlier_jobs(job, suite))
        with_results = filter(None, jobs)
        last = next(with_results, None)
        if not last:
            return self._under_other_name(job, heads)
        found = same_series(heads, last)
        new = [head for head in heads if head not in found]
        if not new:
            return found
        older = list(islice(with_results, HISTORY_JOBS))
        gone = [one for one in last if one not in found.values()]
        # A series that comes back continues its own past, unless it replaces one that has been
        # there all along: going back to an earlier model is a change like any other.
        recent = [{one.series for one in of_job} for of_job in older[: EXPECTED_JOBS - 1]]
        if not any(all(one.series in of_job for of_job in recent) for one in gone):
            returning = [head for head in new if not any(_may_be_same(head, one) for one in gone)]
            for of_job in older:
                found |= same_series([head for head in returning if head not in found], of_job)
        found |= continuations([head for head in new if head not in found], gone)
        for of_job in older:
            found |= same_series([head for head in new if head not in found], of_job)
        return found

    def _under_other_name(
        self, job: Job, heads: list[Measurement]
    ) -> dict[Measurement, Measurement]:
        """A renamed suite goes on from its old name, unless both names exist side by side."""
        if not heads or not next(self.earlier_jobs(job), None):
            return {}
        run, asked = heads[0].latest, self.case_sets.questions(heads[0].runs)
        rows = self.conn.execute(_SQL["suites_asking"], {"run": run.id, "suite": run.suite})
        for suite in sorted(suite for (suite,) in rows):
            is_beside = any(
                run.suite in other.by_suite
                or (other.branch == job.branch and other.started > job.started)
                for other in self._by_suite[suite]
            )
            earlier = None if is_beside else next(self.earlier_jobs(job, suite), None)
            if earlier:
                shared = asked & self.case_sets.questions(earlier.by_suite[suite])
                if len(shared) * 2 > len(asked):
                    return continuations(heads, self.measurements(earlier, suite))
        return {}


def _may_be_same(one: Measurement, other: Measurement) -> bool:
    """A series has a setup only in the jobs where another runs beside it."""
    has_no_setup = not one.series.setup or not other.series.setup
    return has_no_setup and one.series.variant == other.series.variant


def _by_suite(jobs: list[Job]) -> dict[str | None, list[Job]]:
    """The key None holds them all."""
    found: defaultdict[str | None, list[Job]] = defaultdict(list)
    for job in jobs:
        for suite in job.by_suite:
            found[suite].append(job)
    return {**found, None: jobs}
