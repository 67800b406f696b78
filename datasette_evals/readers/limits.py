"""What is too large, too deep or too new to read."""

import gc
from typing import IO

from ..errors import Unreadable
from ..model import Json
from .values import number

MAX_GIB = 4
MAX_GZIP_GIB = 1  # Lower, as only unpacking tells the size, and a refusal must be quick.
MAX_COLUMNS = 2000
MAX_NESTING = 200
_BEST_GZIP_RATIO = 1032
_GIB = 1024**3
_CHUNK_BYTES = 1024**2


def check_size(size: int, *, unpacked: bool = False) -> None:
    if size > MAX_GIB * _GIB:
        raise Unreadable(
            f"It {'unpacks to' if unpacked else 'holds'} more than the limit of {MAX_GIB} GiB. "
            "Split the run into smaller files."
        )


def check_nesting(value: Json, depth: int = 0) -> None:
    """`depth` is how many lists and objects enclose the value."""
    # Each step gets the members of every list and object at once, with no Python call for each.
    level = gc.get_referents(value)
    while level:
        depth += 1
        if depth > MAX_NESTING:
            raise too_deep()
        level = gc.get_referents(*level)


def too_deep() -> Unreadable:
    return Unreadable(
        f"Its values are nested more deeply than the limit of {MAX_NESTING} levels. "
        "Flatten the deepest one, or store it as text."
    )


def check_version(tool: str, written: Json, newest: int) -> None:
    if (number(written) or 0) > newest:
        raise Unreadable(
            f"It has version {written} of {tool}'s format, and the newest known is {newest}. "
            "Upgrade datasette-evals."
        )


def check_unpacked_size(content: IO[bytes], packed_size: int) -> None:
    """Counts the bytes of a gzip stream, whose own record of its size cannot be trusted."""
    room = MAX_GZIP_GIB * _GIB
    if packed_size * _BEST_GZIP_RATIO > room:
        while chunk := content.read(_CHUNK_BYTES):
            room -= len(chunk)
            if room < 0:
                raise Unreadable(
                    f"It unpacks to more than the limit of {MAX_GZIP_GIB} GiB for gzip. "
                    "Unpack it, and import that file."
                )
