"""Turns what a damaged file makes a reader raise into a message with cause and fix.

Wrap only code that reads the file. A mistake in our own code must end in a traceback.
"""

import gzip
import json
import sqlite3
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import Unreadable
from ..text import one_line
from .limits import too_deep

_JSON_TYPES = (dict, list, str, int, float, bool, type(None))
_JSON_ATTRIBUTES = frozenset(name for kind in _JSON_TYPES for name in dir(kind))
_WRONG_CALL = ("keyword argument", "positional argument", "multiple values for", "is not callable")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"It is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "If it was still being written, import it again; else export it again."
        ) from error
    except UnicodeDecodeError as error:
        before = error.object[max(error.start - 30, 0) : error.start].decode("ascii", "ignore")
        raise Unreadable(
            f"It is not UTF-8 or UTF-16 text: byte 0x{error.object[error.start]:02X} follows "
            f"{before.replace(chr(0), '')!r}. Save it as UTF-8 (in Excel, as CSV UTF-8)."
        ) from error
    except RecursionError as error:
        raise too_deep() from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise cannot_unpack(error) from error
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror or error}.") from error
    except sqlite3.DatabaseError as error:
        raise Unreadable(f"The database cannot be read ({error}). Copy it again.") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        if _is_our_mistake(error):
            raise
        raise _wrong_shape(error) from error


def too_large() -> Unreadable:
    return Unreadable("It does not fit in this machine's memory. Split the run into smaller files.")


def cannot_unpack(error: Exception) -> Unreadable:
    return Unreadable(
        f"It cannot be unpacked ({error}). "
        "If it was still being written, import it again; else copy it again."
    )


def _is_our_mistake(error: Exception) -> bool:
    """A file can put one JSON value where another belongs. It cannot misspell a name or a call."""
    if isinstance(error, AttributeError):
        return type(error.obj) not in _JSON_TYPES or error.name not in _JSON_ATTRIBUTES
    return isinstance(error, TypeError) and any(words in str(error) for words in _WRONG_CALL)


def _wrong_shape(error: Exception) -> Unreadable:
    """The file is the likely cause but not the certain one, so this says where reading stopped."""
    cause = f"{error} is missing" if isinstance(error, KeyError) else one_line(str(error), 200)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{'/'.join(Path(frame.filename).parts[-2:])}, line {frame.lineno}"
    return Unreadable(
        f"It does not have the shape that its tool writes ({cause}). If it was edited, export "
        f"it again. If not, report this as a fault of its reader, at {place}."
    )
