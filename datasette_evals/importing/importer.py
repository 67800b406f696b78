"""Runs one import: leaves out unchanged files, and stores the others batch by batch."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from ..errors import Unreadable, WrongUsage
from ..sqlfiles import statements
from ..store import database
from ..store.imported_files import ImportedFile
from ..store.merge import Merged, Outcome
from ..store.stage import Stage
from . import leftovers
from .batch import ReadFile
from .discovery import File, find_files
from .known_files import KnownFiles
from .options import ImportOptions
from .own_databases import merge_database
from .report import Report
from .staging import Staged, Stager
from .target import check_target

_SQL = statements(__file__, "importing.sql")
# Large enough that the search index is written in few pieces; small enough to bound memory.
BATCH_BYTES = 32 * 1024**2
_UNPACKS_TIMES = {".gz": 8, ".eval": 8}


def import_paths(
    paths: Sequence[str],
    target: Path,
    options: ImportOptions,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """`progress` is told the size of the files that were just finished, and of all the files."""
    check_target(target)
    if options.base_commit and not options.commit:
        raise WrongUsage("--base-commit needs --commit, which says whose base it is.")
    report = Report()
    files = find_files(paths, target, report.reject)
    size = sum(file.size for file in files)
    with database.writing(target, size) as conn:
        _import_files(conn, files, options, report, lambda done: progress(done, size))
    return report


def _import_files(
    conn: sqlite3.Connection,
    files: Sequence[File],
    options: ImportOptions,
    report: Report,
    progress: Callable[[int], None],
) -> None:
    known = KnownFiles(conn)
    importer = _Importer(conn, options, report, progress)
    changed, of_other_jobs = [], []
    for file in files:
        entry = known.unchanged(file)
        reading = options.reading.over(known.reading_before(file))
        read = ReadFile(file, reading, known.only_run_before(file))
        if not entry or options.replace:
            changed.append(read)
        elif unchanged := leftovers.of_another_job(conn, read, entry, options):
            of_other_jobs.append(unchanged)
        else:
            importer.skip(file, entry)
            known.note_skipped(file, entry)
    importer.store(changed)
    if options.commit:
        counted = leftovers.written_by_this_job(
            conn, of_other_jobs, report.files_read, options.commit
        )
        importer.store([replace(unchanged.read, joins_job=True) for unchanged in counted])
        for unchanged in (unchanged for unchanged in of_other_jobs if unchanged not in counted):
            importer.skip(unchanged.read.file, unchanged.entry)
            known.note_skipped(unchanged.read.file, unchanged.entry)
            report.leftovers.append(unchanged.read.file.path)
        described = dict.fromkeys(("git_branch", "base_commit", "policy"))
        described["has_new_runs"] = bool(report.files_read)
        conn.execute(_SQL["describe_job"], described | options.overrides | options.job)
    known.save(conn)
    if options.main_branch:
        conn.execute(_SQL["set_main_branch"], [options.main_branch])


class _Importer:
    def __init__(
        self,
        conn: sqlite3.Connection,
        options: ImportOptions,
        report: Report,
        progress: Callable[[int], None],
    ) -> None:
        self.conn, self.options, self.report, self.progress = conn, options, report, progress
        self.stager = Stager(options)

    def skip(self, file: File, entry: ImportedFile) -> None:
        self.report.met_anonymous |= entry.holds_anonymous_run
        self.report.count(Merged(Outcome.PRESENT, run_id) for run_id in entry.run_ids)
        self.progress(file.size)

    def store(self, files: list[ReadFile]) -> None:
        groups = list(_batched(files))
        # A wrong --commit must leave nothing stored, so all of its runs go in one transaction.
        if len(groups) > 1 and self.options.use_workers and not self.options.commit:
            from ..store.checkpoints import checkpoints_in_background
            from .workers import staged_in_order

            with (
                closing(staged_in_order(self.stager, groups)) as stages,
                checkpoints_in_background(self.conn) as checkpoint,
            ):
                for group, staged in zip(groups, stages, strict=True):
                    self._merge(staged)
                    checkpoint()
                    self.progress(sum(read.file.size for read in group))
        elif files:
            with ExitStack() as cleanup:
                stage = Stage(_scratch_file(cleanup) if _weight(files) > BATCH_BYTES else None)
                cleanup.callback(stage.close)
                self._merge(self.stager.fill(stage, files, self.progress))

    def _merge(self, staged: Staged) -> None:
        self.report.absorb(staged.report)
        if staged.batch.files:
            self.report.files_read += [read.file for read in staged.batch.files]
            self.report.count(staged.batch.store(self.conn, self.options))
        for read in staged.databases:
            try:
                merge_database(self.conn, read, self.options, self.report)
            except Unreadable as error:
                self.report.left_out(read.file, error)


def _batched(files: list[ReadFile]) -> Iterator[list[ReadFile]]:
    """Groups the files into batches whose sizes keep both cores busy.

    The first batch is half the size, so that the workers finish in turn and not at once. The last
    batches are smaller too, because one core is idle while the last one is merged.
    """
    weights = [_weight([read]) for read in files]
    left = sum(weights)
    is_worth_splitting = left > BATCH_BYTES * 3 / 4
    smallest = BATCH_BYTES / 3 if is_worth_splitting else BATCH_BYTES
    largest = BATCH_BYTES / 2
    group: list[ReadFile] = []
    weight = 0
    for read, own_weight in zip(files, weights, strict=True):
        group.append(read)
        weight += own_weight
        if weight >= max(smallest, min(largest, left / 4)):
            yield group
            group, weight, left, largest = [], 0, left - weight, BATCH_BYTES
    if group:
        yield group


def _weight(files: list[ReadFile]) -> int:
    """About how many bytes they hold once unpacked."""
    return sum(read.file.size * _UNPACKS_TIMES.get(read.file.path.suffix, 1) for read in files)


def _scratch_file(cleanup: ExitStack) -> Path:
    import tempfile

    return Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "stage.db")
