"""What the figures beside a document's rows state about them."""

from collections.abc import Iterator

from ...model import Json, JsonObject
from .headers import counts_cases, normalised, nouns, singular, words
from .vocabulary import CASES, HOW_MANY, MEANS, PASSES, TOTALS


def averaged(summary: JsonObject) -> set[str]:
    """The names of the columns whose means the summary gives."""
    means = (words(key) for key, value in _figures(summary) if type(value) is float)
    return {"_".join(word for word in key if word not in MEANS | {"rate"}) for key in means}


def stated_totals(summary: JsonObject) -> set[int]:
    return {n for key, n in _figures(summary) if type(n) is int and n > 0 and counts_cases(key)}


def stated_passes(summary: JsonObject) -> set[int]:
    """From keys such as `passed`, `num_passed` and `test_cases_passed`."""
    counts = ((nouns(key) - HOW_MANY - CASES, n) for key, n in _figures(summary) if type(n) is int)
    return {n for rest, n in counts if len(rest) == 1 and rest <= PASSES | {singular("passes")}}


def _figures(summary: JsonObject, depth: int = 2) -> Iterator[tuple[str, Json]]:
    for key, value in summary.items():
        if type(value) is not dict:
            yield normalised(key), value
        elif depth and (nouns(key) <= TOTALS or normalised(key) == "metrics"):
            yield from _figures(value, depth - 1)
