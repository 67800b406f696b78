"""Parses JSON, JSON Lines, and JSON documents that stand back to back."""

import json
import re
from collections.abc import Iterator
from typing import IO

import msgspec

from ..model import Json
from .limits import check_nesting

_DECODER = json.JSONDecoder()
_NOT_BLANK = re.compile(r"[^\s\ufeff]")  # Files that were joined keep their byte-order marks.


def json_values(file: IO[str]) -> Iterator[Json]:
    """Each value in turn. JSON Lines are held one line at a time. Closes the file."""
    with file:
        for lines_before, line in enumerate(file):
            try:
                values = list(_back_to_back(line))
            except json.JSONDecodeError:
                # The value goes on past its first line, or is damaged: the rest will tell.
                if not lines_before:  # Spares the usual file a copy of all its text.
                    line = ""
                    file.seek(0)
                try:
                    yield from _back_to_back(line + file.read())
                except json.JSONDecodeError as error:
                    error.lineno += lines_before
                    raise
                return
            del line  # It may be the whole file.
            yield from values


def value_at(source: str, position: int) -> tuple[Json, int]:
    """The value that starts at a position, and the position after it."""
    value, end = _DECODER.raw_decode(source, position)
    check_nesting(value)
    return value, end


def parsed(source: str | bytes, depth: int = 0) -> Json:
    """One JSON value, such as a database's cell. `depth` is as for `check_nesting`."""
    try:
        value = msgspec.json.decode(source)
    except (msgspec.DecodeError, UnicodeError, TypeError):
        value = json.loads(source)
    check_nesting(value, depth)
    return value


def _back_to_back(source: str) -> Iterator[Json]:
    try:
        value = msgspec.json.decode(source)  # Twice as fast as `json`, on one strictly valid value.
    except (msgspec.DecodeError, UnicodeError):
        pass  # `json` also takes NaN, which Python's tools write, and names the line of a fault.
    else:
        del source
        check_nesting(value)
        yield value
        return
    start = _NOT_BLANK.search(source)
    while start:
        value, end = value_at(source, start.start())
        start = _NOT_BLANK.search(source, end)
        if not start:
            del source  # Frees the text while the last value is being read.
        yield value
