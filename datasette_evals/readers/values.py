"""Turns what a JSON document holds into the types that the model asks for."""

import re
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from ..errors import Unreadable
from ..model import Json, JsonObject, Score, Status
from ..text import as_text, one_line

_LARGEST = 1e100  # Sums of larger numbers could overflow.
LARGEST_COUNT = 2**53
_LONGEST_QUOTE = 200
_NUMBER_AS_TEXT = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?([eE]-[0-9]+)?")
_NOTHING: tuple[Json, ...] = (None, "", [], {})
# Python 3.10 reads only fractions of three or six digits, and only offsets with a colon.
_ISO_TIME = re.compile(r"(.{10}[Tt ][\d:]+)(?:[.,](\d+))? ?(?:([Zz]|UTC)|([+-]\d\d):?(\d\d)?)?")


def text(value: Json) -> str | None:
    """Text as it is; any other value as JSON."""
    if value is None or type(value) is str:
        return value
    return as_text(value)


def texts(value: Json) -> list[str]:
    """A list of texts, from a list or from a single value."""
    if value is None:
        return []
    items = value if type(value) is list else [value]
    return [item if type(item) is str else as_text(item) for item in items]


def number(value: Json) -> float | None:
    """A finite number, also one that was saved as text, else None."""
    if type(value) is float:
        return value if -_LARGEST < value < _LARGEST else None
    if value is None:
        return None
    if type(value) is int and abs(value) < LARGEST_COUNT:
        return float(value)
    if type(value) is str and _NUMBER_AS_TEXT.fullmatch(value):
        return float(value)
    return None


def count(value: Json) -> int | None:
    if value is None:
        return None
    if type(value) is int:
        return value if 0 <= value < LARGEST_COUNT else None
    amount = number(value)
    return int(amount) if amount is not None and 0 <= amount < LARGEST_COUNT else None


def flag(value: Json) -> bool | None:
    return value if type(value) is bool else None


def verdict(passed: Json, errored: bool = False) -> Status:
    """A result's status, from the tool's own verdict. An error only explains a missing pass."""
    if passed is True:
        return "passed"
    if errored:
        return "errored"
    return "failed" if passed is False else "unscored"


def status_by_scores(scores: Sequence[Score]) -> Status:
    """For a tool that judges each metric and not the result. One failure settles it."""
    if any(score.passed is False for score in scores):
        return "failed"
    if any(score.error for score in scores):
        return "errored"
    return "passed" if any(score.passed for score in scores) else "unscored"


def score_errors(scores: Iterable[Score]) -> str | None:
    return "\n".join([f"{score.metric}: {score.error}" for score in scores if score.error]) or None


def unwrapped(value: Json) -> str | None:
    """Text, or an object's only member as text, such as the question in `{"question": ...}`."""
    is_wrapper = type(value) is dict and len(value) == 1
    return text(next(iter(value.values())) if is_wrapper else value)


def wrong_answer(expected: str, answer: str | None) -> str:
    """A reason, for a check that compares the two and gives none."""
    wanted = one_line(expected.replace("\n", " / "), _LONGEST_QUOTE)
    return f'Expected "{wanted}", got "{one_line(answer, _LONGEST_QUOTE)}"'


def mapping(value: Json) -> JsonObject | None:
    """A non-empty JSON object. Any other value is kept under the key `value`."""
    if type(value) is dict:
        return value or None
    return None if value in _NOTHING else {"value": value}


def score_value(value: Json) -> tuple[float | None, str | None]:
    """A score's number, and its raw text where it has no number."""
    amount = number(value)
    return (amount, None) if amount is not None else (None, text(value))


def rest(document: JsonObject, used: Container[str] = ()) -> JsonObject | None:
    """What a document says besides the `used` keys. Never call it on saved configuration."""
    return {
        key: value for key, value in document.items() if key not in used and value not in _NOTHING
    } or None


def named(document: JsonObject, keys: Iterable[str]) -> JsonObject | None:
    """What a document says under these keys, and nothing else."""
    return {key: document[key] for key in keys if document.get(key) not in _NOTHING} or None


def scaled(value: Json, divisor: int) -> float | None:
    """A number in a larger unit: seconds from milliseconds, dollars from cents."""
    amount = number(value)
    return None if amount is None else amount / divisor


def total(amounts: Iterable[float | None]) -> float | None:
    """The sum of the amounts that are known, or None if none is."""
    known = [amount for amount in amounts if amount is not None]
    return number(sum(known)) if known else None


def moment(value: Json) -> datetime | None:
    """An ISO 8601 time, naive where it names no zone."""
    if value is None or value == "":
        return None
    written = str(value)
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        if parts := _ISO_TIME.fullmatch(written):
            clock, fraction, utc, hours, minutes = parts.groups("")
            zone = "+00:00" if utc else hours and f"{hours}:{minutes or '00'}"
            with suppress(ValueError):
                return datetime.fromisoformat(f"{clock}{fraction and f'.{fraction:0<6.6}'}{zone}")
    raise Unreadable(
        f"{one_line(written, 60)!r} is not an ISO 8601 time. Write it like 2026-11-02T09:14:13Z."
    )
