"""What `evals-import` prints when it is done."""

import json
import shlex
import sqlite3
from collections import defaultdict
from pathlib import Path

from ..importing.options import ImportOptions
from ..importing.report import Report
from ..sqlfiles import statements
from ..store.merge import Outcome
from ..text import counted, one_line
from .console import say

_SQL = statements(__file__, "import_summary.sql")
_MOST_LISTED = 20


def print_summary(
    conn: sqlite3.Connection, report: Report, options: ImportOptions, path: Path | None
) -> None:
    for file, cause in report.rejected:
        say(one_line(f"Rejected {file}: {_naming(path, cause)}"), err=True)
    _list([f"Skipped {file}: {_naming(path, what)}" for file, what in report.skipped])
    _list(_notes(report))
    added = conn.execute(_SQL["suites"], [json.dumps(report.run_ids(Outcome.ADDED))]).fetchall()
    _list([_suite_line(suite) for suite in added])
    for hint in _hints(report, options, undated=sum(suite["undated"] for suite in added)):
        say(one_line(hint))
    updated, present = (len(report.run_ids(kind)) for kind in (Outcome.UPDATED, Outcome.PRESENT))
    parts = [
        f"Added {counted(sum(suite['runs'] for suite in added), 'run')} "
        f"({counted(sum(suite['results'] for suite in added), 'result')})",
        *([f"updated {updated:,}"] if updated else []),
        f"{present:,} already there",
        f"skipped {counted(len(report.skipped), 'file')}",
        f"rejected {len(report.rejected):,}",
    ]
    say(", ".join(parts) + ".")
    if path and conn.execute("select 1 from runs limit 1").fetchall():
        say(one_line(f"Next: datasette {shlex.quote(path.as_posix())}"))


def _naming(database: Path | None, message: str) -> str:
    """Completes the command with which a reader's message may end, as readers know no database."""
    name = shlex.quote(database.as_posix()) if database else "results.db"
    return message.replace(" DATABASE --column ", f" {name} --column ")


def _list(lines: list[str]) -> None:
    for line in lines[:_MOST_LISTED]:
        say(one_line(line))
    if len(lines) > _MOST_LISTED:
        say(f"... and {len(lines) - _MOST_LISTED:,} more")


def _notes(report: Report) -> list[str]:
    """A note that holds for many files is said once."""
    files = defaultdict(list)
    for file, note in report.notes:
        files[note].append(file)
    return [
        f"{first}{f' and {len(others):,} more' if others else ''}: {note}"
        for note, (first, *others) in files.items()
    ]


def _suite_line(suite: sqlite3.Row) -> str:
    partial = f", {suite['partial']:,} partial" if suite["partial"] else ""
    runs, results = counted(suite["runs"], "run"), counted(suite["results"], "result")
    return f"Suite {suite['suite']}: {runs}{partial}, {results}"


def _hints(report: Report, options: ImportOptions, undated: int) -> list[str]:
    hints = [f"Left out {counted(n, 'run')} of {suite}." for suite, n in report.excluded.items()]
    if report.redacted:
        hints.append(f"Redacted {counted(len(report.redacted), 'credential')}.")
    if report.pruned:
        hints.append(f"Left out {counted(report.pruned, 'pruned run')}; --replace restores them.")
    if report.leftovers:
        first, *others = report.leftovers
        hints.append(
            f"Left over from earlier jobs, so not counted for this commit: {first}"
            f"{f' and {len(others):,} more' if others else ''}."
        )
    if undated and not options.started_at:
        clock = "the time of import" if options.commit else "the time when its file last changed"
        hints.append(
            f"{counted(undated, 'run')} had no time and took {clock}; --started-at gives one."
        )
    named = {*options.reading.pass_at, *options.reading.lower_is_better}
    unknown = sorted(named - report.metrics) if report.files_read else []
    hints += [f"No score is named {name}, so its option did nothing." for name in unknown]
    if options.replace or not report.run_ids(Outcome.PRESENT):
        return hints
    changes_runs = options.suite or options.timezone or options.reading.as_json() != "{}"
    if changes_runs or (options.overrides and not report.run_ids(Outcome.ADDED)):
        hints.append(
            "Runs that were already there keep their settings; --replace applies new ones."
        )
    elif report.met_anonymous and not options.commit and not report.run_ids(Outcome.ADDED):
        hints.append(
            "A run with no id and no time is known by its content; --commit tells equal ones apart."
        )
    return hints
