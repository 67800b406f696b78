"""Removes runs for good: from the tables, the search index and the file's free pages."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

from ..errors import WrongUsage
from ..sqlfiles import identifier, statements
from . import database, definitions, format, keys, moving_reviews, views
from .merge import copy_runs

_SQL = statements(__file__, "sql/pruning.sql")
_ROWS_THAT_GO = {"runs": _SQL["own_runs"], "cases": _SQL["own_cases"]} | {
    table: _SQL[f"owned_by_{how.owner}"] for table, how in format.OWNED_BY_RUN.items()
}


def prune(
    path: Path,
    run_ids: Collection[int],
    archive: Path | None,
    leave_no_trace: bool,
    drop_reviews: bool = False,
) -> None:
    """Stopped at any point, every run is whole in the database, the archive or both.

    Unless `leave_no_trace`, what options said about a run is kept for when it is restored.
    """
    arguments = {"ids": json.dumps(list(run_ids)), "leave_no_trace": leave_no_trace}
    with database.writing(path) as conn:
        conn.create_function("evals_is_anonymous", 2, keys.is_anonymous)
        with database.transaction(conn):
            # Under the write lock, so that no import replaces a run between the copy and its end.
            if archive and run_ids:
                _refuse_to_lose_added_columns(conn, arguments)
                copy_runs(path, archive, run_ids)
                moving_reviews.archive(conn, archive, run_ids)
            if drop_reviews:
                moving_reviews.forget(conn, run_ids)
            for statement in ("remember_keys", "release_files", "delete_runs"):
                conn.execute(_SQL[statement], arguments)
            views.refresh(conn)
        database.erase_deleted_text(conn)
        conn.execute("pragma wal_checkpoint(truncate)").fetchall()


def _refuse_to_lose_added_columns(
    conn: sqlite3.Connection, arguments: Mapping[str, object]
) -> None:
    """An archive has only our own columns."""
    filled = [
        f"{table}.{column}"
        for table, rows in _ROWS_THAT_GO.items()
        for column in sorted(
            definitions.column_names(conn, table).difference(format.tables()[table].columns)
        )
        if conn.execute(
            _SQL["has_values"].format(table=table, column=identifier(column), rows=rows), arguments
        ).fetchall()
    ]
    if filled:
        raise WrongUsage(
            f"The archive would lack your own values in {', '.join(filled)}. Nothing was removed. "
            "Copy them to a table of your own and set them to NULL, or prune without --archive."
        )
