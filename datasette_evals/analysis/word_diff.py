"""The difference between two texts, word by word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from ..store.format import UNSPACED_SCRIPTS

_TOKEN = re.compile(rf"[{UNSPACED_SCRIPTS}]\s*|[^\W{UNSPACED_SCRIPTS}]+\s*|\S\s*|\s+")
# Matching is quadratic. Past this many words on a side, the part that differs is shown whole.
_MOST_WORDS = 1500


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str | None, after: str | None) -> list[Piece]:
    """The `same` and `removed` pieces join to `before`; the `same` and `added` ones to `after`."""
    old, new = _TOKEN.findall(before or ""), _TOKEN.findall(after or "")
    start = common_length(old, new)
    end = common_length(old[start:][::-1], new[start:][::-1])
    old_middle, new_middle = old[start : len(old) - end], new[start : len(new) - end]
    pieces = [Piece("same", "".join(old[:start]))]
    if max(len(old_middle), len(new_middle)) > _MOST_WORDS:
        pieces += [Piece("removed", "".join(old_middle)), Piece("added", "".join(new_middle))]
    else:
        for tag, a, b, c, d in SequenceMatcher(None, old_middle, new_middle).get_opcodes():
            was, now = "".join(old_middle[a:b]), "".join(new_middle[c:d])
            same = tag == "equal"
            pieces += [Piece("same", was)] if same else [Piece("removed", was), Piece("added", now)]
    pieces.append(Piece("same", "".join(old[len(old) - end :])))
    return [piece for piece in pieces if piece.text]


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
