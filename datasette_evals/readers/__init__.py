"""One module a format. Each recognises a file by its content and yields model objects."""

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol, cast

from ..errors import NoRuns, Unreadable, Unrecognised
from ..model import Run
from .source import ReadOptions, Source

__all__ = ["ReadOptions", "Reader", "Source", "explained", "read"]

# Asked in this order, and imported only when asked.
_BUILT_IN = ("deepeval",)


class Reader(Protocol):
    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Run]: ...


def read(source: Source) -> Iterator[Run]:
    """The runs in a file. Iterate inside `explained()`."""
    if not source.head:
        raise NoRuns("an empty file")
    for name in _BUILT_IN:
        reader = cast(Reader, import_module(f"{__name__}.{name}"))
        if reader.recognises(source):
            return reader.read(source)
    raise Unrecognised("It is not a run file of a known tool. See docs/formats.md.")


@contextmanager
def explained() -> Iterator[None]:
    """Turns whatever a damaged file makes a reader raise into `Unreadable`."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"It is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "If it was still being written, import it again; else export it again."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(f"It cannot be unpacked ({error}). Copy or export it again.") from error
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror or error}.") from error
    except sqlite3.DatabaseError as error:
        raise Unreadable(f"The database cannot be read ({error}). Copy it again.") from error
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise Unreadable(
            f"It does not have the shape that its tool writes ({error!r}). Export it again."
        ) from error
