"""Files that are stored in one transaction."""

import json
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from ..errors import WrongUsage
from ..sqlfiles import statements
from ..store import database, imported_files
from ..store.imported_files import ImportedFile
from ..store.merge import Merged, MergeOptions, Outcome, Predecessor, merge
from .discovery import File
from .options import ImportOptions, Reading

_SQL = statements(__file__, "importing.sql")
LONGEST_COMMIT = timedelta(days=1)


@dataclass
class ReadFile:
    file: File
    reading: Reading
    run_before: int | None = None  # The stored run that the path held, if it held just one.
    run_ids: list[int] = field(default_factory=list)  # In the incoming database.
    whole: bool = True  # False if a suite was excluded, so that the file must be read again.
    anonymous: bool = False  # Holds a run with no id and no time.
    joins_job: bool = False  # It is unchanged, and this job wrote it too.


@dataclass
class Batch:
    uri: str
    files: list[ReadFile] = field(default_factory=list)
    predecessors: dict[int, Predecessor] = field(default_factory=dict)

    def store(self, conn: sqlite3.Connection, options: ImportOptions) -> list[Merged]:
        run_ids = [run_id for read in self.files for run_id in read.run_ids]
        joining = {run_id for read in self.files if read.joins_job for run_id in read.run_ids}
        merge_options = MergeOptions(
            options.replace,
            options.overrides,
            job=options.job,
            joining=joining,
            id_offset=options.id_offset,
        )
        with database.attached(conn, self.uri), database.transaction(conn):
            merged = merge(conn, run_ids, merge_options, self.predecessors)
            if options.commit:
                _refuse_old_runs(conn, list(merged.values()), options)
            imported_files.record(
                conn,
                (
                    ImportedFile(
                        read.file.path_digest,
                        read.file.stamp,
                        read.file.digest,
                        (options.commit or "") if read.anonymous else None,
                        read.reading.as_json(),
                        tuple(merged[run_id].run_id for run_id in read.run_ids),
                    )
                    for read in self.files
                    if read.whole
                ),
            )
        return list(merged.values())


def _refuse_old_runs(conn: sqlite3.Connection, runs: list[Merged], options: ImportOptions) -> None:
    runs = [run for run in runs if options.replace or run.outcome is Outcome.ADDED]
    # Correcting the commit of one job's runs is fine. Taking in another job's is not.
    commits = {run.commit_before for run in runs}
    if len(commits) > 1 and (others := commits - {None, options.commit}):
        raise WrongUsage(
            f"--replace with --commit would move runs of commit {min(map(str, others))} to "
            f"{options.commit}. Nothing was changed. Name only the files of this commit."
        )
    described = [run.run_id for run in runs]
    arguments = [json.dumps(described), options.commit]
    ((first, last),) = conn.execute(_SQL["time_span"], arguments)
    if first and _moment(last) - _moment(first) > LONGEST_COMMIT:
        raise WrongUsage(
            f"--commit would apply to runs from {first} to {last}, which is more than a day, so "
            "they cannot all be from one commit. Nothing was added. Import the older files "
            "without --commit first."
        )


def _moment(stored: str) -> datetime:
    return datetime.fromisoformat(stored.removesuffix("Z"))
