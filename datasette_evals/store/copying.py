"""Copies the rows that belong to runs from the attached database `incoming`.

A row that replaces an older copy of itself keeps its id, so users' own columns and references
survive. Every other row moves past the highest id in use.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..sqlfiles import identifier, statements
from . import format, searched

_SQL = statements(__file__, "sql/copying.sql")
_COPIED = {table: how for table, how in format.OWNED_BY_RUN.items() if how.is_copied}
# What a result's children are matched by when the result is replaced, besides their order.
_CHILDREN = {table: how.matched_by for table, how in _COPIED.items() if how.owner == "results"}
_SUMMARIES = [table for table, how in _COPIED.items() if how.owner == "runs" and table != "results"]
_REFERS_TO = {
    "result_id": "results",
    "span_id": "spans",
    "parent_id": "spans",
    "score_id": "scores",
}


def copy_rows(
    conn: sqlite3.Connection, rows_from: Mapping[int, int], id_offset: int | None = None
) -> None:
    """`rows_from` gives, for each stored run, the incoming run whose rows it gets."""
    for table in ("runs", "cases", "results", *_CHILDREN):
        conn.execute(_SQL["create_map"].format(table=table))
        conn.execute(f"delete from {table}_map")
    conn.execute(_SQL["map_runs"], [json.dumps(rows_from)])
    free_ids = {
        table: _single(conn, "free_id", table) for table in ("cases", "results", *_CHILDREN)
    }
    offsets = {table: free - _single(conn, "lowest_id", table) for table, free in free_ids.items()}
    if id_offset is not None:
        offsets = {table: max(offset, id_offset) for table, offset in offsets.items()}
    arguments = offsets | {"every_run": len(rows_from) == _single(conn, "row_count", "runs")}
    # New uses are counted before old ones are released, so a passage that both have is kept.
    _add_uses(conn)
    old_cases = [case_id for (case_id,) in conn.execute(_SQL["stored_cases"])]
    if old_cases:
        _match_stored_rows(conn)
    # The free id is looked up again, because a new case can take that of a dropped one.
    with _indexed_at_once(conn, "cases", _single(conn, "free_id", "cases")):
        # Most cases are stored already, so without an offset the new ones take the next free ids.
        of_cases = [None if id_offset is None else offsets["cases"]]
        conn.execute(_SQL["copy_cases"].format(columns=_names("cases", "id")), of_cases)
    conn.execute(_SQL["map_cases"])
    for table in ("results", *_CHILDREN):
        with _indexed_at_once(conn, table, free_ids[table]):
            conn.execute(_copy_statement(table, is_replacing=bool(old_cases)), arguments)
    for table in _SUMMARIES:
        conn.execute(_SQL["clear_summary"].format(table=table))
        columns = _names(table, "id")
        values = _values(table, bool(old_cases), "id")
        copy = _SQL["copy_summary"].format(table=table, columns=columns, values=values)
        conn.execute(copy, arguments)
    conn.execute(_SQL["drop_unused_cases"], [json.dumps(old_cases)])


@contextmanager
def _indexed_at_once(conn: sqlite3.Connection, table: str, first_id: int) -> Iterator[None]:
    """Indexes the rows that the block adds in one statement: a third faster than the trigger."""
    # A scratch copy that nobody searches has no such triggers, and its index stays empty.
    triggers = {
        source: trigger
        for source in searched.SOURCES
        if source.table == table
        for (trigger,) in conn.execute(_SQL["insert_trigger"].format(table=source.name))
    }
    for source in triggers:
        conn.execute(f"drop trigger main.{source.name}_fts_insert")
    yield
    for source, trigger in triggers.items():
        conn.execute(source.indexing(), [first_id])
        conn.execute(trigger)


def _match_stored_rows(conn: sqlite3.Connection) -> None:
    conn.execute(_SQL["match_results"])
    conn.execute(_SQL["drop_unmatched_results"])
    _count_uses(conn, "release_uses")
    _count_uses(conn, "drop_unused")
    for table, kind in _CHILDREN.items():
        conn.execute(_SQL["match_children"].format(table=table, kind=kind))
        conn.execute(_SQL["drop_unmatched_children"].format(table=table))


def _single(conn: sqlite3.Connection, statement: str, table: str) -> Any:
    ((value,),) = conn.execute(_SQL[statement].format(table=table))
    return value


def _count_uses(conn: sqlite3.Connection, statement: str) -> None:
    for table, column in format.USED_IN.items():
        conn.execute(_SQL[statement].format(table=table, column=column))


def _add_uses(conn: sqlite3.Connection) -> None:
    first_id = _single(conn, "free_id", "passages")
    with _indexed_at_once(conn, "passages", first_id):
        for table, column in format.USED_IN.items():
            columns = format.tables()[table].columns
            content = [name for name in columns if name not in ("key", "uses")]
            next_id = ":first_id - 1 + row_number() over ()"
            values = [next_id if name == "id" else name for name in content]
            names = {"content": ", ".join(content), "values": ", ".join(values)}
            statement = _SQL["add_uses"].format(table=table, column=column, **names)
            conn.execute(statement, {"first_id": first_id})


def _names(table: str, *skipped: str) -> str:
    columns = format.tables()[table].columns
    return ", ".join(identifier(name) for name in columns if name not in skipped)


def _values(table: str, is_replacing: bool, *skipped: str) -> str:
    """The columns of an incoming row, with each id turned into the one that it gets here."""
    moved_id = _SQL["kept_or_moved_id"] if is_replacing else "{column} + :{table}"
    values = []
    for name in format.tables()[table].columns:
        if name in skipped:
            continue
        if name in ("run_id", "case_id"):
            values.append(_SQL["mapped_id"].format(column=name, table=name.replace("_id", "s")))
        elif name == "id" or name in _REFERS_TO:
            values.append(moved_id.format(column=name, table=_REFERS_TO.get(name, table)))
        else:
            values.append(identifier(name))
    return ", ".join(values)


def _copy_statement(table: str, is_replacing: bool) -> str:
    names = map(identifier, format.tables()[table].columns)
    return _SQL["copy"].format(
        table=table,
        columns=_names(table),
        values=_values(table, is_replacing),
        wanted=_SQL["wanted_results" if table == "results" else "wanted_children"],
        updates=", ".join(f"{name} = excluded.{name}" for name in names if name != '"id"'),
    )
