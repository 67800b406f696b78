"""Cases and passages, which many runs share. Each is made once for a stage."""

import marshal
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..model import Case
from ..privacy import relative_path
from . import keys
from .cells import json_text, name_from
from .columns import Columns, TableWriter, as_columns, without_null_columns
from .json_keys import KeyPath, Kind, leaves

_CASES_AT_ONCE = 1000
_REMEMBERED_RETRIEVALS = 10_000  # Bounds the memory that passages take.


@dataclass(slots=True)
class Labels:
    """What a case says besides its text. Many cases say the same."""

    cells: dict[str, Any]
    metadata_keys: frozenset[tuple[KeyPath, Kind]]


@dataclass(slots=True, eq=False)
class DraftCase:
    """A case that has no key yet, because that depends on the other cases of its run."""

    case: Case  # With only the fields that its key and its text are made from.
    labels: Labels


@dataclass(slots=True)
class StagedCase:
    id: int
    key: str
    input_key: str | None
    version: str
    attachments: tuple[str, ...]


class Cases:
    def __init__(self, writer: TableWriter) -> None:
        self._writer = writer
        self._labels: dict[bytes, Labels] = {}
        self._drafts: dict[tuple[Any, ...], DraftCase] = {}
        self._staged: dict[tuple[DraftCase, str], StagedCase] = {}

    def draft(self, case: Case) -> DraftCase:
        # Marshalled, because to `==` the values 1, 1.0 and true are the same.
        labels = marshal.dumps([list(case.tags), case.source_path, case.metadata, case.details], 2)
        content = (case.name, case.input, case.expected, labels)
        draft = self._drafts.get(content)
        if draft is None:
            if labels not in self._labels:
                self._labels[labels] = self._new_labels(case)
            asked = Case(*content[:3], details=case.details, name_is_id=case.name_is_id)
            draft = self._drafts[content] = DraftCase(asked, self._labels[labels])
        return draft

    def stage(self, drafts: Sequence[DraftCase], case_keys: Sequence[str]) -> list[StagedCase]:
        """Inserts those that are new."""
        keyed = list(zip(drafts, case_keys, strict=True))
        new = [pair for pair in dict.fromkeys(keyed) if pair not in self._staged]
        for start in range(0, len(new), _CASES_AT_ONCE):
            self._insert(new[start : start + _CASES_AT_ONCE])
        return list(map(self._staged.__getitem__, keyed))

    def _new_labels(self, case: Case) -> Labels:
        source_path = relative_path(case.source_path)
        texts = {
            "tags": json_text(list(dict.fromkeys(case.tags))),
            "source_path": source_path,
            "directory": source_path and (posixpath.dirname(source_path) or "."),
            "metadata": json_text(case.metadata),
            "details": json_text(case.details),
        }
        cells = {name: self._writer.clean_cell("cases", name, text) for name, text in texts.items()}
        return Labels(cells, frozenset(leaves(case.metadata or {})))

    def _insert(self, keyed: list[tuple[DraftCase, str]]) -> None:
        writer, cases = self._writer, [draft.case for draft, _ in keyed]
        columns: Columns = {
            "name": [case.name for case in cases],
            "input": [case.input for case in cases],
            "expected": [case.expected for case in cases],
        }
        writer.clean("cases", columns)
        columns["name"] = [
            name_from(question) if not name or (case.name_is_id and question) else name
            for case, name, question in zip(cases, columns["name"], columns["input"], strict=True)
        ]
        columns |= as_columns([draft.labels.cells for draft, _ in keyed])
        columns["key"] = [key for _, key in keyed]
        contents = list(zip(*[columns[name] for name in keys.VERSIONED], strict=True))
        columns["version"] = list(map(keys.case_version, contents))
        columns["input_key"] = [keys.short_key(c.input) if c.input else None for c in cases]
        columns["id"] = writer.new_ids("cases", len(cases))
        names = {"name": columns["name"]}
        writer.clean("cases", names)  # Cutting an input short can leave what looks like a key.
        writer.insert("cases", without_null_columns(columns | names))
        facts = [columns[name] for name in ("id", "key", "input_key", "version")]
        attached = map(writer.attachments.keys_among, contents)
        self._staged.update(zip(keyed, map(StagedCase, *facts, attached), strict=True))


class Passages:
    def __init__(self, writer: TableWriter) -> None:
        self.attachments: dict[str | None, tuple[str, ...]] = {}  # By `results.retrieved`.
        self._writer = writer
        self._listed: dict[tuple[str, ...], str | None] = {}

    def stage(self, retrievals: Sequence[Sequence[str]]) -> list[str | None]:
        """Inserts those that are new, and gives `results.retrieved` for each result's passages."""
        if len(self._listed) > _REMEMBERED_RETRIEVALS:
            self._listed.clear()
        wanted = list(map(tuple, retrievals))
        if new := [texts for texts in wanted if texts not in self._listed]:
            self._insert(new)
        return list(map(self._listed.__getitem__, wanted))

    def _insert(self, retrievals: list[tuple[str, ...]]) -> None:
        as_read = list(dict.fromkeys(chain.from_iterable(retrievals)))
        columns: Columns = {"content": as_read}
        self._writer.clean("passages", columns)
        columns["key"] = list(map(keys.short_key, columns["content"]))
        columns["uses"] = [0] * len(as_read)  # The merge counts them.
        self._writer.insert("passages", columns, if_new=True)
        key_of, content_of = (
            dict(zip(as_read, columns[name], strict=True)).__getitem__
            for name in ("key", "content")
        )
        for texts in dict.fromkeys(retrievals):
            listed = self._listed[texts] = json_text(list(map(key_of, texts)))
            if attached := self._writer.attachments.keys_among(map(content_of, texts)):
                self.attachments[listed] = attached
