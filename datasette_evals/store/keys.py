"""The keys of runs and cases. Links depend on them: a change here breaks every old link."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..digests import ContentDigest, digest
from ..model import Case, Result, Run

RUN_KEY_LENGTH = 12
KEY_LENGTH = 16
# The bulk of what the key of a run with no id is a digest of, as tables and columns.
KEYED = {("results", "output"), ("scores", "reason"), ("scores", "value"), ("turns", "content")}
# The columns of which a case's version is a digest.
VERSIONED = (
    "name", "input", "expected", "tags", "source_path", "directory", "metadata", "details", "key",
)  # fmt: skip


def short_key(*parts: str) -> str:
    return digest(*parts)[:KEY_LENGTH]


def case_version(cells: Iterable[str | None]) -> str:
    return short_key(*[cell or "" for cell in cells])


def run_key(*parts: str) -> str:
    return digest(*parts)[:RUN_KEY_LENGTH]


def run_keys(run: Run, content: ContentDigest) -> list[str]:
    """The run's key, then the other keys under which a copy of it may be stored."""
    tool = run.keyed_as or run.tool
    if run.ids:
        return list(dict.fromkeys(run_key(tool, tool_id) for tool_id in run.ids))
    return [run_key(tool, run.content or content.of(run))]


def is_anonymous(undated: bool, tool_id: str | None) -> bool:
    """Whether a run has no id and no time. Only its commit then tells it from an equal run."""
    return bool(undated) and tool_id is None


def case_keys(
    cases: Sequence[Case], variants: Sequence[str | None], by_documents: Sequence[str | None]
) -> list[str]:
    """The key of each result's case: from its name, else its input, else what sets it apart.

    The arguments have one item for each result of one run. `key_by_documents` gives the last.
    """
    names = [case.name for case in cases if case.name]
    if len(set(names)) == len(cases):
        return [_case_key("name", name) for name in names]
    meanings = defaultdict(set)
    for case in cases:
        meanings[case.name].add((case.input, case.expected))
    unclear = {name for name, found in meanings.items() if not name or len(found) > 1}
    detailed = [
        known or _detailed_key(case) if case.name in unclear else None
        for case, known in zip(cases, by_documents, strict=True)
    ]
    first_keys: dict[tuple[str | None, str | None], str] = {}
    shared_inputs = {
        case.input
        for case, variant, key in zip(cases, variants, detailed, strict=True)
        if key and first_keys.setdefault((case.input, variant), key) != key
    }

    def key_of(case: Case, detailed_key: str | None) -> str:
        if not detailed_key:
            return _case_key("name", case.name or "")
        return detailed_key if case.input in shared_inputs else _case_key("input", case.input or "")

    return list(map(key_of, cases, detailed))


def key_by_documents(result: Result) -> str | None:
    """One instruction over three documents is three cases, unless they are numbered repeats."""
    if result.case.name or result.repeat is not None or not result.retrieved:
        return None
    return _detailed_key(result.case, *result.retrieved)


def _detailed_key(case: Case, *documents: str) -> str:
    """The key that a case gets if another case of its run has the same input."""
    context = json.dumps(case.details, sort_keys=True) if case.details else ""
    return short_key("input", case.input or "", case.expected or "", context, *documents)


_case_key = lru_cache(maxsize=4096)(short_key)  # Run after run asks the same cases.
