"""Copies the runs that become public into a new database, which holds nothing else.

It has no search index: `site_database` adds that.
"""

import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..analysis.history import History
from ..analysis.runs import StoredRun, runs_where
from ..errors import WrongUsage
from ..sqlfiles import statements
from ..store import database, merge, moving_reviews
from ..text import counted
from . import site_database
from .choosing import Choice, Chosen, choose, unjudged_runs
from .left_out import LeftOut

# A browser tab keeps every part that its queries have read. Chromium coped with twice this much.
MOST_BYTES = 1_000_000_000

_SQL = statements(__file__, "publish.sql")


@dataclass(frozen=True)
class PublicRuns:
    runs: list[StoredRun]  # Newest first.
    runs_for_history: int  # How many are there only because other runs' verdicts need them.
    runs_left_out: int
    left_out: LeftOut
    known_keys: set[str]  # Of every run, also if it was left out or pruned.
    own_tables: list[str]  # The user's tables and views, which are not copied.
    reviews: int = 0


def copy_public_runs(source: Path, target: Path, choice: Choice) -> PublicRuns:
    while True:
        with database.reading(source) as whole:
            history, every = History(whole), list(runs_where(whole, "true"))
            chosen = choose(history, choice)
            kept = [run for run in every if run.id in chosen.run_ids]
            # A database that is far too large is refused before it is copied, which takes long.
            if len(kept) == len(every):
                refuse_too_large(whole.execute(_SQL["used_bytes"]).fetchone()[0], kept, slack=1.5)
            site_database.create_without_search(target)
            _copy_runs(source, target, chosen.run_ids)
            if _are_unchanged(source, kept):
                return _finished(history, target, chosen, choice, kept, len(every))
        target.unlink()


def _copy_runs(source: Path, target: Path, run_ids: set[int]) -> None:
    with (
        site_database.scratch_connection(target) as copy,
        database.attached(copy, database.read_only_uri(source)),
        database.transaction(copy),
    ):
        # Rows keep their ids, so that a link to one never leads to another's data.
        merge.merge(
            copy, run_ids, merge.MergeOptions(id_offset=0, replace=True, with_vectors=False)
        )


def _finished(
    whole: History, target: Path, chosen: Chosen, choice: Choice, kept: list[StoredRun], runs: int
) -> PublicRuns:
    with site_database.scratch_connection(target) as copy:
        with database.transaction(copy):
            ids = [run.id for run in kept]
            reviews = moving_reviews.publish(whole.conn, copy, ids, choice.with_notes)
        database.redact_in_place(copy)
    with database.reading(target) as copy:
        left_out = _left_out(whole, History(copy), chosen, choice)
        own_tables = sorted(_names(whole.conn, "tables") - _names(copy, "tables"))
    if left_out.unjudged:
        with site_database.scratch_connection(target) as copy:
            copy.execute(_SQL["set_unjudged"], [json.dumps(left_out.unjudged)])
    shown = {run.id for job, suite in chosen.shown for run in job.by_suite[suite]}
    return PublicRuns(
        runs=kept,
        runs_for_history=len(kept) - len(shown),
        runs_left_out=runs - len(kept),
        left_out=left_out,
        known_keys=_names(whole.conn, "run_keys") | _names(whole.conn, "pruned_keys"),
        own_tables=own_tables,
        reviews=reviews,
    )


def _are_unchanged(source: Path, runs: list[StoredRun]) -> bool:
    """The copy is made from a later moment than the choice, and an import may come between."""
    with database.reading(source) as conn:
        return set(runs) <= set(runs_where(conn, "true"))


def _left_out(whole: History, copy: History, chosen: Chosen, choice: Choice) -> LeftOut:
    gone = {run.suite for job in whole.jobs for run in job.runs if run.id not in chosen.run_ids}
    is_cut = choice.source_is_cut or bool(_names(whole.conn, "pruned_keys"))
    unjudged = unjudged_runs(whole, copy, chosen, choice) if gone or choice.source_is_cut else []
    return LeftOut(
        any_runs=is_cut or bool(gone),
        older_runs=is_cut or any(map(choice.allows, gone)),
        unjudged=sorted(run.name for run in unjudged),
    )


def _names(conn: sqlite3.Connection, statement: str) -> set[str]:
    return {name for (name,) in conn.execute(_SQL[statement])}


def refuse_too_large(size: int, runs: list[StoredRun], slack: float = 1) -> None:
    if runs and size > MOST_BYTES * slack:
        longest = max(Counter(run.suite for run in runs).values())
        fitting = max(1, int(longest * 0.9 * MOST_BYTES / size))
        raise WrongUsage(
            f"The {counted(len(runs), 'run')} to publish take {size / 1e6:,.0f} MB, and a site can "
            f"hold {MOST_BYTES / 1e6:,.0f} MB, as a browser may have to load them all. Publish "
            f"fewer, with --last {fitting} or with --suite."
        )
