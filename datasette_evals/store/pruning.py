"""Removes runs for good: from the tables, the search index and the file's free pages."""

import json
from collections.abc import Collection
from pathlib import Path

from ..sqlfiles import statements
from . import database, keys, moving_reviews, views
from .merge import copy_runs

_SQL = statements(__file__, "sql/pruning.sql")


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
                copy_runs(path, archive, run_ids)
                moving_reviews.archive(conn, archive, run_ids)
            if drop_reviews:
                moving_reviews.forget(conn, run_ids)
            for statement in ("remember_keys", "release_files", "delete_runs"):
                conn.execute(_SQL[statement], arguments)
            views.refresh(conn)
        database.erase_deleted_text(conn)
        conn.execute("pragma wal_checkpoint(truncate)").fetchall()
