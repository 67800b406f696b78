"""Reads a group of files into a stage. Touches no stored run, so another process can do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from .. import readers
from ..errors import NoRuns, Unreadable
from ..garbage import without_garbage_collection
from ..model import Run
from ..readers.faults import too_large
from ..readers.file_names import names_time_of_day
from ..store.merge import Predecessor
from ..store.stage import Provenance, Stage
from .batch import Batch, ReadFile
from .discovery import File
from .options import ImportOptions
from .report import Report
from .times import time_of
from .verdicts import Verdicts


@dataclass
class Staged:
    batch: Batch
    report: Report = field(default_factory=Report)
    databases: list[ReadFile] = field(default_factory=list)  # Our own, which need no stage.


@dataclass(frozen=True)
class Stager:
    options: ImportOptions

    def fill(
        self, stage: Stage, files: Sequence[ReadFile], progress: Callable[[int], None] | None = None
    ) -> Staged:
        staged = Staged(Batch(stage.uri))
        with without_garbage_collection():
            for read in files:
                try:
                    self._read(stage, staged, read)
                except MemoryError:
                    staged.report.left_out(read.file, too_large())
                except (NoRuns, Unreadable) as error:
                    staged.report.left_out(read.file, error)
                if progress:
                    progress(read.file.size)
            stage.finish()
        staged.report.redacted = stage.redactor.removed
        return staged

    def _read(self, stage: Stage, staged: Staged, read: ReadFile) -> None:
        file, report = read.file, staged.report
        with readers.explained():
            source = readers.Source(file.path, readers.ReadOptions(read.reading.columns))
            file.digest  # noqa: B018 - Taken first, so a file that grows now is read again later.
            is_our_database = "_run_facts" in source.tables
        if is_our_database:
            staged.databases.append(read)
            return
        dated_by_name = False
        with stage.all_or_nothing():
            for run in readers.read(source):
                if report.excludes(run.suite or run.tool, self.options):
                    read.whole = False
                    continue
                provenance = self._provenance(run, file, source.name, place=len(read.run_ids))
                verdicts = Verdicts(run, read.reading)
                read.run_ids.append(stage.add(run, provenance, verdicts.apply))
                report.metrics |= verdicts.metrics
                read.anonymous |= provenance.leaves_anonymous(run)
                dated_by_name = not run.ids and not run.started_at and not provenance.undated
        if not read.run_ids and read.whole:
            raise NoRuns("it holds no run")
        # The time in the file's name is such a run's only id. So if the file has changed, it is
        # still the same run, unless the name has only a date, which many runs can share.
        if dated_by_name and len(read.run_ids) == 1 and read.run_before:
            is_same_run = bool(names_time_of_day(source.name))
            staged.batch.predecessors[read.run_ids[0]] = Predecessor(read.run_before, is_same_run)
        staged.batch.files.append(read)
        report.met_anonymous |= read.anonymous
        report.notes += [(file.path, note) for note in source.notes]

    def _provenance(self, run: Run, file: File, name: str, place: int) -> Provenance:
        started_at, quality = time_of(run.started_at, name, self.options, file.modified_ns)
        is_table = (run.keyed_as or run.tool) == "table" and not run.ids
        table_name = PurePosixPath(file.folder or "", name).as_posix() if is_table else None
        commit = self.options.commit
        return Provenance(
            name, file.path_digest, file.modified_ns, started_at, quality, commit, table_name, place
        )
