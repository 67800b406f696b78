"""Finds text in inputs, outputs, reasons and conversation turns, newest run first.

A rare word is looked up once for the whole history. A common one is looked up run by run until
the page is full, so neither gets slower as history grows.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from ..sqlfiles import statements
from ..store.format import SEARCHED, unspaced_condition
from .search_terms import Query

_SQL = statements(__file__, "sql/search.sql")
_RARE = 2000  # Matching rows in one table.
_PART = 500  # Results that are searched at a time.
_LAST_ID = 2**63 - 1
_SNIPPET_BEFORE, _SNIPPET_LENGTH = 60, 240
_START, _END = "\x02", "\x03"
_MARKED = re.compile(f"{_START}([^{_START}{_END}]*){_END}")
_FIELD_NAMES = {"content": "turn"}


@dataclass(frozen=True)
class Hit:
    result_id: int
    table: str  # One of `format.SEARCHED`.
    row_id: int
    field: str  # name, input, expected, output, error, reason or turn.
    snippet: list[str]  # Plain and matching text in turn, starting with plain.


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
    if not query.terms:
        return []
    finder = _Finder(conn, query, condition, parameters or {})
    found = islice(finder.in_runs(run_ids), offset, offset + limit)
    return [_hit(conn, query, *place) for place in found]


def matching_ids(table: str, query: Query) -> tuple[str, dict[str, Any]]:
    """SQL, and its values, for the ids of matching rows from `:first_id` to `:last_id`."""
    globs = {f"search_glob_{n}": term.glob for n, term in enumerate(query.terms)}
    text = " || ' ' || ".join(f"coalesce({column}, '')" for column in SEARCHED[table])
    sql = _SQL["unspaced_ids"].format(
        table=table,
        unspaced=unspaced_condition(table),
        globs=" and ".join(_SQL["glob"].format(text=text, name=name) for name in globs),
    )
    if not query.has_unspaced_words:
        sql = f"{_SQL['indexed_ids'].format(table=table)} union all {sql}"
    return sql, {"search_fts": query.fts, "first_id": 0, "last_id": _LAST_ID, **globs}


class _Finder:
    def __init__(
        self, conn: sqlite3.Connection, query: Query, condition: str, parameters: Mapping[str, Any]
    ) -> None:
        self.conn, self.query, self.condition, self.parameters = conn, query, condition, parameters
        self.rare: dict[int, list[tuple[int, str, int]]] = defaultdict(list)
        self.common: list[str] = []
        self.unseen_cases = set(self._ids("cases"))
        self.seen_keys: set[str] = set()
        for table in ("results", "scores", "turns"):
            ids = list(islice(self._ids(table), _RARE + 1))
            if len(ids) > _RARE:
                self.common.append(table)
                continue
            for run_id, result_id, row_id in self._owners(table, ids, None):
                self.rare[run_id].append((result_id, table, row_id))

    def in_runs(self, run_ids: Iterable[int]) -> Iterator[tuple[int, str, int]]:
        for run_id in run_ids:
            if not (self.rare or self.common or self.unseen_cases):
                return
            rare = self.rare.pop(run_id, [])
            for first, last in self._parts(run_id):
                part = {"run": run_id, "first": first, "last": last}
                found = [hit for hit in rare if first <= hit[0] <= last] + list(
                    self._cases_in(part)
                )
                for table in self.common:
                    found += self._common_in(table, part)
                yield from sorted(found)

    def _parts(self, run_id: int) -> Iterator[tuple[int, int]]:
        """Ranges of result ids, so that a common word in a large run soon fills a page."""
        is_common = self.common or len(self.unseen_cases) > _RARE
        ids = self._run("result_ids", "results", run=run_id) if is_common else []
        starts = [0, *(row_id for (row_id,) in ids[_PART::_PART]), _LAST_ID]
        return ((start, end - 1) for start, end in pairwise(starts))

    def _common_in(self, table: str, part: dict[str, int]) -> list[tuple[int, str, int]]:
        ((first, last),) = self._run("id_range", table, **part)
        ids = list(self._ids(table, first_id=first, last_id=last)) if first else []
        return [
            (result_id, table, row_id)
            for _, result_id, row_id in self._owners(table, ids, part["run"])
            if part["first"] <= result_id <= part["last"]
        ]

    def _ids(self, table: str, **id_range: int) -> Iterator[int]:
        sql, values = matching_ids(table, self.query)
        return (row_id for (row_id,) in self.conn.execute(sql, values | id_range))

    def _owners(self, table: str, ids: list[int], run_id: int | None) -> list[Any]:
        return self._run("owners", table, ids=json.dumps(ids), run=run_id) if ids else []

    def _cases_in(self, part: dict[str, int]) -> Iterator[tuple[int, str, int]]:
        case_ids = self.unseen_cases
        if len(case_ids) > _RARE:
            case_ids = case_ids & {n for (n,) in self._run("case_ids", "cases", **part)}
        rows = (
            self._run("first_results", "cases", ids=json.dumps(list(case_ids)), **part)
            if case_ids
            else []
        )
        for result_id, case_id, key in rows:
            self.unseen_cases.discard(case_id)
            if key not in self.seen_keys:
                self.seen_keys.add(key)
                yield result_id, "cases", case_id

    def _run(self, statement: str, table: str, **values: Any) -> list[Any]:
        owner = "id" if table == "results" else "result_id"
        sql = _SQL[statement].format(table=table, owner=owner, condition=self.condition)
        named = {f"search_{name}": value for name, value in values.items()}
        return self.conn.execute(sql, {**self.parameters, **named}).fetchall()


def _hit(conn: sqlite3.Connection, query: Query, result_id: int, table: str, row_id: int) -> Hit:
    columns = SEARCHED[table]
    marks = ", ".join(_SQL["mark"].format(table=table, place=n) for n in range(len(columns)))
    texts = conn.execute(
        _SQL["marked"].format(table=table, marks=marks), [query.fts, row_id]
    ).fetchone()
    if not texts:
        words = re.compile("|".join(re.escape(term.text) for term in query.terms), re.IGNORECASE)
        plain = conn.execute(
            _SQL["plain"].format(table=table, columns=", ".join(columns)), [row_id]
        )
        texts = [words.sub(rf"{_START}\g<0>{_END}", text or "") for text in plain.fetchone()]
    # A name that was made from the input repeats it, so the input is preferred.
    ranked = sorted(zip(columns, texts, strict=True), key=lambda pair: pair[0] == "name")
    column, text = max(ranked, key=lambda pair: _START in (pair[1] or ""))
    return Hit(result_id, table, row_id, _FIELD_NAMES.get(column, column), _snippet(text or ""))


def _snippet(marked: str) -> list[str]:
    start = max(0, marked.find(_START) - _SNIPPET_BEFORE)
    if start and (space := marked.find(" ", start, start + 15)) > 0:
        start = space + 1
    end = start + _SNIPPET_LENGTH
    clipped = marked[start:end]
    if clipped.rfind(_START) > clipped.rfind(_END):
        clipped += _END
    clipped = f"{'…' if start else ''}{clipped}{'…' if end < len(marked) else ''}"
    return [piece.replace(_START, "").replace(_END, "") for piece in _MARKED.split(clipped)]
