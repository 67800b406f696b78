"""What keys are made from. Links depend on them: a change here breaks every old link."""

import hashlib
import json
import math
import struct
from collections.abc import Sequence

from .model import Result, Run, in_parts


def digest(*parts: str) -> str:
    return hashlib.sha256(_joined(parts)).hexdigest()


def content_digest(run: Run) -> str:
    content = ContentDigest()
    for results in in_parts(run.results):
        content.add(results)
    return content.of(run)


class ContentDigest:
    """A digest of what every copy of a run agrees on, taken as its results go by.

    It includes timings, which tell apart two runs that have the same answers.
    """

    def __init__(self) -> None:
        self._texts = [_ColumnDigest() for _ in range(7)]
        self._numbers = [bytearray() for _ in range(3)]

    def add(self, results: Sequence[Result]) -> None:
        scores = [score for result in results for score in result.scores]
        texts: tuple[list[str], ...] = (
            [result.case.name or "" for result in results],
            [result.case.input or "" for result in results],
            [result.variant or "" for result in results],
            [result.status or "" for result in results],
            [result.output or "" for result in results],
            [turn.content or "" for result in results for turn in result.turns],
            [score.reason or "" for score in scores],
        )
        for column, cells in zip(self._texts, texts, strict=True):
            column.add(cells)
        numbers = (
            [score.value for score in scores],
            [result.latency_s for result in results],
            [result.duration_s for result in results],
        )
        for packed, own in zip(self._numbers, numbers, strict=True):
            packed += struct.pack(f"<{len(own)}d", *[math.inf if n is None else n for n in own])

    def of(self, run: Run) -> str:
        return digest(
            digest(run.label or "", json.dumps(run.params, sort_keys=True)),
            *[column.hashed.hexdigest() for column in self._texts],
            hashlib.sha256(b"".join(self._numbers)).hexdigest(),
        )


class _ColumnDigest:
    """Gives what `digest` would give for all the cells that were added."""

    def __init__(self) -> None:
        self.hashed = hashlib.sha256()
        self._separator = b""

    def add(self, cells: Sequence[str]) -> None:
        if cells:
            self.hashed.update(self._separator)
            self.hashed.update(_joined(cells))
            self._separator = b"\0"


def _joined(parts: Sequence[str]) -> bytes:
    return "\0".join(parts).encode("utf-8", "surrogatepass")
