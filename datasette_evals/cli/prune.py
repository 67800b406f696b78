"""`datasette evals prune`."""

import sqlite3
from datetime import timedelta
from pathlib import Path

import click

from ..analysis import retention
from ..analysis.naming import check_suite, required_run
from ..analysis.runs import StoredRun
from ..errors import WrongUsage
from ..store import database, pruning, reviews
from ..text import counted
from .console import explained_errors, say
from .parameters import AGE, DATABASE

_MOST_LISTED = 30


@click.command()
@click.argument("path", metavar="DATABASE", type=DATABASE)
@click.option("--older-than", type=AGE, help="Remove runs older than this, such as 90d.")
@click.option(
    "--keep", type=click.IntRange(1), metavar="N", help="Keep each suite's newest N runs."
)
@click.option("--suite", help="Remove only runs of this suite.")
@click.option(
    "--run", "keys", multiple=True, metavar="KEY", help="Remove this run, even if it is a baseline."
)
@click.option(
    "--archive",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Move the runs to this database, which is created if need be.",
)
@click.option(
    "--drop-reviews", is_flag=True, help="Remove the reviews that were made on these runs too."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def prune(
    path: Path,
    older_than: timedelta | None,
    keep: int | None,
    suite: str | None,
    keys: tuple[str, ...],
    archive: Path | None,
    drop_reviews: bool,
    yes: bool,
) -> None:
    """Remove runs, and give their space back.

    With both --older-than and --keep, a run goes only if both say so. The history that the
    gate needs stays. Importing the same files again leaves pruned runs out, unless --replace is
    given.
    """
    with explained_errors(path):
        if bool(keys) == (older_than is not None or keep is not None):
            raise WrongUsage("Say which runs go: --older-than or --keep, or else --run.")
        if archive and archive.exists() and archive.samefile(path):
            raise WrongUsage("--archive must be another file than the database.")
        if archive and not archive.parent.is_dir():
            raise WrongUsage(f"The folder of --archive {archive} does not exist.")
        with database.reading(path) as conn:
            going = _show_plan(conn, suite, older_than, keep, keys)
            _say_what_becomes_of_reviews(conn, going, drop_reviews)
        runs = counted(len(going), "run")
        if not going:
            say("No run to remove.")
        elif not yes:
            click.confirm(
                f"Move {runs} to {archive}?" if archive else f"Remove {runs}?", abort=True
            )
        # With nothing to remove, this still finishes a prune that was interrupted.
        if going or yes:
            size = path.stat().st_size
            pruning.prune(path, [run.id for run in going], archive, bool(keys), drop_reviews)
            sizes = f"from {size / 1e6:,.1f} MB to {path.stat().st_size / 1e6:,.1f} MB"
            say(f"{'Moved' if archive else 'Removed'} {runs}. The database went {sizes}.")


def _show_plan(
    conn: sqlite3.Connection,
    suite: str | None,
    age: timedelta | None,
    keep: int | None,
    keys: tuple[str, ...],
) -> list[StoredRun]:
    check_suite(conn, suite)
    if keys:
        plan = retention.Plan(list(dict.fromkeys(required_run(conn, key) for key in keys)), [])
    else:
        plan = retention.plan(conn, suite, age, keep)
    for title, runs in (
        ("Kept as a current baseline, or other history that the gate needs", plan.spared),
        ("To go", plan.going),
    ):
        if runs:
            results = counted(sum(run.total for run in runs), "result")
            say(f"{title}: {counted(len(runs), 'run')}, {results}")
            for run in runs[:_MOST_LISTED]:
                say(f"  {run.describe()}")
            if older := runs[_MOST_LISTED:]:
                say(f"  ... and {len(older):,} more, back to {older[-1].started_at}")
    return plan.going


def _say_what_becomes_of_reviews(
    conn: sqlite3.Connection, going: list[StoredRun], drop: bool
) -> None:
    if made := reviews.of_runs(conn, [run.id for run in going]):
        count = counted(len(made), "review")
        kept = f"Kept: {count}, with the input and output of each. --drop-reviews removes them."
        say(f"To go with them: {count}" if drop else kept)
