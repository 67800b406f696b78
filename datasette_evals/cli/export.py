"""`datasette evals export`."""

import sqlite3
from collections import defaultdict
from dataclasses import replace
from datetime import datetime, time, timedelta, timezone
from pathlib import Path

import click

from ..analysis.history import History
from ..analysis.naming import check_suite, named
from ..analysis.runs import StoredRun, runs_where
from ..errors import WrongUsage
from ..export.choice import FAILING, ResultChoice
from ..export.datasets import SHAPES, write_dataset
from ..export.rows import MAX_KEYS, flat_rows
from ..export.writers import WRITERS
from ..model import STATUSES
from ..store import database
from ..store.review_links import OUTCOMES
from ..text import counted
from .console import explained_errors, say
from .output import whole_or_not_at_all
from .parameters import DATABASE, TIME


@click.command()
@click.argument("path", metavar="DATABASE", type=DATABASE)
@click.argument("what", type=click.Choice(["results", "scores"]), default="results")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write [standard output].",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice([*WRITERS, *SHAPES], case_sensitive=False),
    metavar="FORMAT",
    help="csv, jsonl or parquet; or test cases for deepeval, promptfoo or inspect [by the "
    "file's suffix, else csv].",
)
@click.option("--suite", help="Only this suite's runs.")
@click.option(
    "--run", "names", multiple=True, help="Only this key, label, commit or branch. Can be repeated."
)
@click.option("--since", type=TIME, help="Only runs from this day or time on (UTC).")
@click.option("--until", type=TIME, help="Only runs up to this day or time, inclusive (UTC).")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    type=click.Choice([*STATUSES, FAILING]),
    metavar="STATUS",
    help="Only results with this status; failing is failed or errored. Can be repeated.",
)
@click.option("--theme", help="Only failures of this theme, by its name or key.")
@click.option("--reviewed", is_flag=True, help="Only results that have a review.")
@click.option(
    "--review",
    "outcome",
    type=click.Choice(OUTCOMES),
    help="Only results whose reviews come to this.",
)
def export(
    path: Path,
    what: str,
    output: Path | None,
    file_format: str | None,
    suite: str | None,
    names: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    statuses: tuple[str, ...],
    theme: str | None,
    reviewed: bool,
    outcome: str | None,
) -> None:
    """Write one row a result, or one a score, with parameters and metadata as columns.

    With --format deepeval, promptfoo or inspect, write the results as that tool's test cases.
    """
    suffix = output.suffix.lower().removeprefix(".").replace("ndjson", "jsonl") if output else "csv"
    with explained_errors(output or path), database.reading(path) as conn:
        if output and output.exists() and output.samefile(path):
            raise WrongUsage("--output must be another file than the database.")
        if not file_format and suffix not in WRITERS:
            raise WrongUsage(f"The name {output} does not show the format. Add --format.")
        runs = _chosen_runs(conn, suite, names, since, until)
        choice = ResultChoice(statuses, theme, reviewed, outcome)
        if file_format in SHAPES:
            if what != "results":
                raise WrongUsage(f"Test cases are results, with their scores. Leave out {what!r}.")
            ids = choice.result_ids(conn, runs)
            with whole_or_not_at_all(output) as file:
                count = write_dataset(conn, ids, file_format, file, as_lines=suffix == "jsonl")
            say(f"Wrote {counted(count, 'test case')} from {counted(len(runs), 'run')}.", err=True)
            return
        rows = flat_rows(conn, what, runs, choice)
        with whole_or_not_at_all(output) as file:
            WRITERS[file_format or suffix](rows, file)
    if rows.keys_left_out:
        say(f"Left out {counted(rows.keys_left_out, 'rare key')} past {MAX_KEYS}.", err=True)
    if output:
        say(f"Wrote the {what} of {counted(len(runs), 'run')} to {output}.", err=True)


def _chosen_runs(
    conn: sqlite3.Connection,
    suite: str | None,
    names: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
) -> list[StoredRun]:
    check_suite(conn, suite)
    history = History(conn)
    # The variants that are asked for of each run, in order. None stands for all of them.
    variants: dict[int, dict[str | None, None]] = defaultdict(dict)
    for name in names:
        for run in named(history, name, suite).runs:
            variants[run.id][run.only_variant] = None
    if until and not until.tzinfo and until.time() == time.min:  # A day includes all its hours.
        until += timedelta(days=1, seconds=-1)
    first, last = _stored(since) or "", _stored(until) or "~"
    return [
        replace(run, only_variant=variant)
        for run in reversed(list(runs_where(conn, "true")))
        if first <= run.started_at <= last and suite in (None, run.suite)
        for variant in ([None] if not names or None in variants[run.id] else variants[run.id])
    ]


def _stored(moment: datetime | None) -> str | None:
    if moment and moment.tzinfo:
        moment = moment.astimezone(timezone.utc).replace(tzinfo=None)
    return f"{moment.isoformat(timespec='seconds')}Z" if moment else None
