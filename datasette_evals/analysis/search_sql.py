"""Turns a search into SQL for the ids of one source's matching rows.

The index answers most searches alone. The text itself is read for the rows that the index finds
for a prefix, and for rows in a script without spaces, whose words the index cannot tell apart.
"""

import re
from collections.abc import Sequence
from typing import Any

from ..sqlfiles import statements
from ..store.searched import LAST_ID, SearchedColumns
from . import spellings
from .search_terms import Query, Term, any_of

_SQL = statements(__file__, "sql/search_sql.sql")
_LAST_WORD = re.compile(r"[^\W_]+(?=[\W_]*$)")
_HAS_LOOSE_ACCENT = "*[\u0300-\u036f]*"  # No pattern allows for these, so the index decides.


class Matching:
    """Each statement keeps to the ids from `:first_id` to `:last_id`, and needs `values`."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.values: dict[str, Any] = {"first_id": 0, "last_id": LAST_ID}
        self._names: dict[str, str] = {}

    def ids(self, source: SearchedColumns) -> str:
        if not self.query.excluded:
            return self.wanted(source)
        return _SQL["without"].format(wanted=self.wanted(source), excluded=self.excluded(source))

    def wanted(self, source: SearchedColumns) -> str:
        return self._holding(source, self.query.wanted)

    def excluded(self, source: SearchedColumns) -> str:
        return self._holding(source, [self.query.excluded])

    def _holding(self, source: SearchedColumns, groups: Sequence[Sequence[Term]]) -> str:
        """The rows that hold one term of each group. A row can come twice."""
        tests = " and ".join(self._test_of_unspaced_row(source, group) for group in groups)
        scanned = _SQL["unspaced"].format(source=source, tests=tests)
        spaced = [[term for term in group if not term.is_unspaced] for group in groups]
        if not all(spaced):
            return scanned
        checks = [self._check_of_prefixes(source, group) for group in spaced]
        found = self._indexed(source, " AND ".join(map(any_of, spaced)))
        return f"{' and '.join([found, *filter(None, checks)])} union all {scanned}"

    def _test_of_unspaced_row(self, source: SearchedColumns, group: Sequence[Term]) -> str:
        tests = [self._glob(source, _glob(term.text, term.is_prefix)) for term in group]
        return f"({' or '.join([*tests, *self._in_index(source, group, 'id')])})"

    def _check_of_prefixes(self, source: SearchedColumns, group: Sequence[Term]) -> str | None:
        words = [_LAST_WORD.search(term.text) for term in group if term.is_prefix]
        if not words or not all(words):
            return None
        globs = [*(_glob(word[0], True) for word in words if word), _HAS_LOOSE_ACCENT]
        row_id = f"found.rowid - {source.offset}"
        tests = " or ".join(self._glob(source, glob) for glob in globs)
        in_text = _SQL["row_passes"].format(source=source, row_id=row_id, tests=tests)
        return f"({' or '.join([*self._in_index(source, group, row_id), in_text])})"

    def _in_index(self, source: SearchedColumns, group: Sequence[Term], row_id: str) -> list[str]:
        terms = [term for term in group if term.is_indexed]
        return [f"{row_id} in ({self._indexed(source, any_of(terms))})"] if terms else []

    def _indexed(self, source: SearchedColumns, fts: str) -> str:
        return _SQL["indexed"].format(source=source, fts=self._bound(fts))

    def _glob(self, source: SearchedColumns, glob: str) -> str:
        return _SQL["glob"].format(text=source.text(), glob=self._bound(glob))

    def _bound(self, value: str) -> str:
        name = self._names.setdefault(value, f"search_{len(self._names)}")
        self.values[name] = value
        return f":{name}"


def _glob(text: str, is_prefix: bool) -> str:
    start, end = (f"[^{spellings.LETTERS}]" * edge for edge in spellings.edges(text, is_prefix))
    return f"*{start}{''.join(spellings.pattern(text))}{end}*"
