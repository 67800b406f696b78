"""What keys are made from. Links depend on them: a change here breaks every old link."""

import hashlib
import json
import math
import struct
from typing import Any

from .model import Run


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()


def content_digest(run: Run) -> str:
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
