"""Writes a database's reviews as a file, without losing anything that the file held."""

import sqlite3
from pathlib import Path

from ..errors import Unreadable, WrongUsage
from ..text import counted
from . import entries, file

SUFFIXES = (".csv", *file.JSON_SUFFIXES)


def check_name(target: Path) -> None:
    if target.suffix.lower() not in SUFFIXES:
        raise WrongUsage(f"The name {target} does not show the format. End it in .csv or .jsonl.")
    if not target.parent.is_dir():
        raise WrongUsage(f"The folder of {target} does not exist.")


def refuse_to_lose(conn: sqlite3.Connection, target: Path) -> None:
    """The file may be the only copy of a colleague's reviews."""
    if not target.is_file():
        return
    kept = "It was left as it is."
    try:
        added, _ = entries.new_reviews(conn, file.read(target))
    except Unreadable as error:
        raise WrongUsage(f"{error}\n{kept} Correct it, or save under another name.") from None
    if added.new or added.left_out:
        raise WrongUsage(
            f"{target} holds {counted(added.new + len(added.left_out), 'review')} that the "
            f"database lacks. {kept} Take them in with --add {target}, or save under another name."
        )
    if others := sorted(file.unread_columns(target)):
        raise WrongUsage(
            f"{target} has columns that reviews do not keep: {', '.join(others)}. {kept} Save "
            "under another name."
        )
