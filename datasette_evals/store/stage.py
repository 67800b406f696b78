"""A scratch database that holds a batch of runs in our schema, until they are merged.

Several can be filled at once, each in its own process, while the database has one writer.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from enum import IntEnum
from itertools import count
from pathlib import Path
from typing import Any

from ..digests import ContentDigest
from ..model import JUDGED, STATUSES, Result, Run, in_parts
from ..privacy import publishable_name
from ..sqlfiles import file_uri, statements
from . import format, keys, run_jobs
from .bins import record_bins
from .cells import json_text, valid_unicode
from .columns import TableWriter
from .json_keys import KeyPath, Kind, leaves
from .patterns import record_failures
from .redacted_columns import columns_of
from .rows import RunFlattener, RunRows
from .shared_rows import Cases, Passages

_SQL = statements(__file__, "sql/stage.sql")
_stage_numbers = count(1)


class TimeQuality(IntEnum):
    """Where a run's time is from. Of two copies of a run, the higher one's time is kept."""

    IMPORT = 0
    OPTION = 1
    NAME = 2
    NAME_WITH_ZONE = 3
    CONTENT = 4
    CONTENT_WITH_ZONE = 5


@dataclass(frozen=True)
class Provenance:
    """The file that a run was read from, and the time that it was given."""

    file_name: str
    path_digest: str
    modified_ns: int
    started_at: datetime  # With a zone.
    time_quality: TimeQuality
    commit: str | None = None  # From --commit.
    table_name: str | None = None  # As `run_jobs.file`.
    place: int = 0  # Its position among the runs of its file, from 0.

    @property
    def undated(self) -> bool:
        return self.time_quality < TimeQuality.NAME

    def leaves_anonymous(self, run: Run) -> bool:
        return keys.is_anonymous(self.undated, _tool_id(run))


class Stage:
    def __init__(self, path: Path | None = None) -> None:
        """In memory, unless a path is given."""
        in_memory = f"file:evals-stage-{next(_stage_numbers)}?mode=memory&cache=shared"
        self.uri = file_uri(path) if path else in_memory
        self._conn = sqlite3.connect(self.uri, uri=True, isolation_level=None)
        self._conn.executescript(f"{_SQL['settings']}; begin; {format.schema_file('tables')}")
        self._writer = TableWriter(self._conn)
        self.redactor = self._writer.redactor
        self._forget_shared_rows()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Drops the runs that were added inside if the block fails."""
        changes_before = self._conn.total_changes
        self._conn.execute("savepoint file")
        try:
            yield
        except Exception:
            self._conn.execute("rollback to file")
            if self._conn.total_changes != changes_before:
                self._forget_shared_rows()
            raise
        finally:
            self._conn.execute("release file")

    def add(
        self,
        run: Run,
        provenance: Provenance,
        adjust: Callable[[Sequence[Result]], None] | None = None,
    ) -> int:
        """`adjust` may change results before they are stored. That leaves the run's key alone."""
        has_content_key = not run.ids and not run.content
        content = ContentDigest()
        flattener = RunFlattener(self._writer, self._cases, self._passages, has_content_key)
        for results in in_parts(run.results):
            if has_content_key:
                content.add(results)
            if adjust:
                adjust(results)
            flattener.add(results)
        run_keys = keys.run_keys(run, content)
        if provenance.commit and provenance.leaves_anonymous(run):
            run_keys.insert(0, keys.run_key(run_keys[0], provenance.commit))
        (run_id,) = self._writer.new_ids("runs", 1)
        content_key = run_keys[-1] if has_content_key else None
        rows = flattener.finish(run_id, content_key, run.lower_is_better)
        self._describe(run_id, run, provenance, run_keys, rows)
        return run_id

    def _describe(
        self, run_id: int, run: Run, provenance: Provenance, run_keys: list[str], rows: RunRows
    ) -> None:
        """Inserts the rows that are about the run as a whole."""
        insert = self._writer.insert_rows
        params = json_text(run.params)
        params = params and json.loads(self.redactor.cell(params, columns_of("runs")["params"]))
        row = _valid(_run_row(run, provenance, run_keys[0], params, rows))
        insert("runs", [row | {"id": run_id}])
        job = run_jobs.shown_in_runs(row) | _valid(
            {"run_id": run_id, "file": provenance.table_name}
        )
        insert("run_jobs", [job])
        insert("_run_facts", [_valid(_facts_row(run, provenance, rows)) | {"run_id": run_id}])
        insert("_run_keys", [{"key": key, "run_id": run_id} for key in run_keys])
        self._add_json_keys(run_id, "param", Counter(leaves(params or {})))
        self._add_json_keys(run_id, "meta", rows.metadata_keys)

    def _forget_shared_rows(self) -> None:
        self._cases, self._passages = Cases(self._writer), Passages(self._writer)

    def finish(self) -> None:
        """Writes the attachments, and each run's summaries. Nothing can be added afterwards."""
        self._forget_shared_rows()  # Frees their memory.
        files = self._writer.attachments.files
        self._conn.executemany(_SQL["add_attachment"], ((k, *file) for k, file in files.items()))
        files.clear()
        for summary in statements(__file__, "sql/summaries.sql").values():
            self._conn.execute(summary)
        record_bins(self._conn, of_scores=False)
        record_failures(self._conn)
        self._conn.execute("create index _run_keys_run on _run_keys(run_id)")
        self._conn.execute("commit")

    def close(self) -> None:
        self._conn.close()

    def _add_json_keys(self, run_id: int, scope: str, uses: Counter[tuple[KeyPath, Kind]]) -> None:
        rows = [
            {
                "run_id": run_id,
                "scope": scope,
                "path": json_text(path),
                "uses": n,
                **kind._asdict(),
            }
            for (path, kind), n in uses.items()
        ]
        self._writer.insert_rows("_run_json_keys", list(map(_valid, rows)))


def _tool_id(run: Run) -> str | None:
    return run.ids[0] if run.ids else None


def _valid(row: dict[str, Any]) -> dict[str, Any]:
    return {k: valid_unicode(cell) if isinstance(cell, str) else cell for k, cell in row.items()}


def _run_row(
    run: Run, provenance: Provenance, key: str, params: Any, rows: RunRows
) -> dict[str, Any]:
    # Undated runs of one file keep the file's order. A tilde sorts after the first run's key.
    last = f"~{provenance.place:08}" if provenance.undated and provenance.place else key
    moment = provenance.started_at.astimezone(timezone.utc).replace(tzinfo=None)
    statuses = Counter(rows.results.get("status", ()))
    judged = sum(statuses[status] for status in JUDGED)
    return {
        "key": key,
        "suite": publishable_name(run.suite or run.tool),
        "label": run.label,
        "started_at": f"{moment.isoformat(timespec='seconds')}Z",
        "pass_rate": statuses["passed"] / judged if judged else None,
        "total": len(run.results),
        **{status: statuses[status] for status in STATUSES},
        "complete": run.complete,
        "tool": run.tool,
        "duration_s": run.duration_s,
        "git_commit": run.git_commit,
        "git_branch": run.git_branch,
        "pr": run.pr,
        "trigger": run.trigger,
        "params": json_text(params),
        "prompts": json_text(run.prompts),
        "details": json_text(run.details),
        "tool_id": _tool_id(run),
        "source_file": provenance.file_name,
        "undated": provenance.undated,
        "sort_key": " ".join(
            [moment.isoformat(timespec="microseconds"), _natural(provenance.file_name), last]
        ),
    }


def _natural(file_name: str) -> str:
    """Sorts run-2 before run-10, for runs that have the same time."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), file_name)


def _facts_row(run: Run, provenance: Provenance, rows: RunRows) -> dict[str, Any]:
    case_set = {f"{case.key}{case.input_key}" for case in rows.cases}
    variants = rows.results.get("variant") or [None] * (len(rows.cases) or 1)
    slots = set(zip([case.key for case in rows.cases], variants, strict=False))
    return {
        "command": run.command and keys.short_key(run.tool, run.command),
        "variants": json_text(sorted(variant or "" for variant in set(variants))),
        "case_count": len({case.key for case in rows.cases}),
        "has_repeats": len(slots) < len(run.results),
        "case_set": keys.short_key(*sorted(case_set)),
        "digest": rows.digest,
        "fullness": run.fullness,
        "passes_needed": run.passes_needed,
        "uncommitted": run.uncommitted,
        "time_quality": int(provenance.time_quality),
        "origin": provenance.path_digest,
        "modified_ns": provenance.modified_ns,
        "given": "{}",
    }
