"""Finds text wherever a result's page shows it, newest run first.

A rare word is looked up once for the whole history. A common one is looked up run by run until
the page is full, so neither gets slower as history grows.
"""

import json
import re
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from ..sqlfiles import statements
from ..store.searched import ESCAPES, LAST_ID, SHARED, SOURCES
from . import snippets
from .search_sql import Matching
from .search_terms import Query
from .traces import step_number

_SQL = statements(__file__, "sql/search.sql")
_RARE = 2000  # Matching rows in one table.
# Finding a match's run reads its row. A browser downloads a part of the database for each such
# row, so there it is cheaper to go run by run unless the page will show most of the matches.
_RARE_IN_A_BROWSER = 40
_FIRST_PART, _PART = 50, 500  # Results of a run that are searched at a time.
_FEW = 8  # Passages.
_MANY_CASES = 50  # With more, reading a run's index beats looking up each case.
_ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))
_CASES, _PASSAGES = ([s.table for s in SOURCES].index(name) for name in ("cases", "passages"))
# What a hit is called, where that is not the name of its column.
_FIELDS = {
    ("results", "tool_calls"): "tool call",
    ("turns", "tool_calls"): "tool call",
    ("turns", "content"): "turn",
    ("turns", "details"): "turn details",
    ("passages", "content"): "passage",
}


@dataclass(frozen=True)
class Hit:
    result_id: int
    table: str
    row_id: int
    field: str  # Such as input, output, error, reason, turn, tool call, passage or step output.
    snippet: list[str]  # Plain and matching text in turn, starting with plain.
    turn: int | None = None  # As the result's page numbers them.
    step: int | None = None


class _Match(NamedTuple):
    result_id: int
    source: int  # Its place in `SOURCES`, which is also the order of a result's hits.
    row_id: int


def search(
    conn: sqlite3.Connection,
    typed: str | None,
    run_ids: Iterable[int],
    *,
    limit: int,
    offset: int = 0,
    condition: str = "true",
    parameters: Mapping[str, Any] | None = None,
) -> list[Hit]:
    """Hits in these runs, in their order. A case's own text counts once, in the first run.

    `condition` narrows the results. It is SQL on `results` and `cases`, with named `parameters`.
    """
    query = Query.parse(typed)
    if not query.wanted:
        return []
    finder = _MatchFinder(conn, query, condition, parameters or {})
    found = islice(finder.in_runs(run_ids), offset, offset + limit)
    hits: list[Hit] = []
    while places := list(islice(found, _PART)):
        hits += _hits(conn, query, places)
    return hits


class _MatchFinder:
    def __init__(
        self, conn: sqlite3.Connection, query: Query, condition: str, parameters: Mapping[str, Any]
    ) -> None:
        self.conn, self.condition, self.parameters = conn, condition, parameters
        self.matching = Matching(query)
        self.statements = [self.matching.ids(source) for source in SOURCES]
        self.rare: dict[int, list[_Match]] = defaultdict(list)
        self.common: list[int] = []
        self.unseen_cases = set(self._ids(_CASES))
        self.seen_keys: set[str] = set()
        passages = self._run("passages", _PASSAGES, ids=json.dumps(list(self._ids(_PASSAGES))))
        self.passages = {key: row_id for key, row_id, _ in passages}
        self.unseen_uses = sum(uses for _, _, uses in passages)
        most = _RARE_IN_A_BROWSER if sys.platform == "emscripten" else _RARE
        for source in set(range(len(SOURCES))) - {_CASES, _PASSAGES}:
            ids = list(islice(self._ids(source), most + 1))
            if len(ids) > most:
                self.common.append(source)
                continue
            for run_id, result_id, row_id in self._owners(source, ids, None):
                self.rare[run_id].append(_Match(result_id, source, row_id))

    def in_runs(self, run_ids: Iterable[int]) -> Iterator[_Match]:
        for run_id in run_ids:
            if not (self.rare or self.common or self.unseen_cases or self.unseen_uses):
                return
            rare = self.rare.pop(run_id, [])
            for first, last in self._parts(run_id):
                part = {"run": run_id, "first": first, "last": last}
                found = [place for place in rare if first <= place.result_id <= last]
                found += [*self._cases_in(part), *self._passages_in(part)]
                for source in self.common:
                    found += self._common_in(source, part)
                yield from sorted(found)

    def _parts(self, run_id: int) -> Iterator[tuple[int, int]]:
        """Ranges of result ids, so that a common word in a large run soon fills a page."""
        is_common = self.common or max(len(self.unseen_cases), self.unseen_uses) > _RARE
        ids = self._run("result_ids", _CASES, run=run_id) if is_common else []
        starts = [0, *(row_id for (row_id,) in ids[_FIRST_PART::_PART]), LAST_ID]
        return ((start, end - 1) for start, end in pairwise(starts))

    def _common_in(self, source: int, part: dict[str, int]) -> list[_Match]:
        ((first, last),) = self._run("id_range", source, **part)
        ids = list(self._ids(source, first_id=first, last_id=last)) if first else []
        return [
            _Match(result_id, source, row_id)
            for _, result_id, row_id in self._owners(source, ids, part["run"])
            if part["first"] <= result_id <= part["last"]
        ]

    def _ids(self, source: int, **id_range: int) -> Iterator[int]:
        rows = self.conn.execute(self.statements[source], self.matching.values | id_range)
        return map(itemgetter(0), rows)

    def _owners(self, source: int, ids: list[int], run_id: int | None) -> list[Any]:
        return self._run("owners", source, ids=json.dumps(ids), run=run_id) if ids else []

    def _cases_in(self, part: dict[str, int]) -> Iterator[_Match]:
        case_ids = self.unseen_cases
        if len(case_ids) > _RARE:
            case_ids = case_ids & {n for (n,) in self._run("case_ids", _CASES, **part)}
        # A run's entries lie together in the file, so a static site fetches far less of it.
        statement = "first_results_of_run" if len(case_ids) > _MANY_CASES else "first_results"
        ids = json.dumps(list(case_ids))
        rows = self._run(statement, _CASES, ids=ids, **part) if case_ids else []
        for result_id, case_id, key in rows:
            self.unseen_cases.discard(case_id)
            if key not in self.seen_keys:
                self.seen_keys.add(key)
                yield _Match(result_id, _CASES, case_id)

    def _passages_in(self, part: dict[str, int]) -> Iterator[_Match]:
        """No index leads from a passage to its results, so those are read until all are found."""
        if not self.unseen_uses:
            return
        # SQLite passes over most results by itself when only a few passages match.
        few = json.dumps(list(self.passages)) if len(self.passages) <= _FEW else None
        for result_id, retrieved in self._run("retrievals", _PASSAGES, few=few, **part):
            keys = [key for key in json.loads(retrieved) if key in self.passages]
            self.unseen_uses -= len(keys)
            yield from (_Match(result_id, _PASSAGES, self.passages[key]) for key in set(keys))

    def _run(self, statement: str, source: int, **values: Any) -> list[Any]:
        table = SOURCES[source].table
        owner = "id" if table == "results" else "result_id"
        sql = _SQL[statement].format(table=table, owner=owner, condition=self.condition)
        named = {f"search_{name}": value for name, value in values.items()}
        return self.conn.execute(sql, {**self.parameters, **named}).fetchall()


def _hits(conn: sqlite3.Connection, query: Query, places: Sequence[_Match]) -> Iterator[Hit]:
    rows = [_texts(conn, place) for place in places]
    marked = iter(snippets.marked(query, [text for row in rows for text in row.values()]))
    for place, row in zip(places, rows, strict=True):
        table, texts = SOURCES[place.source].table, {column: next(marked) for column in row}
        # A case's name can be made from its input, so any other column is preferred.
        column = max(texts, key=lambda name: (snippets.has_match(texts[name]), name != "name"))
        field = f"step {column}" if table == "spans" else _FIELDS.get((table, column), column)
        hit = Hit(place.result_id, table, place.row_id, field, snippets.snippet(texts[column]))
        if table == "turns":
            hit = replace(hit, turn=conn.execute(_SQL["position"], [hit.row_id]).fetchone()[0])
        elif table == "spans":
            hit = replace(hit, step=step_number(conn, hit.result_id, hit.row_id))
        yield hit


def _texts(conn: sqlite3.Connection, place: _Match) -> dict[str, str]:
    source = SOURCES[place.source]
    sql = _SQL["texts"].format(table=source.table, columns=", ".join(source.columns))
    cells = zip(source.columns, conn.execute(sql, [place.row_id]).fetchone(), strict=True)
    return {
        column: _ESCAPE.sub(" ", text) if source in SHARED else text
        for column, text in cells
        if text
    }
