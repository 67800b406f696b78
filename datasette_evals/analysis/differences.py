"""What was set up differently in two runs: model, parameters, prompts, judges, thresholds."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ..sqlfiles import statements
from ..store.json_keys import flattened
from ..text import as_text
from .metrics import MetricSetup, metric_setups
from .runs import Run

_SQL = statements(__file__, "sql/differences.sql")
_LONGEST_VALUE = 80  # A longer parameter is prose, and reads better as a diff.

Kind = Literal["model", "parameter", "prompt", "judge", "threshold", "direction", "metric"]


@dataclass(frozen=True)
class Difference:
    kind: Kind
    name: str
    base: str | None
    head: str | None

    @property
    def breaks_comparison(self) -> bool:
        """Whether the metric's scores or verdicts mean something else now."""
        return self.kind in ("judge", "threshold", "direction")


def differences(conn: sqlite3.Connection, base: Run, head: Run) -> list[Difference]:
    """Those that break the comparison come first."""
    (base_model, base_params, base_prompts), (head_model, head_params, head_prompts) = (
        _setup(conn, base),
        _setup(conn, head),
    )
    found = list(_of_metrics(metric_setups(conn, base), metric_setups(conn, head)))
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
    found += [Difference("prompt", *change) for change in _changed(base_prompts, head_prompts)]
    return sorted(found, key=lambda difference: not difference.breaks_comparison)


def _setup(conn: sqlite3.Connection, run: Run) -> tuple[str | None, dict[str, str], dict[str, str]]:
    arguments = {"run": run.id, "variant": run.only_variant}
    ((model, params, prompts),) = conn.execute(_SQL["setup"], arguments)
    templates = json.loads(prompts or "{}")
    if run.only_variant:
        own = {name: text for name, text in templates.items() if name in run.only_variant}
        templates = own or templates
    values = flattened(json.loads(params or "{}"))
    return model, {".".join(path): as_text(value) for path, value in values}, templates


def _changed(
    base: Mapping[str, str], head: Mapping[str, str]
) -> Iterator[tuple[str, str | None, str | None]]:
    for name in sorted(base.keys() | head.keys()):
        if base.get(name) != head.get(name):
            yield name, base.get(name), head.get(name)


def _of_metrics(
    base: Mapping[str, MetricSetup], head: Mapping[str, MetricSetup]
) -> Iterator[Difference]:
    for metric in sorted(base.keys() | head.keys()):
        before, after = base.get(metric), head.get(metric)
        if not before or not after:
            yield Difference("metric", metric, *(("scored", None) if before else (None, "scored")))
            continue
        if before.lower_is_better != after.lower_is_better:
            yield Difference("direction", metric, _direction(before), _direction(after))
        if before.thresholds and after.thresholds and before.thresholds != after.thresholds:
            yield Difference(
                "threshold", metric, _listed(before.thresholds), _listed(after.thresholds)
            )
        if before.judges and after.judges and before.judges != after.judges:
            yield Difference("judge", metric, _listed(before.judges), _listed(after.judges))


def _direction(setup: MetricSetup) -> str:
    return "lower is better" if setup.lower_is_better else "higher is better"


def _listed(values: tuple[object, ...]) -> str:
    return ", ".join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)
