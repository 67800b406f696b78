"""What was set up differently on two sides: in what is tested, and in the test itself."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..sqlfiles import statements
from ..store.json_keys import flattened
from ..text import as_text, counted
from .metric_setups import MetricSetup
from .pairing import Pair
from .runs import StoredRun, plain_rows

_SQL = statements(__file__, "sql/differences.sql")
_LONGEST_VALUE = 80  # A longer parameter is prose, and reads better as a diff.

Kind = Literal[
    "model", "parameter", "prompt", "judge", "threshold", "direction", "metric", "input",
    "expected", "criteria", "repeats",
]  # fmt: skip
_OF_CASES: tuple[Kind, ...] = ("input", "expected", "criteria")
_OF_SCORES: tuple[Kind, ...] = ("threshold", "judge")


@dataclass(frozen=True)
class Difference:
    kind: Kind
    name: str
    base: str | None
    head: str | None
    cases: int = 0  # If it holds for some cases, how many. `base` and `head` are then examples.

    @property
    def breaks_comparison(self) -> bool:
        """Whether the metric's scores or verdicts mean something else now."""
        return self.kind in ("judge", "threshold", "direction")

    @property
    def changes_the_test(self) -> bool:
        return self.kind not in ("model", "parameter", "prompt")

    @property
    def title(self) -> str:
        match self.kind:
            case "judge" | "threshold" | "direction":
                return f"{self.kind} of {self.name}"
            case "prompt" | "metric" if self.kind not in self.name.lower():
                return f"{self.kind} {self.name}"
        return self.name

    @property
    def summary(self) -> str:
        """How far it goes, in our own words alone."""
        if self.kind == "metric":
            return "added" if self.head else "removed"
        return counted(self.cases, "case") if self.cases else ""


def of_runs(
    conn: sqlite3.Connection, base: Sequence[StoredRun], head: Sequence[StoredRun]
) -> list[Difference]:
    (base_model, base_params, base_prompts), (head_model, head_params, head_prompts) = (
        _setup(conn, base),
        _setup(conn, head),
    )
    found = []
    if base[-1].passes_needed != head[-1].passes_needed:
        needed = (str(runs[-1].passes_needed or "most") for runs in (base, head))
        found.append(Difference("repeats", "repeats that must pass", next(needed), next(needed)))
    if base_model != head_model:
        found.append(Difference("model", "model", base_model, head_model))
    for name, before, after in _changed(base_params, head_params):
        if (before, after) != (base_model, head_model):
            is_prose = any(
                len(v or "") > _LONGEST_VALUE or "\n" in (v or "") for v in (before, after)
            )
            is_prose |= "prompt" in name.lower() and " " in f"{before}{after}"
            found.append(Difference("prompt" if is_prose else "parameter", name, before, after))
    if len(base_prompts) == len(head_prompts) == 1:  # Editing an unnamed prompt renames it.
        base_prompts = dict(zip(head_prompts, base_prompts.values(), strict=True))
    return found + [Difference("prompt", *one) for one in _changed(base_prompts, head_prompts)]


def _setup(
    conn: sqlite3.Connection, runs: Sequence[StoredRun]
) -> tuple[str | None, dict[str, str], dict[str, str]]:
    models: set[str] = set()
    params = defaultdict(set)
    prompts: dict[str, str] = {}
    for run in runs:
        arguments = {"run": run.id, "variant": run.only_variant}
        ((listed, stored),) = conn.execute(_SQL["setup"], arguments)
        models.update(filter(None, json.loads(listed)))
        templates = json.loads(stored or "{}")
        own = {name: text for name, text in templates.items() if name in (run.only_variant or "")}
        prompts |= own or templates
        for path, value in flattened(json.loads(run.params or "{}")):
            params[".".join(path)].add(as_text(value))
    return _listed(models) or None, {name: _listed(seen) for name, seen in params.items()}, prompts


def _changed(
    base: Mapping[str, str], head: Mapping[str, str]
) -> Iterator[tuple[str, str | None, str | None]]:
    for name in sorted(base.keys() | head.keys()):
        if base.get(name) != head.get(name):
            yield name, base.get(name), head.get(name)


def of_metrics(
    base: Mapping[str, MetricSetup], head: Mapping[str, MetricSetup]
) -> Iterator[Difference]:
    """Less what `of_scores` finds."""
    for metric in sorted(base.keys() | head.keys()):
        before, after = base.get(metric), head.get(metric)
        if not before or not after:
            yield Difference("metric", metric, *(("scored", None) if before else (None, "scored")))
            continue
        if before.direction and after.direction and before.direction != after.direction:
            words = (f"{setup.direction} is better" for setup in (before, after))
            yield Difference("direction", metric, next(words), next(words))
        if not before.may_vary_by_case and not after.may_vary_by_case:
            sides = (before.thresholds, after.thresholds), (before.judges, after.judges)
            for kind, (old, new) in zip(_OF_SCORES, sides, strict=True):
                if old and new and old != new:
                    yield Difference(kind, metric, _listed(old), _listed(new))


def of_scores(
    conn: sqlite3.Connection, pairs: Sequence[Pair], metrics: Collection[str]
) -> Iterator[Difference]:
    """The thresholds and judges of these metrics, case by case."""
    ids = [(pair.base.result_id, pair.head.result_id) for pair in pairs if pair.base and pair.head]
    seen: defaultdict[tuple[Kind, str], defaultdict[int, set[Any]]]
    seen = defaultdict(lambda: defaultdict(set))
    wanted = json.dumps([result_id for both in ids for result_id in both])
    for result_id, metric, *values in plain_rows(conn, _SQL["judging"], [wanted]):
        for kind, value in zip(_OF_SCORES, values, strict=True):
            if value is not None and metric in metrics:
                seen[kind, metric][result_id].add(value)
    for (kind, metric), of_result in sorted(seen.items()):
        sides = ((of_result[base], of_result[head]) for base, head in ids)
        if changed := [(old, new) for old, new in sides if old and new and old != new]:
            cases = len(changed) if len(changed) < len(ids) else 0
            yield Difference(kind, metric, _listed(changed[0][0]), _listed(changed[0][1]), cases)


def of_cases(conn: sqlite3.Connection, pairs: Sequence[Pair]) -> Iterator[Difference]:
    """Edited inputs, expected answers, and criteria such as reference context and tools."""
    ids = {(pair.base.case_id, pair.head.case_id) for pair in pairs if pair.base and pair.head}
    edited = sorted((base, head) for base, head in ids if base != head)
    wanted = json.dumps([case_id for both in edited for case_id in both])
    texts = {case_id: row for case_id, *row in plain_rows(conn, _SQL["case_texts"], [wanted])}
    for place, kind in enumerate(_OF_CASES):
        sides = ((texts[base][place], texts[head][place]) for base, head in edited)
        if changed := [(old, new) for old, new in sides if old != new]:
            name = "expected answer" if kind == "expected" else kind
            yield Difference(kind, name, *changed[0], cases=len(changed))


def _listed(values: Collection[Any]) -> str:
    return ", ".join(f"{v:g}" if isinstance(v, float) else str(v) for v in sorted(values))
