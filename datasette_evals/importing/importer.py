"""Runs one import: this thread reads files into a stage while another merges the one before."""

import gc
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone
from pathlib import Path

from .. import readers
from ..errors import NoRuns, Unreadable, Unrecognised, WrongUsage
from ..model import Run
from ..sqlfiles import statements
from ..store import format, keys, ledger
from ..store.merge import Merged, Outcome
from ..store.stage import Origin, Stage, TimeQuality
from . import verdicts
from .batch import Batch, ReadFile
from .discovery import File
from .known_files import KnownFiles
from .options import ImportOptions, Reading
from .report import Report
from .times import time_of

_SQL = statements(__file__, "importing.sql")
# Large enough that the search index is written in few pieces; small enough to bound memory.
BATCH_BYTES = 24 * 1024**2
_RUN_BYTES = 10_000  # What a run is reckoned to weigh beyond its file, which may be compressed.
_RESULT_BYTES = 1_000
_TABLES = (".csv", ".tsv", ".jsonl")  # Skipped with the reader's advice on how to import them.


def import_files(
    conn: sqlite3.Connection,
    files: Sequence[File],
    options: ImportOptions,
    report: Report,
    progress: Callable[[int], None] = lambda size: None,
) -> None:
    """`progress` is told the size of each file that is done with."""
    with ExitStack() as cleanup:
        importer = _Importer(conn, options, report, cleanup)
        leftovers = dict.fromkeys(filter(importer.is_leftover, files))
        for file in files:
            if file not in leftovers:
                importer.take(file)
            progress(file.size)
        # Beside newer runs, these are old files, which must not get the new commit.
        are_old = importer.has_read_runs
        for file in leftovers:
            importer.take(file, is_old=are_old)
        importer.finish()


class _Importer:
    def __init__(
        self, conn: sqlite3.Connection, options: ImportOptions, report: Report, cleanup: ExitStack
    ) -> None:
        self.conn = conn
        self.options = options
        self.report = report
        self.cleanup = cleanup
        self.now = datetime.now(timezone.utc)
        self.known = KnownFiles(conn)
        self.has_read_runs = False
        self.metrics: set[str] = set()
        self.staging: tuple[Stage, Batch] | None = None
        self.staged_bytes = 0
        self.merging: Future[list[Merged]] | None = None
        # --commit is refused as a whole, so its runs go in one batch, which may not fit memory.
        self.scratch = _scratch_folder(cleanup) if options.commit else None
        cleanup.callback(self._discard_stage)
        cleanup.enter_context(_tuned_interpreter())
        self.writer = cleanup.enter_context(ThreadPoolExecutor(max_workers=1))

    def is_leftover(self, file: File) -> bool:
        """Whether only this call's --commit would make an untouched file another run."""
        entry = self.known.untouched(file)
        return bool(entry and self._is_another_run(entry)) and not self.options.replace

    def take(self, file: File, is_old: bool = False) -> None:
        try:
            with readers.explained():
                entry = self.known.unchanged(file)
                if (
                    entry
                    and not self.options.replace
                    and (is_old or not self._is_another_run(entry))
                ):
                    self.known.note_skipped(file, entry)
                    self.report.met_anonymous |= entry.under_commit is not None
                    self.report.count(Merged(Outcome.PRESENT, run_id) for run_id in entry.run_ids)
                    return
                reading = self.options.reading.over(entry.reading if entry else "{}")
                source = readers.Source(file.path, readers.ReadOptions(reading.columns))
                is_ours = "_run_facts" in source.tables
                if not is_ours:
                    self._stage(ReadFile(file, reading), source)
            if is_ours:
                self._merge_database(file, source)
        except NoRuns as note:
            self.report.skip(file.path, str(note))
        except Unreadable as error:
            if isinstance(error, Unrecognised) and not file.named:
                may_be_results = file.path.name.removesuffix(".gz").lower().endswith(_TABLES)
                self.report.skip(file.path, str(error) if may_be_results else "not a run file")
            else:
                self.report.reject(file.path, str(error))
        if self.staged_bytes >= BATCH_BYTES and not self.scratch:
            self._hand_over()

    def finish(self) -> None:
        self._hand_over()
        self._wait()
        self.known.save(self.conn)
        if self.options.main_branch:
            self.conn.execute(_SQL["set_main_branch"], [self.options.main_branch])
        named = {*self.options.reading.pass_at, *self.options.reading.lower_is_better}
        self.report.unknown_metrics = sorted(named - self.metrics) if self.has_read_runs else []

    def _is_another_run(self, entry: ledger.Entry) -> bool:
        return self.options.commit is not None and entry.under_commit not in (
            None,
            self.options.commit,
        )

    def _stage(self, read: ReadFile, source: readers.Source) -> None:
        if not self.staging:
            stage = Stage(self.scratch / "stage.db" if self.scratch else None)
            self.staging = stage, Batch(stage.uri)
        stage, batch = self.staging
        file = read.file
        dated_by_name = False
        weight = 0
        with stage.all_or_nothing():
            for run in readers.read(source):
                if self._is_excluded(run.suite or run.tool, read):
                    continue
                origin = self._origin(run, file, source)
                self.metrics |= verdicts.apply(run, read.reading)
                read.run_ids.append(stage.add(run, origin))
                read.anonymous |= origin.undated and not run.ids
                dated_by_name = not run.ids and not run.started_at and not origin.undated
                weight += _RUN_BYTES + _RESULT_BYTES * len(run.results)
        if not read.run_ids and read.whole:
            raise NoRuns("it holds no run")
        # The time in its name is all the id that such a run has, so a changed file replaces it.
        if (
            dated_by_name
            and len(read.run_ids) == 1
            and (before := self.known.only_run_before(file))
        ):
            batch.predecessors[read.run_ids[0]] = before
        self.has_read_runs = True
        self.report.met_anonymous |= read.anonymous
        batch.files.append(read)
        self.staged_bytes += max(file.size, weight)
        self.report.notes += [(file.path, note) for note in source.notes]

    def _origin(self, run: Run, file: File, source: readers.Source) -> Origin:
        started_at, quality = time_of(run.started_at, source.name, self.options, self.now)
        run_keys = keys.run_keys(run)
        if self.options.commit and not run.ids and quality < TimeQuality.NAME:
            run_keys.insert(0, keys.run_key(run_keys[0], self.options.commit))
        return Origin(source.name, file.origin, file.modified_ns, started_at, quality, run_keys)

    def _is_excluded(self, suite: str, read: ReadFile) -> bool:
        if not self.options.excludes(suite):
            return False
        self.report.excluded[suite] += 1
        read.whole = False
        return True

    def _merge_database(self, file: File, source: readers.Source) -> None:
        read = ReadFile(file, Reading())
        with readers.explained(), source.database() as conn:
            try:
                format.refuse_newer(format.stored_version(conn), "It")
            except WrongUsage as error:
                raise Unreadable(str(error)) from None
            if (damage := conn.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(damage)
            for run_id, suite in conn.execute(_SQL["suites"]):
                if not self._is_excluded(suite, read):
                    read.run_ids.append(run_id)
        self._wait()
        with source.database_uri() as uri:
            self.report.count(Batch(uri, [read]).store(self.conn, self.options))

    def _hand_over(self) -> None:
        self._wait()
        if self.staging:
            self.merging = self.writer.submit(self._store, *self.staging)
            self.staging, self.staged_bytes = None, 0

    def _store(self, stage: Stage, batch: Batch) -> list[Merged]:
        try:
            stage.finish()
            return batch.store(self.conn, self.options) if batch.files else []
        finally:
            stage.close()

    def _discard_stage(self) -> None:
        if self.staging:
            self.staging[0].close()

    def _wait(self) -> None:
        if self.merging:
            self.report.count(self.merging.result())
            self.merging = None


def _scratch_folder(cleanup: ExitStack) -> Path:
    import tempfile

    return Path(cleanup.enter_context(tempfile.TemporaryDirectory()))


@contextmanager
def _tuned_interpreter() -> Iterator[None]:
    was_collecting, interval = gc.isenabled(), sys.getswitchinterval()
    # Parsing makes millions of objects and no cycles; looking for cycles would double its time.
    gc.disable()
    # The merging thread needs the interpreter for a moment after every statement.
    sys.setswitchinterval(0.0001)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if was_collecting:
            gc.enable()
