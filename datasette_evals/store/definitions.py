"""The statements that make an empty database, in today's format or in a released one."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..sqlfiles import statements
from . import format, searched

_SQL = statements(__file__, "sql/migrations.sql")
_BETWEEN_STATEMENTS = re.compile(r"(?<=;)\n+(?=create|insert|--)", re.IGNORECASE)
_CREATES = re.compile(
    r"^create (?:unique |virtual )?(table|index|trigger|view) (\w+)(.*?);?\s*\Z",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_COMMENT = re.compile(r"--.*")


@dataclass
class Definition:
    """One table, index, trigger or view."""

    kind: str
    text: str  # Without comments and spacing, so that two can be compared.
    statements: list[str]  # The one that creates it, and any that fill in its settings.

    @property
    def is_search_index(self) -> bool:
        return self.kind == "table" and self.text.startswith("using fts5")

    @property
    def holds_data(self) -> bool:
        """Whether it would be lost if it were dropped. All else can be made again."""
        return self.kind == "table" and not self.is_search_index


@cache
def current() -> dict[str, Definition]:
    """Everything but the flat views, whose columns depend on the runs. In the order of creation."""
    scripts = [
        format.schema_file("tables"),
        format.schema_file("indexes"),
        format.schema_file("triggers").format(
            owned_by_runs=_deletions("runs", "run_id"),
            owned_by_results=_deletions("results", "result_id"),
        ),
        format.schema_file("reasons"),
        searched.schema(),
    ]
    return _parsed("\n".join(scripts))


@cache
def released(version: int) -> dict[str, Definition]:
    path = Path(__file__).parent / "released" / f"{version}.sql"
    return _parsed(path.read_text(encoding="utf-8"))


@cache
def new_columns(version: int) -> list[tuple[str, str, str]]:
    """The table, name and declaration of each column that a released format's tables lack."""
    found = []
    with closing(sqlite3.connect(":memory:")) as conn:
        for table, old in released(version).items():
            if old.holds_data and table in current():
                conn.execute(old.statements[0])
                had = column_names(conn, table)
                found += [
                    (table, column, _declaration(table, column))
                    for column in format.tables()[table].columns
                    if column not in had
                ]
    return found


def column_names(conn: sqlite3.Connection, table: str) -> set[str]:
    """In lower case, as SQLite ignores case in names."""
    rows = conn.execute("select lower(name) from pragma_table_xinfo(?)", [table])
    return {name for (name,) in rows}


def _declaration(table: str, column: str) -> str:
    lines = _COMMENT.sub("", current()[table].statements[0]).splitlines()
    (line,) = (line for line in lines if re.match(rf'  "?{column}"? ', line))
    return line.strip().removesuffix(",")


def _deletions(owner: str, column: str) -> str:
    return "\n".join(
        f"  delete from {table} where {column} = old.id;"
        for table, how in format.OWNED_BY_RUN.items()
        if how.owner == owner
    )


def _parsed(script: str) -> dict[str, Definition]:
    # `executescript` would commit the upgrade's transaction, so statements are run one by one.
    found: dict[str, Definition] = {}
    for statement in _BETWEEN_STATEMENTS.split(script):
        if creates := _CREATES.search(_COMMENT.sub("", statement)):
            kind, name, text = creates.groups()
            found[name] = Definition(kind.lower(), " ".join(text.split()), [])
        found[name].statements.append(statement)
    return found
