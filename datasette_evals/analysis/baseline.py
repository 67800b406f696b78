"""Chooses the run that a head is compared with, and the runs that tell noise from change."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..sqlfiles import statements
from .jobs import of_same_commit
from .pins import pin_of
from .runs import Run, holds_most, is_most, runs_where, shared_cases_by_run

_SQL = statements(__file__, "sql/baseline.sql")
HISTORY_RUNS = 20


@dataclass(frozen=True)
class Baseline:
    run: Run | None
    # Completes "The baseline is …" or "There is no baseline: …". Holds none of the user's text.
    why: str


def main_branches(conn: sqlite3.Connection) -> list[str]:
    return [name for (name,) in conn.execute(_SQL["main_branch"])] or ["main", "master"]


def choose_baseline(conn: sqlite3.Connection, head: Run) -> Baseline:
    if pin := pin_of(conn, head):
        return Baseline(next(runs_where(conn, _SQL["pinned"], [pin.base_key]), None), pin.why)
    earlier = _EarlierRuns(conn, head)
    likeliest = next(earlier.of_suite(head.variants), None) or _of_replaced_variants(
        conn, head, earlier
    )
    if likeliest and holds_most(conn, likeliest, head):
        return Baseline(likeliest, _why(likeliest, head, earlier))
    others = list(earlier.of_other_suites())
    candidates = [*earlier.of_suite(), *others]
    shared = shared_cases_by_run(conn, head) if others or len(candidates) > 1 else {}
    if holding := [run for run in candidates if is_most(shared.get(run.id, 0), head)]:
        best = max(
            holding, key=lambda run: (run.suite == head.suite, run.variants == head.variants)
        )
        return Baseline(best, _why(best, head, earlier))
    if likeliest:
        best = max(earlier.of_suite(), key=lambda run: shared.get(run.id, 0))
        where = earlier.where
        return Baseline(best, f"the suite's earlier run{where} that shares the most cases")
    return Baseline(None, "no earlier complete run of another commit holds these cases")


def _of_replaced_variants(
    conn: sqlite3.Connection, head: Run, earlier: "_EarlierRuns"
) -> Run | None:
    """A job's new model is compared with the one that it replaces, not with one that it kept."""
    kept = {run.variants for run in of_same_commit(conn, head, head.suite)}
    recent = list(islice(earlier.of_suite(), HISTORY_RUNS))
    replaced = (
        run
        for run in recent
        if run.variants not in kept and (run == recent[0] or run.is_sibling_of(recent[0]))
    )
    return next(replaced, recent[0] if recent else None)


def baseline_history(conn: sqlite3.Connection, head: Run) -> list[list[Run]]:
    """The suite's last baseline runs before the head, oldest first. Shards count as one run.

    It follows the head's variants back as far as they go, so that two models that run side by
    side do not look like one that keeps changing its mind.
    """
    earlier = _EarlierRuns(conn, head)
    steps: list[list[Run]] = []
    last = head
    while previous := next(earlier.of_suite(last.variants, last), None) or next(
        earlier.of_suite(before=last), None
    ):
        last = previous
        if step := next((step for step in steps if _is_shard_of(conn, last, step)), None):
            step.append(last)
        elif len(steps) < HISTORY_RUNS:
            steps.append([last])
        else:
            break
    return steps[::-1]


def _is_shard_of(conn: sqlite3.Connection, run: Run, shards: list[Run]) -> bool:
    is_alike = run.is_sibling_of(shards[0]) and run.variants == shards[0].variants
    return is_alike and not any(holds_most(conn, shard, run) for shard in shards)


class _EarlierRuns:
    """The runs that may serve as a baseline for one head, newest first."""

    def __init__(self, conn: sqlite3.Connection, head: Run) -> None:
        self._conn, self._head = conn, head
        self._branches = json.dumps(main_branches(conn))
        self.on_main = True
        self.on_main = next(self.of_suite(), None) is not None

    @property
    def where(self) -> str:
        return " on the main branch" if self.on_main else ""

    def of_suite(
        self, variants: tuple[str, ...] | None = None, before: Run | None = None
    ) -> Iterator[Run]:
        return self._where(_SQL["of_suite"], variants, before or self._head)

    def of_other_suites(self) -> Iterator[Run]:
        return self._where(_SQL["of_other_suites"], None, self._head)

    def _where(
        self, condition: str, variants: tuple[str, ...] | None, before: Run
    ) -> Iterator[Run]:
        arguments = {
            "suite": self._head.suite,
            "before": before.sort_key,
            "on_main": self.on_main,
            "branches": self._branches,
            "variants": variants and json.dumps(variants, ensure_ascii=False),
            "head_cases": self._head.case_count,
        }
        runs = runs_where(self._conn, f"{_SQL['eligible']} and {condition}", arguments)
        return (run for run in runs if not run.is_sibling_of(self._head))


def _why(base: Run, head: Run, earlier: _EarlierRuns) -> str:
    where = earlier.where
    if base.suite != head.suite:
        return f"the latest earlier run{where} that holds most of these cases, from another suite"
    if base != next(earlier.of_suite()):
        is_alike = base.variants == head.variants
        alike = " and has the same variants" if is_alike else ""
        return f"the suite's latest earlier run{where} that holds most of these cases{alike}"
    return f"the suite's latest earlier complete run{where}"
