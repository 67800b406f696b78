"""Tells the unchanged files that a new commit wrote again from those that earlier jobs left."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..readers.file_names import names_time_of_day
from ..sqlfiles import statements
from ..store import run_jobs
from ..store.imported_files import ImportedFile
from ..text import same_commit
from .batch import ReadFile
from .discovery import File
from .options import ImportOptions

_SQL = statements(__file__, "importing.sql")


@dataclass(frozen=True)
class Unchanged:
    """A file that an earlier job was imported from."""

    read: ReadFile
    entry: ImportedFile
    commits: frozenset[str]
    suites: frozenset[str]
    was_written_again: bool


def of_another_job(
    conn: sqlite3.Connection, read: ReadFile, entry: ImportedFile, options: ImportOptions
) -> Unchanged | None:
    """None if the file is in this job already, or if no job is known on either side."""
    if not options.commit:
        return None
    stored = run_jobs.read(conn, "main", list(filter(None, entry.run_ids)))
    jobs = [job for of_run in stored.values() for job in of_run]
    commits = {
        c for c in (entry.under_commit, *(job["git_commit"] for job in jobs)) if c is not None
    }
    for job in jobs:
        branches = {job["git_branch"], options.branch} - {None}
        if same_commit(job["git_commit"], options.commit) and len(branches) < 2:
            return None
    if not commits or (not jobs and entry.under_commit == options.commit):
        return None
    was_written_again = entry.stamp.split()[1] != str(read.file.modified_ns)
    runs = conn.execute(_SQL["suites_of_runs"], [json.dumps(entry.run_ids)])
    suites = frozenset(suite for (suite,) in runs)
    return Unchanged(read, entry, frozenset(commits), suites, was_written_again)


def written_by_this_job(
    conn: sqlite3.Connection, unchanged: Sequence[Unchanged], new: Sequence[File], commit: str
) -> list[Unchanged]:
    """`new` are the files with new content that this import has stored."""
    by_suites = defaultdict(list)
    for file in unchanged:
        by_suites[file.suites].append(file)
    path_digests = json.dumps([file.path_digest for file in new])
    # If a suite got a file under a new name, its unchanged files are from earlier jobs.
    renewed = {suite for (suite,) in conn.execute(_SQL["suites_of_new_names"], [path_digests])}
    counted = []
    for suites, files in by_suites.items():
        are_of_one_job = frozenset.intersection(*(file.commits for file in files))
        counted += [
            file
            for file in files
            if any(same_commit(earlier, commit) for earlier in file.commits)
            or (are_of_one_job and not suites & renewed and _may_be_new(file, bool(new)))
        ]
    return counted


def _may_be_new(file: Unchanged, has_new_runs: bool) -> bool:
    """Whether an unchanged file may have been written by this job.

    A CI cache also gives old files new times. So if the job has new runs, a rewritten file counts
    only if it has no time of day of its own, which would show it to be an earlier job's.
    """
    is_anonymous = file.entry.holds_anonymous_run
    if not has_new_runs:
        return file.was_written_again or is_anonymous
    names_no_moment = is_anonymous or names_time_of_day(file.read.file.path.name) is False
    return file.was_written_again and names_no_moment
