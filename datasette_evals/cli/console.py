"""What all commands share: safe printing, and errors as messages with the right exit status."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..errors import EvalsError, WrongUsage
from ..text import one_line

_OF_THE_DISK = ("disk is full", "I/O error", "readonly", "unable to open")


class UsageFailure(click.ClickException):
    exit_code = 2


def say(line: str = "", *, err: bool = False) -> None:
    """Prints a line. A character that the console cannot show is replaced, not fatal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(line.encode(encoding, "replace").decode(encoding), err=err)


def emit(document: str) -> None:
    """Prints output for other programs, in UTF-8 whatever the console's encoding."""
    click.echo(document.encode())


@contextmanager
def explained_errors(database: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader, such as `head`, has seen enough; click ends quietly.
    except EvalsError as error:
        message = "\n".join(map(one_line, str(error).splitlines()))
        failure = UsageFailure if isinstance(error, WrongUsage) else click.ClickException
        raise failure(message) from error
    except (sqlite3.DatabaseError, OSError) as error:
        raise click.ClickException(
            one_line(f"{database}: {error}. What was stored before is unchanged. {_fix(error)}")
        ) from error


def _fix(error: Exception) -> str:
    if isinstance(error, OSError) or any(word in str(error) for word in _OF_THE_DISK):
        return (
            "Check that the folder exists and can be written to and that the disk has room, then "
            "try again."
        )
    return "If the database was damaged or altered, import the run files into a new one."
