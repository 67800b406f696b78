"""Turns whatever a damaged file makes a reader raise into a message with cause and fix."""

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import Unreadable
from .limits import too_deep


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
    except MemoryError as error:
        raise Unreadable(
            "It does not fit in this machine's memory. Split the run into smaller files."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise cannot_unpack(error) from error
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror or error}.") from error
    except sqlite3.DatabaseError as error:
        raise Unreadable(f"The database cannot be read ({error}). Copy it again.") from error
    except KeyError as error:
        raise _wrong_shape(f"{error} is missing") from error
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise _wrong_shape(str(error)) from error


def cannot_unpack(error: Exception) -> Unreadable:
    return Unreadable(
        f"It cannot be unpacked ({error}). "
        "If it was still being written, import it again; else copy it again."
    )


def _wrong_shape(cause: str) -> Unreadable:
    return Unreadable(
        f"It does not have the shape that its tool writes ({cause:.200}). Export it again."
    )
