"""What a copy that holds only some runs remembers of the whole history.

Baselines and flakiness depend on earlier runs. A static site may leave those out, so it pins what
they showed to each run that it keeps. Other databases have no pins.
"""

import json
import sqlite3
from dataclasses import dataclass

from ..sqlfiles import statements
from .runs import Run

_SQL = statements(__file__, "sql/pins.sql")


@dataclass(frozen=True)
class Pin:
    base_key: str | None
    base_is_left_out: bool
    why: str
    flaky: frozenset[tuple[str, str | None]]  # Cases' keys, each with a variant.


def pin_of(conn: sqlite3.Connection, head: Run) -> Pin | None:
    if not conn.execute(_SQL["exist"]).fetchall():
        return None
    for base_key, left_out, why, flaky in conn.execute(_SQL["of_run"], [head.key, head.sort_key]):
        return Pin(base_key, bool(left_out), why, frozenset(map(tuple, json.loads(flaky))))
    return None


def store_pin(conn: sqlite3.Connection, head: Run, pin: Pin) -> None:
    flaky = json.dumps(sorted(pin.flaky, key=str))
    conn.execute(_SQL["create"])
    conn.execute(
        _SQL["add"], [head.key, head.sort_key, pin.base_key, pin.base_is_left_out, pin.why, flaky]
    )
