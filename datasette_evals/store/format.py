"""What the database's format is. Light enough for the web side: it loads no sqlite-utils."""

import re
import sqlite3
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import WrongUsage
from ..sqlfiles import statements

MIGRATION_SET = "datasette-evals"
VERSION = 1  # The number of migrations in migrations.py.

SEARCHED = {
    "cases": ("name", "input", "expected"),
    "results": ("output", "error"),
    "scores": ("reason",),
    "turns": ("content",),
}
# Thai and Lao, kana, Han, Hangul and half-width kana, as the inside of a character class.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"

_SQL = statements(__file__, "sql/format.sql")
_TABLE = re.compile(r"create table (\w+) \(\n  -- (.*)\n((?:  .*\n)+)")
_COLUMN = re.compile(r'  "?(\w+)"? (?:integer|real|text|blob)\b[^-\n]*(?:-- (.*))?')


@dataclass(frozen=True)
class Table:
    description: str
    columns: dict[str, str]  # Each column's description, or "" where its name says it all.


def schema_file(name: str) -> str:
    return (Path(__file__).parent / "schema" / f"{name}.sql").read_text(encoding="utf-8")


@cache
def tables() -> dict[str, Table]:
    """Our tables, as schema/tables.sql declares and describes them."""
    return {
        name: Table(description, dict(_COLUMN.findall(body)))
        for name, description, body in _TABLE.findall(schema_file("tables"))
    }


def unspaced_condition(table: str) -> str:
    """The condition of the table's `_unspaced` index. A query must repeat it to use the index."""
    return " or ".join(
        _SQL["unspaced"].format(column=column, scripts=UNSPACED_SCRIPTS)
        for column in SEARCHED[table]
    )


def stored_version(conn: sqlite3.Connection) -> int:
    """The format version of a database; 0 if it is not one of ours."""
    if not conn.execute(_SQL["has_migrations"]).fetchone():
        return 0
    return int(conn.execute(_SQL["version"], [MIGRATION_SET]).fetchone()[0])


def refuse_newer(version: int, name: str) -> None:
    if version > VERSION:
        raise WrongUsage(
            f"{name} was written by a newer datasette-evals (format {version}; this one reads "
            f"up to {VERSION}). Upgrade datasette-evals to use it."
        )
