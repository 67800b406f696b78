"""What the baseline runs before a head say about each case, and about the suite's noise."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from ..sqlfiles import statements
from .baseline import baseline_history
from .pairing import JUDGED, Pair, fold, group_of, repeats_disagree
from .pins import pin_of
from .runs import Run

_SQL = statements(__file__, "sql/flakiness.sql")
FLAKY_FLIPS = 3

History = Sequence[Sequence[Run]]  # As `baseline_history` gives it.
SeriesKey = tuple[str, str | None]  # A case's key, and the head's variant.


@dataclass(slots=True)
class Series:
    """One case on one variant through the history. Runs are named by their place in it."""

    marked: bool = False  # By the tool.
    verdicts: list[tuple[int, str]] = field(default_factory=list)
    split_runs: list[int] = field(default_factory=list)  # Where its repeats disagreed.

    @property
    def flips(self) -> list[tuple[int, str]]:
        """Each run in which it regressed or was fixed, and which of the two."""
        steps = [(run, group_of(a, b)) for (_, a), (run, b) in pairwise(self.verdicts)]
        return [(run, group) for run, group in steps if group in ("regressed", "fixed")]

    def is_flaky(self, leaving_out: int | None = None) -> bool:
        """With `leaving_out`, as it would be judged if that run were the head."""
        flips = sum(run != leaving_out for run, _ in self.flips)
        return flips >= FLAKY_FLIPS or any(run != leaving_out for run in self.split_runs)


def case_series(
    conn: sqlite3.Connection, head: Run, history: History, case_ids: list[int]
) -> dict[SeriesKey, Series]:
    place = {run.id: index for index, shards in enumerate(history) for run in shards}
    # A swapped model goes on with the old one's series, as it is paired with the old one's run.
    renamed = {run.id for run in chain(*history) if len(run.variants) == len(head.variants) == 1}
    head_variant = head.variants[0] or None
    repeats: dict[SeriesKey, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    cursor = conn.cursor()
    cursor.row_factory = None
    arguments = {
        "cases": json.dumps(case_ids),
        "runs": json.dumps(list(place)),
        "first_run": min(place, default=0),
        "last_run": max(place, default=0),
    }
    for key, variant, run_id, status in cursor.execute(_SQL["statuses"], arguments):
        repeats[key, head_variant if run_id in renamed else variant][place[run_id]].append(status)
    found = {}
    for series_key, by_run in repeats.items():
        series = found[series_key] = Series()
        for run, statuses in sorted(by_run.items()):
            status = statuses[0] if len(statuses) == 1 else fold(statuses)
            if status in JUDGED:
                series.verdicts.append((run, status))
            if len(statuses) > 1 and repeats_disagree(statuses):
                series.split_runs.append(run)
    return found


def unsteady_series(
    conn: sqlite3.Connection, head: Run, history: History
) -> dict[SeriesKey, Series]:
    """The series of the cases that both passed and did not; no other can have flipped."""
    rows = conn.execute(
        _SQL["unsteady"], [json.dumps([run.id for run in chain(*history)])]
    ).fetchall()
    marked = {key for key, is_marked, _ in rows if is_marked}
    found = case_series(conn, head, history, [n for *_, ids in rows for n in json.loads(ids)])
    for (key, _), series in found.items():
        series.marked = key in marked
    return found


def mark_flaky(conn: sqlite3.Connection, head: Run, pairs: Sequence[Pair]) -> None:
    if not pairs:
        return
    keys = {side.case_key for pair in pairs for side in (pair.base, pair.head) if side}
    flaky = flaky_before(conn, head, keys)
    for pair in pairs:
        own = {(side.case_key, pair.latest.variant) for side in (pair.base, pair.head) if side}
        pair.flaky = bool(pair.latest.marked_flaky) or not own.isdisjoint(flaky)


def flaky_before(
    conn: sqlite3.Connection, head: Run, case_keys: Iterable[str] | None = None
) -> frozenset[SeriesKey]:
    """The cases that the head's history shows to be flaky. `case_keys` narrows the search."""
    if pin := pin_of(conn, head):
        return pin.flaky
    history = baseline_history(conn, head)
    if case_keys is None:
        found = unsteady_series(conn, head, history)
    else:
        versions = conn.execute(_SQL["versions"], [json.dumps(list(case_keys))])
        found = case_series(conn, head, history, [case_id for (case_id,) in versions])
    return frozenset(key for key, series in found.items() if series.is_flaky())


def flaky_cases(conn: sqlite3.Connection, newest: Run) -> dict[SeriesKey, Series]:
    """The cases that the run after `newest` would find flaky."""
    history = baseline_history(conn, newest.successor())
    found = unsteady_series(conn, newest, history)
    flaky = {key: series for key, series in found.items() if series.is_flaky()}
    for key, variant in conn.execute(_SQL["marked"], {"run": newest.id}):
        flaky.setdefault((key, variant), found.get((key, variant), Series())).marked = True
    return flaky


def regressions_by_run(series: Iterable[Series], runs: int) -> list[int]:
    """For each run of the history but the first, how many cases regressed and were not flaky."""
    counts = [0] * runs
    for one in series:
        for run, group in one.flips:
            if group == "regressed" and not one.marked and not one.is_flaky(leaving_out=run):
                counts[run] += 1
    return counts[1:]
