"""The text behind a paired case: its name, why it failed, and what it answered."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ..sqlfiles import statements
from .pairing import Pair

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


@dataclass(frozen=True)
class Evidence:
    pair: Pair
    base: Shown | None
    head: Shown | None

    @property
    def latest(self) -> Shown:
        shown = self.head or self.base
        assert shown
        return shown


def in_reading_order(conn: sqlite3.Connection, pairs: Sequence[Pair]) -> list[Pair]:
    """By name, with the flaky ones last."""
    case_ids = json.dumps([pair.latest.case_id for pair in pairs])
    names = dict(map(tuple, conn.execute(_SQL["names"], [case_ids])))

    def place(pair: Pair) -> tuple[bool, str, str, str]:
        case = pair.latest
        return pair.flaky, names[case.case_id], case.variant or "", case.case_key

    return sorted(pairs, key=place)


def evidence(conn: sqlite3.Connection, pairs: Sequence[Pair]) -> list[Evidence]:
    result_ids = [side.result_id for pair in pairs for side in (pair.base, pair.head) if side]
    rows = conn.execute(_SQL["shown"], [json.dumps(result_ids)])
    shown = {result_id: Shown(*fields) for result_id, *fields in rows}
    return [
        Evidence(
            pair, *(shown[side.result_id] if side else None for side in (pair.base, pair.head))
        )
        for pair in pairs
    ]
