"""The tags, directories and metadata values in which regressions concentrate."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..sqlfiles import statements
from ..store.json_keys import flattened
from ..text import as_text
from .pairing import Pair
from .statistics import chance_of_at_least

_SQL = statements(__file__, "sql/hotspots.sql")
_MOST = 5
_FEWEST_REGRESSIONS = 2
_LARGEST_CHANCE = 0.1  # A lead to follow, not a finding, so looser than the verdict's test.


@dataclass(frozen=True)
class Hotspot:
    kind: str  # "tag", "directory", or a metadata key.
    value: str
    regressed: int
    passed_before: int
    p_value: float


def hotspots(conn: sqlite3.Connection, pairs: Sequence[Pair]) -> list[Hotspot]:
    """Among the cases that passed before, the groups that lost more than their share."""
    exposed = [pair for pair in pairs if pair.group in ("regressed", "still_passing")]
    regressed = [pair for pair in exposed if pair.group == "regressed"]
    if len(regressed) < _FEWEST_REGRESSIONS:
        return []
    sizes, hits = _group_sizes(conn, exposed), _group_sizes(conn, regressed)
    found = [
        Hotspot(*group, count, sizes[group], chance)
        for group, count in hits.items()
        if count >= _FEWEST_REGRESSIONS
        and (chance := chance_of_at_least(count, sizes[group], len(regressed), len(exposed)))
        <= _LARGEST_CHANCE
    ]
    return sorted(found, key=lambda spot: (spot.p_value, spot.kind, spot.value))[:_MOST]


def _group_sizes(conn: sqlite3.Connection, pairs: Sequence[Pair]) -> Counter[tuple[str, str]]:
    sizes: Counter[tuple[str, str]] = Counter()
    result_ids = json.dumps([pair.latest.result_id for pair in pairs])
    for *labels, cases in conn.execute(_SQL["labels"], [result_ids]):
        sizes.update(dict.fromkeys(_groups(*labels), cases))
    return sizes


def _groups(
    tags: str | None, directory: str | None, of_case: str | None, of_result: str | None
) -> Iterator[tuple[str, str]]:
    yield from (("tag", tag) for tag in json.loads(tags or "[]"))
    if directory:
        yield "directory", directory
    for path, value in flattened(json.loads(of_case or "{}") | json.loads(of_result or "{}")):
        yield ".".join(path), as_text(value)
