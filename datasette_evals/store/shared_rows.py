"""Cases and passages, which many runs share. Each is made once for a stage."""

import marshal
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..model import Case
from ..privacy import relative_path
from . import keys
from .cells import json_text, name_from
from .columns import Columns, TableWriter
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
            some = new[start : start + _CASES_AT_ONCE]
            ids = self._writer.new_ids("cases", len(some))
            self._writer.insert_rows("cases", list(map(self._new_row, some, ids)))
        return list(map(self._staged.__getitem__, keyed))

    def _new_labels(self, case: Case) -> Labels:
        source_path = relative_path(case.source_path)
        cells = self._clean(
            tags=json_text(list(dict.fromkeys(case.tags))),
            source_path=source_path,
            directory=source_path and (posixpath.dirname(source_path) or "."),
            metadata=json_text(case.metadata),
            details=json_text(case.details),
        )
        return Labels(cells, frozenset(leaves(case.metadata or {})))

    def _new_row(self, keyed: tuple[DraftCase, str], case_id: int) -> dict[str, Any]:
        draft, key = keyed
        case, attachments = draft.case, self._writer.attachments
        row = self._clean(name=case.name, input=case.input, expected=case.expected)
        if not row["name"] or (case.name_is_id and row["input"]):
            row["name"] = name_from(row["input"])
        row |= draft.labels.cells
        row["id"], row["key"] = case_id, key
        content = [row[name] or "" for name in keys.VERSIONED]
        row["version"] = keys.case_version(content)
        row["input_key"] = keys.short_key(case.input) if case.input else None
        attached = tuple(attachments.keys_in("".join(content))) if attachments.files else ()
        self._staged[keyed] = StagedCase(case_id, key, row["input_key"], row["version"], attached)
        return row

    def _clean(self, **cells: str | None) -> dict[str, Any]:
        return {name: self._writer.clean_cell("cases", name, cell) for name, cell in cells.items()}


class Passages:
    def __init__(self, writer: TableWriter) -> None:
        self.attachments: dict[str | None, set[str]] = {}  # By the value of `results.retrieved`.
        self._writer = writer
        self._listed: dict[tuple[str, ...], str | None] = {}
        self._new: dict[str, str] = {}

    def stage(self, retrievals: Sequence[Sequence[str]]) -> list[str | None]:
        """Inserts those that are new, and gives `results.retrieved` for each result's passages."""
        if len(self._listed) > _REMEMBERED_RETRIEVALS:
            self._listed.clear()
        known = self._listed.get
        listed = [texts and (known(texts) or self._add(texts)) for texts in map(tuple, retrievals)]
        new, self._new = self._new, {}
        uses = [0] * len(new)  # The merge counts them.
        columns: Columns = {"key": [*new], "uses": uses, "content": [*new.values()]}
        self._writer.insert("passages", columns, if_new=True)
        return [cell or None for cell in listed]

    def _add(self, texts: tuple[str, ...]) -> str | None:
        contents = [self._writer.clean_cell("passages", "content", text) or "" for text in texts]
        passage_keys = list(map(keys.short_key, contents))
        self._new.update(zip(passage_keys, contents, strict=True))
        listed = self._listed[texts] = json_text(passage_keys)
        if self._writer.attachments.files:
            self.attachments[listed] = self._writer.attachments.keys_in("".join(contents))
        return listed
