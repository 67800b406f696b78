"""What the database's format is: its version, its tables, and which of them belong to a run."""

import re
import sqlite3
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import WrongUsage
from ..sqlfiles import statements

MIGRATION_SET = "datasette-evals"
VERSION = 3


@dataclass(frozen=True)
class Owned:
    """How the rows of a table belong to a run."""

    owner: str  # "runs", through the column run_id, or "results", through result_id.
    # When a result is replaced, a row keeps its id if it has the same value here and the same
    # place among such rows. Every table that belongs to results needs this, and an `id`.
    matched_by: str | None = None
    is_copied: bool = True  # False if merge.py works out the rows itself.


# Merging, archiving, publishing and deleting a run all follow this one list.
OWNED_BY_RUN = {
    "results": Owned("runs"),
    "spans": Owned("results", matched_by="name"),
    "scores": Owned("results", matched_by="metric"),
    "turns": Owned("results", matched_by="role"),
    "_failures": Owned("results", matched_by="pattern"),
    "_result_reviews": Owned("results", is_copied=False),
    "_review_outcomes": Owned("results", is_copied=False),
    "run_variants": Owned("runs"),
    "run_metrics": Owned("runs"),
    "run_groups": Owned("runs"),
    "_run_bins": Owned("runs"),
    "_run_json_keys": Owned("runs"),
    "run_jobs": Owned("runs", is_copied=False),
    "_run_facts": Owned("runs", is_copied=False),
    "_run_keys": Owned("runs", is_copied=False),
}
# The tables whose rows are shared and counted, each with the column of `results` that lists them.
USED_IN = {"passages": "retrieved", "attachments": "attachments"}

# The tables that have a search index of their own. searched.py lists the other searched text.
SEARCHED = {
    "cases": ("name", "input", "expected"),
    "results": ("output", "error"),
    "scores": ("reason",),
    "turns": ("content",),
}

_SQL = statements(__file__, "sql/format.sql")
_TABLE = re.compile(r"create table (\w+) \(\n  -- (.*)\n((?:  .*\n)+)")
_COLUMN = re.compile(r'  "?(\w+)"? (?:integer|real|text|blob)\b[^-\n]*(?:-- (.*))?')
_TEXT_COLUMN = re.compile(r'^  "?(\w+)"? text\b', re.MULTILINE)


@dataclass(frozen=True)
class Table:
    description: str
    columns: dict[str, str]  # Each column's description, or "" where its name says it all.
    text_columns: tuple[str, ...]


def schema_file(name: str) -> str:
    return (Path(__file__).parent / "schema" / f"{name}.sql").read_text(encoding="utf-8")


@cache
def tables() -> dict[str, Table]:
    """Our tables, as schema/tables.sql declares and describes them."""
    return {
        name: Table(description, dict(_COLUMN.findall(body)), tuple(_TEXT_COLUMN.findall(body)))
        for name, description, body in _TABLE.findall(schema_file("tables"))
    }


def stored_version(conn: sqlite3.Connection, schema: str = "main") -> int:
    """The format version of a database; 0 if it is not one of ours."""
    if not conn.execute(_SQL["has_migrations"].format(schema=schema)).fetchone():
        return 0
    return int(conn.execute(_SQL["version"].format(schema=schema), [MIGRATION_SET]).fetchone()[0])


def is_older(version: int) -> bool:
    return 0 < version < VERSION


def refuse_newer(version: int, name: str) -> None:
    if version > VERSION:
        raise WrongUsage(
            f"{name} was written by a newer datasette-evals (format {version}; this one reads "
            f"up to {VERSION}). Upgrade datasette-evals to use it."
        )
