"""The text behind a paired case: its name, why it failed, and what it answered."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..sqlfiles import statements
from .cases import PolicyThreshold
from .pairing import Folded, Pair
from .records import CaseRecord

_SQL = statements(__file__, "sql/evidence.sql")


@dataclass(frozen=True)
class Shown:
    """The result that stands for one side of a pair."""

    run_key: str
    name: str
    case_key: str
    variant: str | None
    repeat: int
    status: str
    metric: str | None  # The first that failed, with its value, threshold and reason.
    value: float | None
    raw_value: str | None
    threshold: float | None
    reason: str | None
    output: str | None
    input: str | None


@dataclass(frozen=True)
class Evidence:
    pair: Pair
    base: Shown | None
    head: Shown | None
    record: CaseRecord | None  # Before the head. Only for a case that regressed or was fixed.

    @property
    def flaky(self) -> bool:
        return is_flaky(self.pair, self.record)

    @property
    def latest(self) -> Shown:
        shown = self.head or self.base
        assert shown
        return shown


def is_flaky(pair: Pair, record: CaseRecord | None) -> bool:
    return bool(record and (pair.latest.marked_flaky or record.is_flaky))


def case_names(conn: sqlite3.Connection, pairs: Iterable[Pair]) -> dict[int, str]:
    """By the id of the case."""
    case_ids = json.dumps([pair.latest.case_id for pair in pairs])
    return dict(map(tuple, conn.execute(_SQL["names"], [case_ids])))


def shown_results(
    conn: sqlite3.Connection, cases: Sequence[Folded], thresholds: Mapping[str, PolicyThreshold]
) -> dict[int, Shown]:
    """By the id of the result that stands for each case."""
    rows = conn.execute(_SQL["shown"], [json.dumps([case.result_id for case in cases])])
    shown = {result_id: Shown(*fields) for result_id, *fields in rows}
    for case in cases:
        if (stored := shown[case.result_id]).status != case.status:
            shown[case.result_id] = _by_policy(conn, case, stored, thresholds)
    return shown


def _by_policy(
    conn: sqlite3.Connection, case: Folded, stored: Shown, thresholds: Mapping[str, PolicyThreshold]
) -> Shown:
    """A result whose verdict comes from one of the policy's thresholds."""
    for metric, value, reason in conn.execute(_SQL["scores"], [case.result_id]).fetchall():
        if (rule := thresholds.get(metric)) and (value - rule.at) * rule.sign < 0:
            why = {"metric": metric, "value": value, "threshold": rule.at, "reason": reason}
            return replace(stored, status=case.status, **why)
    return replace(stored, status=case.status)
