"""Puts every stored pattern in a theme, suite by suite, and keeps the themes' identities."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..sqlfiles import statements
from ..store.keys import short_key
from .clustering import clusters
from .sentence_model import SentenceModel
from .words import has_contrast

_SQL = statements(__file__, "regrouping.sql")
_NAME_CANDIDATES = 5  # The most typical patterns of a theme, of which the plainest names it.


class Pattern(NamedTuple):
    """A stored pattern, with the suite, case, metric, reason and input of its first failure."""

    key: str
    name: str
    theme: str | None
    suite: str
    case_key: str
    case_count: int
    metric: str
    reason: str
    question: str
    source: str | None
    vector: bytes | None


@dataclass
class Grouping:
    # By the pattern's key: its theme, and its rank among that theme's patterns.
    places: dict[str, tuple[str | None, int]] = field(default_factory=dict)
    # For each newly read pattern: a digest of the model and the text, and the vector.
    vectors: dict[str, tuple[str, bytes]] = field(default_factory=dict)


def regroup(conn: sqlite3.Connection, model: SentenceModel) -> Grouping:
    grouping = Grouping()
    for _, of_suite in groupby(
        map(Pattern._make, conn.execute(_SQL["patterns"])), attrgetter("suite")
    ):
        patterns = list(of_suite)
        new = _read_unseen(patterns, model)
        grouping.vectors |= new
        stored = b"".join(new[p.key][1] if p.key in new else p.vector or b"" for p in patterns)
        vectors = np.frombuffer(stored, dtype=np.int8).reshape(len(patterns), -1)
        _, cases = np.unique([pattern.case_key for pattern in patterns], return_inverse=True)
        _, metrics = np.unique([pattern.metric for pattern in patterns], return_inverse=True)
        for rows in clusters(vectors, cases, np.array([p.case_count for p in patterns]), metrics):
            grouping.places |= _places([patterns[row] for row in rows])
    return grouping


def store(conn: sqlite3.Connection, grouping: Grouping) -> None:
    """A pattern that was pruned since it was read is left out."""
    conn.executemany(_SQL["set_place"], ((*place, key) for key, place in grouping.places.items()))
    conn.executemany(_SQL["set_vector"], ((*new, key) for key, new in grouping.vectors.items()))


def _read_unseen(patterns: list[Pattern], model: SentenceModel) -> dict[str, tuple[str, bytes]]:
    unseen = [
        (pattern, source)
        for pattern in patterns
        if (source := short_key(model.digest, pattern.reason, pattern.question)) != pattern.source
    ]
    vectors = model.vectors([(pattern.reason, pattern.question) for pattern, _ in unseen])
    return {p.key: (source, vector) for (p, source), vector in zip(unseen, vectors, strict=True)}


def _awkwardness(pattern: Pattern) -> tuple[bool, bool, int]:
    """The best name has no masked part, no praise before a "but", and few words."""
    return "#" in pattern.name or "…" in pattern.name, has_contrast(pattern.name), len(pattern.name)


def _places(members: list[Pattern]) -> dict[str, tuple[str | None, int]]:
    """A theme takes its key and its name from one pattern, and keeps them while it holds that."""
    if len({p.case_key for p in members}) == 1 and all(p.case_count == 1 for p in members):
        return {pattern.key: (None, 0) for pattern in members}
    earlier: Counter[str | None] = Counter()
    for pattern in members:
        earlier[pattern.theme] += pattern.case_count
    if naming := [pattern for pattern in members if pattern.key in earlier]:
        first = max(naming, key=lambda pattern: earlier[pattern.key])
    else:
        most = max(pattern.case_count for pattern in members)
        common = [pattern for pattern in members if pattern.case_count * 2 > most]
        first = min(common[:_NAME_CANDIDATES], key=_awkwardness)
    ordered = [first, *(pattern for pattern in members if pattern is not first)]
    return {pattern.key: (first.key, place) for place, pattern in enumerate(ordered)}
