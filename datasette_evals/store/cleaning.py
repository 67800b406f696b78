"""Redacts what is already stored: by an older release, or by someone's own SQL."""

import json
import sqlite3
from collections.abc import Iterator, Mapping

from ..redaction import Redactor
from ..sqlfiles import identifier, statements
from . import format, keys, searched
from .cells import json_text, name_from
from .redacted_columns import columns_of

_SQL = statements(__file__, "sql/cleaning.sql")
_ROWS_AT_ONCE = 1024


def is_clean(conn: sqlite3.Connection) -> bool:
    return not any(_changes(conn, Redactor()))


def clean(conn: sqlite3.Connection, redactor: Redactor) -> bool:
    """Whether anything changed. If so, the search index and free pages keep the old text."""
    changes: dict[tuple[str, str], dict[str, str]] = {}
    for table, column, some in _changes(conn, redactor):
        changes.setdefault((table, column), {}).update(some)
    if inputs := changes.get(("cases", "input")):
        # A name that was cut from the input may hold half a credential, which no rule can know.
        names = {name_from(old): name_from(new) for old, new in inputs.items()}
        changes["cases", "name"] = changes.get(("cases", "name"), {}) | names
    if passages := changes.pop(("passages", "content"), None):
        _replace_passages(conn, passages)
    for (table, column), texts in changes.items():
        conn.create_function("evals_replacement", 1, texts.get)
        conn.execute(_SQL["replace"].format(table=table, column=identifier(column)))
    if any(table == "cases" for table, _ in changes):
        # A digest of the old text would confirm a guess at a password.
        conn.create_function("evals_digest", -1, lambda *row: keys.case_version(row))
        conn.execute(_SQL["renew_versions"].format(columns=", ".join(keys.VERSIONED)))
    return bool(changes or passages)


def drop_deleted_words(conn: sqlite3.Connection) -> None:
    """A deleted text's words stay in the search index until its segments are merged."""
    for index in searched.INDEXES:
        conn.execute(f"insert into main.{index} ({index}) values ('optimize')")


def _changes(
    conn: sqlite3.Connection, redactor: Redactor
) -> Iterator[tuple[str, str, dict[str, str]]]:
    cursor = conn.cursor()
    cursor.row_factory = None
    for table in format.tables():
        if columns := columns_of(table):
            names = ", ".join(map(identifier, columns))
            cursor.execute(f"select {names} from main.{table}")
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                for (name, how), cells in zip(
                    columns.items(), zip(*rows, strict=True), strict=True
                ):
                    if found := redactor.changes(cells, how):
                        yield table, name, found


def _replace_passages(conn: sqlite3.Connection, contents: Mapping[str, str]) -> None:
    """A passage's key is a digest of its text, so each gets the key that an import would give."""
    new_keys = {}
    conn.create_function("evals_replacement", 1, contents.get)
    for key, uses, content in conn.execute(_SQL["changed_passages"]).fetchall():
        new_keys[key] = keys.short_key(content)
        conn.execute("delete from main.passages where key = ?", [key])
        conn.execute(_SQL["add_passage"], [new_keys[key], uses, content])

    def rekeyed(retrieved: str | None) -> str | None:
        old = json.loads(retrieved or "[]")
        is_changed = not new_keys.keys().isdisjoint(old)
        return json_text([new_keys.get(key, key) for key in old]) if is_changed else None

    conn.create_function("evals_replacement", 1, rekeyed)
    conn.execute(_SQL["replace"].format(table="results", column="retrieved"))
