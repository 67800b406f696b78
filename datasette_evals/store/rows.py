"""Turns one run's results into the rows of a stage.

The results come in parts. Their scores, spans, turns and passages are inserted at once. Their own
rows wait for the end of the run, because a case's key and a repeat's number depend on all of it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any

from ..digests import digest
from ..model import STATUSES, Result, Score, Span, Turn
from ..privacy import publishable_name
from . import format, keys
from .cells import NAME_LENGTH, json_text
from .columns import Columns, TableWriter, all_null, as_columns, without_null_columns
from .json_keys import KeyPath, Kind, leaves
from .metric_totals import MetricTotals, Names
from .rows_digest import RowsDigest
from .shared_rows import Cases, DraftCase, Passages, StagedCase

_AS_INTEGER = {True: 1, False: 0, None: None}
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "passed": _AS_INTEGER.__getitem__,
    "flaky": int,
    "metadata": json_text,
    "details": json_text,
    "tool_calls": json_text,
}
_NAME_COLUMNS = ("variant", "provider", "model")


@dataclass
class RunRows:
    results: Columns
    cases: list[StagedCase]  # One for each result.
    metadata_keys: Counter[tuple[KeyPath, Kind]]
    digest: str


class RunFlattener:
    def __init__(
        self, writer: TableWriter, cases: Cases, passages: Passages, has_content_key: bool
    ) -> None:
        self._writer, self._cases, self._passages = writer, cases, passages
        self._digest = RowsDigest(has_content_key)
        self._results: Columns = {name: [] for name in (*_field_names("results", Result), "id")}
        self._metrics = MetricTotals()
        self._drafts: list[DraftCase] = []
        self._keys_by_documents: list[str | None] = []
        self._metadata_shapes: Counter[frozenset[tuple[KeyPath, Kind]]] = Counter()
        self._attachments: dict[int, set[str]] = defaultdict(set)  # By the result's id.

    def add(self, results: Sequence[Result]) -> None:
        drafts = [self._cases.draft(result.case) for result in results]
        self._drafts += drafts
        self._keys_by_documents += map(keys.key_by_documents, results)
        self._metadata_shapes.update(map(_metadata_shape, results, drafts))
        columns = _columns("results", Result, results)
        columns["id"] = self._writer.new_ids("results", len(results))
        columns["retrieved"] = self._passages.stage(columns["retrieved"])
        columns["judge_cost_usd"] = list(map(_judge_cost, results))
        columns["total_tokens"] = list(map(_total_tokens, results))
        for name, cells in columns.items():
            self._results[name] += cells
        for table, children in self._children(results, columns["id"]).items():
            cleaned = self._cleaned(table, children, children["result_id"])
            self._store(table, children, cleaned)
            if table == "scores":
                self._metrics.add(cleaned, dict(zip(columns["id"], _names(columns), strict=True)))

    def finish(self, run_id: int, content_key: str | None, lower_is_better: set[str]) -> RunRows:
        """`content_key` is the run's key, if that is a digest of these results."""
        columns = self._results
        if unknown := set(columns["status"]).difference(STATUSES):
            raise ValueError(f"unknown status {unknown.pop()!r}")
        asked = [draft.case for draft in self._drafts]
        case_keys = keys.case_keys(asked, columns["variant"], self._keys_by_documents)
        cases = self._cases.stage(self._drafts, case_keys)
        names_as_read = _names(columns)
        for name in _NAME_COLUMNS:
            columns[name] = list(map(_public_names(columns[name]).get, columns[name]))
        columns["repeat"] = _repeats(case_keys, columns["variant"], columns["repeat"])
        columns["run_id"] = [run_id] * len(cases)
        columns["case_id"] = [case.id for case in cases]
        cleaned = self._cleaned("results", columns, columns["id"])
        if self._writer.attachments.files and cases:
            cleaned["attachments"] = list(
                map(self._attachments_cell, columns["id"], cases, columns["retrieved"])
            )
        self._store("results", [*columns, "attachments"], cleaned)
        stored_names = dict(zip(names_as_read, _names(columns | cleaned), strict=True))
        for table, rows in self._metrics.rows(run_id, stored_names, lower_is_better).items():
            self._writer.insert(table, as_columns(rows))
        metadata_keys: Counter[tuple[KeyPath, Kind]] = Counter()
        for shape, results_with_it in self._metadata_shapes.items():
            metadata_keys.update(dict.fromkeys(shape, results_with_it))
        versions = [case.version for case in cases]
        return RunRows(cleaned, cases, metadata_keys, self._digest.hexdigest(versions, content_key))

    def _cleaned(self, table: str, columns: Columns, result_ids: list[int]) -> Columns:
        cleaned = without_null_columns(columns)
        for place, attachments in self._writer.clean(table, cleaned):
            self._attachments[result_ids[place]] |= attachments
        return cleaned

    def _store(self, table: str, names: Iterable[str], cleaned: Columns) -> None:
        self._digest.add(table, names, cleaned)
        self._writer.insert(table, cleaned)

    def _attachments_cell(self, result_id: int, case: StagedCase, listed: str | None) -> str | None:
        own = self._attachments.get(result_id, ())
        in_passages = self._passages.attachments.get(listed, ())
        return json_text(sorted({*own, *case.attachments, *in_passages}))

    def _children(self, results: Sequence[Result], result_ids: list[int]) -> dict[str, Columns]:
        spans = [span for result in results for span in result.spans]
        of_spans: Columns = {"id": self._writer.new_ids("spans", len(spans)), "parent_id": []}
        of_spans["result_id"] = _each_times(result_ids, [result.spans for result in results])
        # Whatever has scores, with its result's id and its span's id.
        judged: list[tuple[Sequence[Score], int, int | None]] = []
        span_ids = iter(of_spans["id"])
        for result, result_id in zip(results, result_ids, strict=True):
            judged.append((result.scores, result_id, None))
            if result.spans:
                own_ids = list(islice(span_ids, len(result.spans)))
                of_spans["parent_id"] += _parent_ids(result.spans, own_ids)
                with_ids = zip(result.spans, own_ids, strict=True)
                judged += [(span.scores, result_id, id_) for span, id_ in with_ids if span.scores]
        scores, *owners = zip(*judged, strict=True) if judged else ((), (), ())
        turns = [result.turns for result in results]
        return {
            "spans": _columns("spans", Span, spans) | of_spans,
            "scores": _columns("scores", Score, list(chain.from_iterable(scores)))
            | {
                "result_id": _each_times(owners[0], scores),
                "span_id": _each_times(owners[1], scores) if any(owners[1]) else [],
            },
            "turns": _columns("turns", Turn, list(chain.from_iterable(turns)))
            | {"result_id": _each_times(result_ids, turns)}
            | {"position": [n for own in turns if own for n in range(1, len(own) + 1)]},
        }


@cache
def _field_names(table: str, kind: type) -> list[str]:
    """The table's columns that are fields of the model too."""
    return [name for name in format.tables()[table].columns if name != "id" and hasattr(kind, name)]


@cache
def _field_reader(name: str) -> Callable[[Sequence[Any]], list[Any]]:
    """Compiled from our schema's name, as that is three times as fast as `attrgetter`."""
    return eval(f"lambda records: [record.{name} for record in records]")  # type: ignore[no-any-return]


def _columns(table: str, kind: type, records: Sequence[Any]) -> Columns:
    columns = {name: _field_reader(name)(records) for name in _field_names(table, kind)}
    for name in columns.keys() & _CONVERTERS:
        if not all_null(columns[name]):
            columns[name] = list(map(_CONVERTERS[name], columns[name]))
    return columns


def _names(results: Columns) -> list[Names]:
    return list(zip(results["variant"], results["provider"], strict=True))


def _public_names(names: Iterable[str | None]) -> dict[str | None, str]:
    """Short enough for a link. Names that differed only in what was cut stay apart."""
    public = {name: publishable_name(name) for name in set(names) if name}
    uses = Counter(public.values())
    return {
        name: shown
        if uses[shown] == 1 and len(shown) <= NAME_LENGTH
        else f"{shown[:NAME_LENGTH]} ({digest(name)[:6]})"
        for name, shown in public.items()
    }


def _each_times(ids: Iterable[Any], children: Iterable[Sequence[Any]]) -> list[Any]:
    """Each id, once for each of its children."""
    return [id_ for id_, own in zip(ids, children, strict=True) for _ in own]


def _repeats(
    case_keys: list[str], variants: list[str | None], numbered: list[int | None]
) -> list[int]:
    """The tool's repeat numbers where they are free, else the next one: each result needs a URL."""
    slots = list(zip(case_keys, variants, strict=True))
    if len(set(slots)) == len(slots):
        return [number or 1 for number in numbered]
    taken: set[tuple[tuple[str, str | None], int]] = set()
    highest: Counter[tuple[str, str | None]] = Counter()
    numbers = []
    for slot, number in zip(slots, numbered, strict=True):
        if not number or (slot, number) in taken:
            number = highest[slot] + 1
        taken.add((slot, number))
        highest[slot] = max(highest[slot], number)
        numbers.append(number)
    return numbers


def _parent_ids(spans: Sequence[Span], span_ids: list[int]) -> list[int | None]:
    """Each span's parent. One that is missing, or that would close a loop, is None."""
    by_name = {span.id: span_id for span, span_id in zip(spans, span_ids, strict=True)}
    parents: dict[int, int | None] = {}
    for span, span_id in zip(spans, span_ids, strict=True):
        parent = ancestor = by_name.get(span.parent) if span.parent else None
        while ancestor is not None and ancestor != span_id:
            ancestor = parents.get(ancestor)
        parents[span_id] = None if ancestor else parent
    return list(parents.values())


def _judge_cost(result: Result) -> float | None:
    if result.judge_cost_usd is not None:
        return result.judge_cost_usd
    scores = result.scores
    if result.spans:
        scores = [*scores, *(score for span in result.spans for score in span.scores)]
    costs = [score.judge_cost_usd for score in scores if score.judge_cost_usd is not None]
    return sum(costs) if costs else None


def _total_tokens(result: Result) -> int | None:
    if result.total_tokens is not None or result.input_tokens is result.output_tokens is None:
        return result.total_tokens
    return (result.input_tokens or 0) + (result.output_tokens or 0)


def _metadata_shape(result: Result, draft: DraftCase) -> frozenset[tuple[KeyPath, Kind]]:
    of_case = draft.labels.metadata_keys
    return of_case.union(leaves(result.metadata)) if result.metadata else of_case
