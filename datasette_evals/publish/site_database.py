"""Makes the database that a site serves, by changing the previous site's as little as possible.

The public runs are copied afresh for every publish, without a search index. The previous database
is then made equal to that copy, row by row, so it holds nothing that a first publish would not.
"""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..sqlfiles import identifier, statements
from ..store import database, definitions, format, searched
from . import database_parts, search_index
from .files import SiteFiles

# The tables that hold text and files, each with the column that leads from a row to its runs.
# Every table that is searched must be among them.
LARGE_TABLES = {
    "results": "run_id",
    **dict.fromkeys(("scores", "spans", "turns"), "result_id"),
    "cases": "id",
    **dict.fromkeys(format.USED_IN, "key"),
}

_SQL = statements(__file__, "site_database.sql")
_MOST_FREE = 0.25  # The share of free pages past which the file is written anew.


def create_without_search(path: Path) -> None:
    """An empty database whose search indexes stay empty. Runs are copied into it far sooner."""
    with database.writing(path) as conn, database.transaction(conn):
        for (name,) in conn.execute(_SQL["search_triggers"]).fetchall():
            conn.execute(f"drop trigger {identifier(name)}")


@contextmanager
def scratch_connection(path: Path) -> Iterator[sqlite3.Connection]:
    """For writing a file that a failed publish throws away. What it deletes leaves no trace."""
    with closing(database.open_as_it_is(path)) as conn:
        conn.executescript(_SQL["settings"])
        yield conn


class SiteDatabase:
    """Its steps are taken in the order in which they stand here."""

    def __init__(self, path: Path, files: SiteFiles, record: dict[str, Any]) -> None:
        """`record` is what `write_parts` gave in the previous publish, or empty."""
        self.path, self._files, self._before = path, files, record
        self._changed: dict[str, list[Any]] = {}
        self._segments: search_index.Segments = {}
        self._number = record.get("number", 0) + 1  # Counts the publishes.
        # By a run's id: the number of the last publish that changed its rows in LARGE_TABLES.
        self.run_versions: dict[str, int] = {}

    def restore(self) -> None:
        layout = self._before.get("layout")
        if not layout or not database_parts.assemble(layout, self._files.previous, self.path):
            self._before = {}

    def lend_case_ids(self, public: Path) -> None:
        """Gives the cases in the fresh copy the ids that they had in the previous site."""
        if self._before:
            with scratch_connection(public) as conn:
                conn.execute("attach ? as previous", [database.read_only_uri(self.path)])
                conn.executescript(_SQL["take_case_ids"])

    def make_equal_to(self, public: Path) -> None:
        """Afterwards only the search indexes are out of date."""
        if not self._before:
            shutil.copyfile(public, self.path)
        with scratch_connection(self.path) as conn:
            conn.execute("attach ? as public", [database.read_only_uri(public)])
            with database.transaction(conn, "deferred"):
                # Triggers would delete further rows, and scatter changes over the search index.
                for kind, name, _ in conn.execute(_SQL["code"].format(schema="main")).fetchall():
                    conn.execute(f"drop {kind} main.{identifier(name)}")
                changed_runs = self._make_tables_equal(conn) if self._before else set()
                _restore_views_and_triggers(conn)
            earlier = self._before.get("run_versions", {})
            for (run_id,) in conn.execute("select id from main.runs"):
                version = None if run_id in changed_runs else earlier.get(str(run_id))
                self.run_versions[str(run_id)] = version or self._number

    def update_search(self) -> None:
        with scratch_connection(self.path) as conn:
            before = self._before.get("segments", {})
            self._segments = search_index.update(conn, self.path, before, self._changed)
            if conn.execute(_SQL["free_share"]).fetchone()[0] > _MOST_FREE:
                conn.execute("vacuum main")

    def write_parts(self) -> dict[str, Any]:
        """Gives the record for the next publish. Its `layout` is for the browser too."""
        return {
            "layout": database_parts.cut(self.path, self._files, self._before.get("layout")),
            "segments": self._segments,
            "number": self._number,
            "run_versions": self.run_versions,
        }

    def _make_tables_equal(self, conn: sqlite3.Connection) -> set[int]:
        """Gives the ids of the runs that had or have a changed row in LARGE_TABLES."""
        run_ids: set[int] = set()
        for (table,) in conn.execute(_SQL["tables"]).fetchall():
            if not table.startswith(searched.INDEXES) and (rows := _make_table_equal(conn, table)):
                self._changed[table] = sorted(row_id for row_id, _ in rows)
                runs_of = _SQL[f"runs_by_{LARGE_TABLES[table]}"].format(format.USED_IN.get(table))
                references = json.dumps(list({reference for _, reference in rows}))
                run_ids.update(run_id for (run_id,) in conn.execute(runs_of, [references]))
        return run_ids


def _make_table_equal(conn: sqlite3.Connection, table: str) -> list[tuple[int, Any]]:
    """For LARGE_TABLES, gives each row that went or came: its id, and what leads to its runs."""
    described = conn.execute(_SQL["columns"], [table]).fetchall()
    keys = [name for name, is_key in described if is_key] or ["rowid"]
    columns = list(dict.fromkeys([*keys, *(name for name, _ in described)]))
    # A fresh copy counts the uses of these anew, and numbers passages anew for the search index.
    loose = ("uses", "id") if table in format.USED_IN else ()
    values = [_SQL["next_id"] if n == "id" and loose else identifier(n) for n in columns]
    row_id = "id" if "id" in columns else "rowid"
    parts = {
        "table": identifier(table),
        "columns": ", ".join(map(identifier, columns)),
        "values": ", ".join(values),
        "keys": ", ".join(map(identifier, keys)),
        "same_key": _same(keys),
        "same_row": _same([name for name in columns if name not in loose]),
        "returning": f"returning {row_id}, {LARGE_TABLES[table]}" if table in LARGE_TABLES else "",
    }
    rows = [
        *conn.execute(_SQL["delete_others"].format(**parts)),
        *conn.execute(_SQL["add_missing"].format(**parts)),
    ]
    if loose:
        conn.execute(_SQL["count_uses"].format(**parts))
    return rows


def _same(columns: list[str]) -> str:
    return " and ".join(f"old.{name} is new.{name}" for name in map(identifier, columns))


def _restore_views_and_triggers(conn: sqlite3.Connection) -> None:
    copied = {name: sql for _, name, sql in conn.execute(_SQL["code"].format(schema="public"))}
    of_search = {
        name: definition.statements[0]
        for name, definition in definitions.current().items()
        if definition.kind == "trigger" and name not in copied
    }
    for sql in (copied | of_search).values():
        conn.execute(sql)
