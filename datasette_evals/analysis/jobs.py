"""A job is what one commit ran on one branch: its suites, variants, shards and attempts."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from ..digests import digest
from ..policy import Policy
from ..sqlfiles import statements
from ..text import SHORTEST_HASH, same_commit
from .inferred_jobs import infer_jobs
from .runs import CaseSets, StoredRun, plain_rows, runs_where

_SQL = statements(__file__, "sql/history.sql")
_KEY_LENGTH = 8


@dataclass(slots=True)
class Membership:
    """One row of `run_jobs`. Its run has this job's commit, branch and time."""

    run: StoredRun
    pr: int | None
    base_commit: str | None
    imported_at: str
    row: int
    place: tuple[str, str, str, str]  # Sorts in time.


@dataclass(eq=False)
class Job:
    memberships: list[Membership]  # Oldest first.
    commit: str | None
    # With no commit known, the job before, if too little time lies between them to be sure.
    maybe_part_of: "Job | None" = None

    @cached_property
    def runs(self) -> list[StoredRun]:
        """Oldest first."""
        return [membership.run for membership in self.memberships]

    @cached_property
    def by_suite(self) -> dict[str, list[StoredRun]]:
        runs = defaultdict(list)
        for run in self.runs:
            runs[run.suite].append(run)
        return dict(runs)

    @cached_property
    def branch(self) -> str | None:
        return next((run.git_branch for run in self.runs if run.git_branch), None)

    @property
    def started(self) -> tuple[str, ...]:
        """Sorts jobs by their first run, so that running an old job again does not move it."""
        return self.memberships[0].place

    @property
    def ended(self) -> tuple[str, ...]:
        return self.memberships[-1].place

    @property
    def started_at(self) -> str:
        return self.started[0]

    @cached_property
    def _last_imported_first(self) -> list[Membership]:
        return sorted(self.memberships, key=attrgetter("imported_at"))[::-1]

    @cached_property
    def pr(self) -> int | None:
        return next((one.pr for one in self._last_imported_first if one.pr), None)

    @cached_property
    def base_commit(self) -> str | None:
        return next((one.base_commit for one in self.memberships[::-1] if one.base_commit), None)

    @cached_property
    def outdated(self) -> set[int]:
        """The ids of the runs that were built on another base than the newest was."""
        return {
            one.run.id
            for one in self.memberships
            if one.base_commit and not same_commit(one.base_commit, self.base_commit)
        }

    def policy(self, conn: sqlite3.Connection) -> Policy:
        """The one that it ran under."""
        ((stored,),) = plain_rows(conn, _SQL["policy"], [self._last_imported_first[0].row])
        return Policy.from_json(stored)

    @property
    def name(self) -> str:
        """A short name for people: the commit, or else the time."""
        return self.commit[:SHORTEST_HASH] if self.commit else self.started_at

    def is_of_commit(self, commit: str | None) -> bool:
        return same_commit(self.commit, commit)


def load_jobs(conn: sqlite3.Connection, case_sets: CaseSets) -> list[Job]:
    """Every job, in the order in which they started."""
    by_prefix: defaultdict[str, list[Job]] = defaultdict(list)
    without_commit = defaultdict(list)
    for membership in _memberships(conn):
        commit, branch = membership.run.git_commit, membership.run.git_branch
        if not commit:
            without_commit[branch].append(membership)
            continue
        alike = by_prefix[commit[:SHORTEST_HASH].lower()]
        for job in alike:
            branches = {branch, *(one.run.git_branch for one in job.memberships[:1])}
            if job.is_of_commit(commit) and _is_one_branch(job, branches):
                job.memberships.append(membership)
                job.commit = max(commit, job.commit or "", key=len)
                break
        else:
            alike.append(Job([membership], commit))
    jobs = [job for alike in by_prefix.values() for job in alike]
    for memberships in without_commit.values():
        for places in infer_jobs([one.run for one in memberships], case_sets):
            earlier = None
            for own in places:
                jobs.append(earlier := Job([memberships[n] for n in own], None, earlier))
    return sorted(jobs, key=attrgetter("started"))


def _is_one_branch(job: Job, branches: set[str | None]) -> bool:
    """A run that names no branch goes with its commit's first job."""
    if None in branches:
        branches |= {one.run.git_branch for one in job.memberships}
    return len(branches - {None}) < 2


def _memberships(conn: sqlite3.Connection) -> Iterator[Membership]:
    """Oldest first."""
    runs = {run.id: run for run in runs_where(conn, "true")}
    found = []
    for run_id, commit, branch, pr, base, started_at, imported_at, file, row in plain_rows(
        conn, _SQL["run_jobs"]
    ):
        run = runs[run_id]
        moment = run.sort_key.partition(" ")[0]
        place = (started_at or run.started_at, moment, imported_at or "", run.sort_key)
        found.append((place, file or "", row, run, commit, branch, pr, base))
    seen = set()
    for place, file, row, run, commit, branch, pr, base in sorted(found):
        if run.id in seen:
            key = digest(commit or place[0], branch or "", file)[:_KEY_LENGTH]
            run = replace(run, started_at=place[0], job_key=key)
        seen.add(run.id)
        shown = {"git_commit": commit, "git_branch": branch, "file_name": file or run.file_name}
        if (run.git_commit, run.git_branch, run.file_name) != tuple(shown.values()):
            run = replace(run, **shown)
        yield Membership(run, pr, base, place[2], row, place)
