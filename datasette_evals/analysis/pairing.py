"""Folds repeats and pairs the cases of two runs. "Regressed" is defined here and nowhere else."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ..sqlfiles import statements
from .runs import Run

_SQL = statements(__file__, "sql/pairing.sql")

Group: TypeAlias = Literal[
    "regressed", "fixed", "still_failing", "still_passing", "no_verdict", "added", "removed"
]
GROUPS: tuple[Group, ...] = (
    "regressed", "fixed", "still_failing", "still_passing", "no_verdict", "added", "removed",
)  # fmt: skip
JUDGED = ("passed", "failed", "errored")


@dataclass(slots=True)
class Folded:
    """One case on one variant in one run, over all its repeats."""

    case_key: str
    variant: str | None
    case_id: int
    input_key: str | None
    marked_flaky: bool
    # Tuples, which the garbage collector soon leaves alone: a run can have 100,000 cases.
    statuses: tuple[str, ...]
    result_ids: tuple[int, ...]
    status: str

    @property
    def passes(self) -> int:
        return self.statuses.count("passed")

    @property
    def result_id(self) -> int:
        """The first repeat that shows the folded status."""
        return self.result_ids[self.statuses.index(self.status)]


@dataclass(slots=True)
class Pair:
    base: Folded | None
    head: Folded | None
    group: Group
    flaky: bool = False  # Set by `flakiness.mark_flaky`, on the pairs that flipped.

    @property
    def latest(self) -> Folded:
        """The head's side, or the base's for a removed case."""
        side = self.head or self.base
        assert side
        return side

    @property
    def edited(self) -> bool:
        return bool(self.base and self.head and self.base.input_key != self.head.input_key)


def fold(statuses: Sequence[str]) -> str:
    """A case passes if most of its repeats that have a verdict pass."""
    passed, failed, errored = map(statuses.count, JUDGED)
    if passed > failed + errored:
        return "passed"
    if failed or errored:
        return "errored" if errored > failed else "failed"
    return "unscored" if "unscored" in statuses else "skipped"


def repeats_disagree(statuses: Sequence[str]) -> bool:
    return "passed" in statuses and ("failed" in statuses or "errored" in statuses)


def group_of(base_status: str, head_status: str) -> Group:
    if base_status not in JUDGED or head_status not in JUDGED:
        return "no_verdict"
    if base_status == "passed":
        return "still_passing" if head_status == "passed" else "regressed"
    return "fixed" if head_status == "passed" else "still_failing"


def pairs_by_variant(base: Run, head: Run) -> bool:
    # Swapping the model is the usual experiment, so single variants pair whatever their names.
    return not (base.has_one_variant and head.has_one_variant)


def folded_cases(conn: sqlite3.Connection, run: Run, unlike: Run | None = None) -> list[Folded]:
    """With `unlike`, less the results that have the same case and status in that run."""
    sql, arguments = _SQL["results"], {"run": run.id, "variant": run.only_variant}
    if unlike:
        sql = f"{sql} {_SQL['without_twin']}"
        arguments["by_variant"] = pairs_by_variant(run, unlike)
        arguments |= {"other": unlike.id, "other_variant": unlike.only_variant}
    cursor = conn.cursor()
    cursor.row_factory = None
    return fold_results(cursor.execute(sql, arguments))


def fold_results(rows: Iterable[Sequence[Any]]) -> list[Folded]:
    """The rows are of one run, with the columns of `results` in pairing.sql."""
    cases: dict[tuple[str, str | None], Folded] = {}
    repeated = []
    for key, variant, case_id, input_key, flaky, status, result_id in rows:
        if case := cases.get((key, variant)):
            if len(case.statuses) == 1:
                repeated.append(case)
            case.statuses += (status,)
            case.result_ids += (result_id,)
            case.marked_flaky |= flaky
        else:
            cases[key, variant] = Folded(
                key, variant, case_id, input_key, flaky, (status,), (result_id,), status
            )
    for case in repeated:
        case.status = fold(case.statuses)
    return list(cases.values())


def pair_cases(bases: list[Folded], heads: list[Folded], by_variant: bool) -> list[Pair]:
    """Pairs by identity, and what is left by input."""
    unpaired = {(case.case_key, by_variant and case.variant): case for case in bases}
    pairs, new = [], []
    for head in heads:
        if base := unpaired.pop((head.case_key, by_variant and head.variant), None):
            pairs.append(Pair(base, head, group_of(base.status, head.status)))
        else:
            new.append(head)
    by_input = defaultdict(list)
    for base in sorted(unpaired.values(), key=lambda case: case.case_key):
        by_input[base.input_key, by_variant and base.variant].append(base)
    for head in sorted(new, key=lambda case: case.case_key):
        alike = by_input[head.input_key, by_variant and head.variant] if head.input_key else []
        if alike:
            base = alike.pop(0)
            pairs.append(Pair(base, head, group_of(base.status, head.status)))
        else:
            pairs.append(Pair(None, head, "added"))
    return pairs + [Pair(base, None, "removed") for left in by_input.values() for base in left]
