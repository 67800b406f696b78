"""How much one file may hold. Each check refuses before memory is spent."""

from typing import IO

from ..errors import Unreadable

MAX_GIB = 4
MAX_BYTES = MAX_GIB * 1024**3
MAX_COLUMNS = 2000
_BEST_GZIP_RATIO = 1032
_CHUNK_BYTES = 1024**2


def check_size(size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise Unreadable(
            f"It {'unpacks to' if unpacked else 'holds'} more than the limit of {MAX_GIB} GiB. "
            "Split the run into smaller files."
        )


def check_unpacked_size(content: IO[bytes], packed_size: int) -> None:
    """Counts the bytes of a gzip stream, whose own record of its size wraps at 4 GiB."""
    if packed_size * _BEST_GZIP_RATIO > MAX_BYTES:
        check_size(packed_size)
        size = 0
        while chunk := content.read(_CHUNK_BYTES):
            size += len(chunk)
            check_size(size, unpacked=True)
