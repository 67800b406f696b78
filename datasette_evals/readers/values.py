"""Turns what a JSON document holds into the types that the model asks for."""

import json
import math
from collections.abc import Container
from datetime import datetime

from ..errors import Unreadable
from ..model import Json, JsonObject

_LARGEST_COUNT = 2**53
_NOTHING: tuple[Json, ...] = (None, "", [], {})


def text(value: Json) -> str | None:
    """Text as it is; any other value as JSON."""
    if value is None or type(value) is str:
        return value
    return json.dumps(value, ensure_ascii=False)


def texts(value: Json) -> list[str]:
    """A list of texts, from a list or from a single value."""
    if value is None:
        return []
    items = value if type(value) is list else [value]
    return [item if type(item) is str else json.dumps(item, ensure_ascii=False) for item in items]


def number(value: Json) -> float | None:
    """A finite number, else None."""
    if type(value) is float:
        return value if math.isfinite(value) else None
    if type(value) is int and abs(value) < _LARGEST_COUNT:
        return float(value)
    return None


def count(value: Json) -> int | None:
    amount = number(value)
    return int(amount) if amount is not None and 0 <= amount < _LARGEST_COUNT else None


def flag(value: Json) -> bool | None:
    return value if type(value) is bool else None


def mapping(value: Json) -> JsonObject | None:
    """A non-empty JSON object. Any other value is kept under the key `value`."""
    if type(value) is dict:
        return value or None
    return None if value in _NOTHING else {"value": value}


def score_value(value: Json) -> tuple[float | None, str | None]:
    """A score's number, and its raw text where it has no number."""
    amount = number(value)
    return (amount, None) if amount is not None else (None, text(value))


def rest(document: JsonObject, used: Container[str]) -> JsonObject | None:
    """What a document says besides the `used` keys. Never call it on saved configuration."""
    return {
        key: value for key, value in document.items() if key not in used and value not in _NOTHING
    } or None


def moment(value: Json) -> datetime | None:
    """An ISO 8601 time, naive where it names no zone."""
    if value is None or value == "":
        return None
    try:
        return datetime.fromisoformat(str(value).replace("Z", "+00:00"))
    except ValueError:
        raise Unreadable(
            f"{value!r} is not an ISO 8601 time. Write it like 2026-11-02T09:14:13Z."
        ) from None
