"""Chooses, from the index alone, the files of the history that judging a job needs.

The check makes its own choice among the runs that it gets, so fetching too many does no harm.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ..analysis.history import EXPECTED_JOBS, HISTORY_JOBS, Timeline
from ..analysis.jobs import Job
from .job import SavedJob

_EARLIER_JOBS = HISTORY_JOBS + 1  # The gate looks one job further for a series that comes back.
_MOST_JOBS = HISTORY_JOBS * 10  # The check looks no further, however many jobs were outages.

# Names a series within a suite: () is the whole suite, then (variant,) and (variant, parameters).
_Name = tuple[str, ...]


class _IndexedJob(Job):
    """A job as `Timeline` needs it, from all the files that hold a part of it."""

    def __init__(self, parts: list[SavedJob]) -> None:
        super().__init__([], parts[0].commit)
        self.parts = parts
        self.branch = parts[0].branch
        self.base_commit = next((p.base_commit for p in reversed(parts) if p.base_commit), None)
        # For each suite and series: whether any attempt gave verdicts, and not mostly errors.
        self.series: dict[str, dict[_Name, bool]] = defaultdict(dict)
        for suite, variant, params, is_outage in (one for part in parts for one in part.series):
            for name in (), (variant,), (variant, params):
                self.series[suite][name] = self.series[suite].get(name, False) or not is_outage
        self.by_suite = {suite: [] for suite in self.series}

    @property
    def started(self) -> tuple[str, ...]:
        return (self.parts[0].started_at,)

    @property
    def ended(self) -> tuple[str, ...]:
        return (max(part.ended_at for part in self.parts),)


class Window:
    def __init__(self, saved: Sequence[SavedJob], main_branches: Sequence[str]) -> None:
        parts = defaultdict(list)
        for one in sorted(saved, key=lambda one: one.started_at):
            parts[one.commit, one.branch, None if one.commit else one.started_at].append(one)
        self._jobs: dict[Job, _IndexedJob] = {job: job for job in map(_IndexedJob, parts.values())}
        self._timeline = Timeline(list(self._jobs), list(main_branches))

    def files_for_gate(self, commit: str, branch: str | None) -> set[str]:
        heads = self._timeline.jobs_of_commit(commit)
        needed = [job for head in heads if head.branch == branch for job in self._needed_by(head)]
        return self._files([*heads, *needed])

    def files_for_site(self, last: int) -> set[str]:
        """Each suite's newest jobs, its newest on main, and all that their verdicts rest on."""
        counted: Counter[str] = Counter()
        shown = set()
        for job in sorted(self._jobs, key=lambda job: job.ended, reverse=True):
            if any(counted[suite] < last for suite in job.by_suite):
                counted.update(job.by_suite.keys())
                shown.add(job)
        shown.update(job for suite in counted for job in self._timeline.main_line(suite)[-1:])
        return self._files([*shown, *(job for head in shown for job in self._needed_by(head))])

    def _files(self, jobs: Sequence[Job]) -> set[str]:
        return {part.file for job in jobs for part in self._jobs[job].parts}

    def _needed_by(self, head: Job) -> Iterator[Job]:
        yield from self._placing(head)
        # These show which suites are expected, and what a suite was called before.
        yield from islice(self._timeline.earlier_jobs(head), _EARLIER_JOBS)
        for suite in head.by_suite:
            yield from self._past(head, suite)

    def _placing(self, head: Job) -> Iterator[Job]:
        """The jobs that tell where on the main line this one's branch began."""
        for _ in range(_EARLIER_JOBS):
            if not (base := self._timeline.base_job(head)):
                siblings = self._timeline.main_line() if head.base_commit else []
                yield from (job for job in siblings if job.base_commit == head.base_commit)
                return
            yield (head := base)
            if self._timeline.is_on_main(base):
                return

    def _past(self, head: Job, suite: str) -> Iterator[Job]:
        """A series that runs only at night, or that had an outage, needs jobs from further back."""
        own = self._jobs[head].series[suite]
        setups = Counter(name[0] for name in own if len(name) == 2)
        for name in own:
            # Parameters name a series only where a job has the variant with several.
            if len(name) < 2 or setups[name[0]] > 1:
                yield from islice(self._past_of_series(head, suite, name), _MOST_JOBS)

    def _past_of_series(self, head: Job, suite: str, name: _Name) -> Iterator[Job]:
        beside, left = self._jobs[head].series[suite].keys(), _EARLIER_JOBS
        without: list[Job] = []  # The jobs since the last one that had the series.
        for job in self._timeline.earlier_jobs(head, suite):
            without.append(job)
            held = self._jobs[job].series[suite]
            if name not in held and len(without) == EXPECTED_JOBS:
                # A series that took the place of a steady one, as a new model does, continues it.
                steady = set(held).intersection(*(self._jobs[o].series[suite] for o in without))
                name = min((o for o in steady - beside if len(o) == len(name)), default=name)
            if name in held:
                for one in without:
                    if name in (own := self._jobs[one].series[suite]):
                        left -= own[name]
                        yield one
                beside, without = held.keys(), []
            if left <= 0 or len(without) > _EARLIER_JOBS:
                return
