"""Why results failed: their themes, counted, and set against the baseline's."""

import json
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal, NamedTuple

from ..errors import WrongUsage
from ..sqlfiles import statements
from ..text import one_line
from .baseline import runs_of
from .comparison import Comparison
from .runs import StoredRun

_SQL = statements(__file__, "sql/themes.sql")

# A condition on `results`, for the results that did not pass and have the theme `:theme`.
HAS_THEME = _SQL["has_theme"]
ONE_OFFS = "none"  # In place of a theme's key.

Change = Literal["new", "growing", "steady", "shrinking", "gone"]


class Failure(NamedTuple):
    result_id: int
    score_id: int | None  # None for a result's own error.


class Example(NamedTuple):
    """A failure's text. Its metric and reason are those that gave it its theme."""

    run_key: str
    name: str
    case_key: str
    variant: str | None
    repeat: int
    metric: str | None
    reason: str
    input: str | None
    expected: str | None
    output: str | None


@dataclass(frozen=True)
class Theme:
    key: str
    name: str
    failures: Sequence[Failure]  # One for each result, the most typical first.
    regressed: int
    before: int | None = None  # The baseline's count; None if there is nothing to compare with.
    change: Change | None = None

    @property
    def count(self) -> int:
        return len(self.failures)


@dataclass(frozen=True)
class Causes:
    themes: Sequence[Theme]
    gone: Sequence[Theme]  # The baseline's themes that no longer occur.
    one_offs: int  # Failed or errored results that have no theme, or give no reason.
    is_partly_read: bool  # A sentence model has grouped some reasons, and has not seen others.


class _FailureRow(NamedTuple):
    theme: str | None
    name: str
    result_id: int
    score_id: int | None
    is_read: bool


def causes(
    conn: sqlite3.Connection,
    runs: Sequence[StoredRun],
    base_runs: Sequence[StoredRun] = (),
    regressed: Collection[int] = frozenset(),
) -> Causes:
    """The themes of these runs. Those of the `regressed` results, and those results, come first.

    A result that fails in two ways counts in both themes.
    """
    rows = sorted(_rows(conn, runs), key=lambda row: row.result_id not in regressed)
    base_rows = _rows(conn, base_runs) if rows else []
    names = {row.theme: row.name for row in (*base_rows, *rows)}
    now, before = _by_theme(rows), _by_theme(base_rows)
    (judged, failing), (base_judged, _) = _totals(conn, runs), _totals(conn, base_runs)
    is_partly_read = len({row.is_read for row in (*base_rows, *rows)}) > 1
    # Until the model has read both sides, one cause may go by two names.
    compares = bool(base_judged and judged) and not is_partly_read

    def theme(key: str, failures: Sequence[Failure]) -> Theme:
        found = Theme(key, names[key], failures, sum(f.result_id in regressed for f in failures))
        if not compares:
            return found
        had = len(before.get(key, ()))
        return replace(found, before=had, change=_change(found.count, had * judged / base_judged))

    themes = [theme(key, failures) for key, failures in now.items()]
    gone = [theme(key, ()) for key in before.keys() - now.keys()] if compares else []
    themed = {failure.result_id for failures in now.values() for failure in failures}
    return Causes(
        sorted(themes, key=lambda found: (-found.regressed, -found.count, found.name)),
        sorted(gone, key=lambda found: (-len(before[found.key]), found.name)),
        failing - len(themed),
        is_partly_read,
    )


def causes_of(comparison: Comparison) -> Causes:
    """Of the head, with all its shards and attempts."""
    runs = comparison.runs
    regressed = {pair.latest.result_id for pair in comparison.changes if pair.group == "regressed"}
    return causes(comparison.conn, runs.head_runs, runs.base_runs, regressed)


def causes_of_run(
    conn: sqlite3.Connection, run: StoredRun, base_runs: Sequence[StoredRun]
) -> Causes:
    """A shard is set against the baseline's shard that has the same cases, if there is one."""
    return causes(conn, [run], [b for b in base_runs if b.case_set == run.case_set] or base_runs)


def trend(comparison: Comparison, keys: Sequence[str]) -> list[tuple[StoredRun, Counter[str]]]:
    """For the head's job and those before it, oldest first: one run, and each theme's count."""
    history, by_job = comparison.history, defaultdict(list)
    for pair in comparison.runs.series:
        for one in (*pair.past[::-1], *filter(None, [pair.head])):
            by_job[history.job_of(one.latest)].append(one)
    steps = [
        runs_of(by_job[job], history)
        for job in history.line_of(comparison.runs.job)
        if job in by_job
    ]
    found = []
    for runs in steps:
        rows = comparison.conn.execute(_SQL["counts"], _parts(runs) | {"themes": json.dumps(keys)})
        found.append((runs[-1], Counter(dict(map(tuple, rows)))))
    return found


def example(conn: sqlite3.Connection, failure: Failure) -> Example:
    return Example._make(conn.execute(_SQL["example"], failure._asdict()).fetchone())


def theme_key(conn: sqlite3.Connection, key_or_name: str) -> str:
    """From a theme's name, its key, or the key of a theme that has since become part of it."""
    if key_or_name == ONE_OFFS:
        return key_or_name
    for statement in ("by_key", "by_name"):
        if found := conn.execute(_SQL[statement], {"key_or_name": key_or_name}).fetchone():
            return str(found[0])
    names = [name for (name,) in conn.execute(_SQL["some_names"])]
    nearest = get_close_matches(key_or_name[:200], names, 1)
    advice = f"Did you mean {nearest[0]!r}?" if nearest else "The query failure_themes lists them."
    raise WrongUsage(f"No theme has the key or name {one_line(key_or_name, 200)!r}. {advice}")


def theme_name(conn: sqlite3.Connection, key: str) -> str:
    """For a key that `theme_key` gave."""
    if key == ONE_OFFS:
        return "One-offs"
    return str(conn.execute(_SQL["name"], {"theme": key}).fetchone()[0])


def results_of_theme(
    conn: sqlite3.Connection, key_or_name: str, run_ids: Collection[int]
) -> list[int]:
    """The ids of the results in these runs that have the theme."""
    arguments = {"theme": theme_key(conn, key_or_name), "runs": json.dumps(list(run_ids))}
    return [found for (found,) in conn.execute(_SQL["results"].format(HAS_THEME), arguments)]


def _change(count: int, expected: float) -> Change:
    if not expected or not count:
        return "new" if count else "gone"
    # Two counts of one steady cause differ by about the square root of their sum.
    if abs(count - expected) <= math.sqrt(count + expected):
        return "steady"
    return "growing" if count > expected else "shrinking"


def _rows(conn: sqlite3.Connection, runs: Sequence[StoredRun]) -> list[_FailureRow]:
    replaced = _replaced_errors(conn, runs)
    rows = map(_FailureRow._make, conn.execute(_SQL["failures"], _parts(runs)))
    return [row for row in rows if row.result_id not in replaced]


def _replaced_errors(conn: sqlite3.Connection, runs: Sequence[StoredRun]) -> set[int]:
    """An answer from another attempt takes the place of an error, as it does for the gate."""
    return {found for (found,) in conn.execute(_SQL["answered_in_another_attempt"], _parts(runs))}


def _by_theme(rows: Sequence[_FailureRow]) -> dict[str, list[Failure]]:
    found: dict[str, dict[int, Failure]] = defaultdict(dict)
    for row in rows:
        if row.theme:
            found[row.theme].setdefault(row.result_id, Failure(row.result_id, row.score_id))
    return {key: list(failures.values()) for key, failures in found.items()}


def _totals(conn: sqlite3.Connection, runs: Sequence[StoredRun]) -> tuple[int, int]:
    judged, failing = conn.execute(_SQL["totals"], _parts(runs)).fetchone()
    replaced = len(_replaced_errors(conn, runs))
    return int(judged) - replaced, int(failing) - replaced


def _parts(runs: Sequence[StoredRun]) -> dict[str, str]:
    return {"parts": json.dumps([[run.id, run.only_variant] for run in runs])}
