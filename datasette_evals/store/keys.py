"""The keys of runs and cases. Links depend on them: a change here breaks every old link."""

import hashlib
import json
import math
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..model import Case, Run

RUN_KEY_LENGTH = 12
KEY_LENGTH = 16


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()


def short_key(*parts: str) -> str:
    return digest(*parts)[:KEY_LENGTH]


def run_key(*parts: str) -> str:
    return digest(*parts)[:RUN_KEY_LENGTH]


def run_keys(run: Run) -> list[str]:
    """The run's key, then the other keys under which a form of it may be stored."""
    if run.ids:
        return list(dict.fromkeys(run_key(run.tool, tool_id) for tool_id in run.ids))
    return [run_key(run.tool, run.content or _content(run))]


def _content(run: Run) -> str:
    """What every form of a run agrees on. Timings tell apart two runs with the same answers."""
    results = run.results
    scores = [score for result in results for score in result.scores]
    texts: tuple[list[Any], ...] = (
        [run.label, json.dumps(run.params, sort_keys=True)],
        [result.case.name for result in results],
        [result.case.input for result in results],
        [result.variant for result in results],
        [result.status for result in results],
        [result.output for result in results],
        [turn.content for result in results for turn in result.turns],
        [score.reason for score in scores],
    )
    numbers = [score.value for score in scores]
    numbers += [result.latency_s for result in results] + [result.duration_s for result in results]
    packed = struct.pack(f"<{len(numbers)}d", *[math.inf if n is None else n for n in numbers])
    parts = [digest(*[cell or "" for cell in column]) for column in texts]
    return digest(*parts, hashlib.sha256(packed).hexdigest())


def case_identities(cases: Sequence[Case]) -> list[tuple[str, ...]]:
    """What each case of one run is: its name, else its input, else its input and expectation."""
    names = [case.name for case in cases if case.name]
    if len(set(names)) == len(cases):
        return [("name", name) for name in names]
    inputs_by_name = defaultdict(set)
    for case in cases:
        inputs_by_name[case.name].add((case.input, case.expected))
    unclear = {name for name, inputs in inputs_by_name.items() if not name or len(inputs) > 1}
    expectations = defaultdict(set)
    for name in unclear:
        for question, expected in inputs_by_name[name]:
            expectations[question].add(expected)

    def by_input(case: Case) -> tuple[str, ...]:
        if len(expectations[case.input]) > 1:
            return ("input", case.input or "", case.expected or "")
        return ("input", case.input or "")

    return [by_input(case) if case.name in unclear else ("name", case.name or "") for case in cases]
