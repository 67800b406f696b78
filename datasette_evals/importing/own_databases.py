"""Imports another datasette-evals database, which is merged as it is."""

import sqlite3
from dataclasses import replace

from .. import readers
from ..errors import Unreadable, WrongUsage
from ..redaction import Redactor
from ..sqlfiles import statements
from ..store import database, format, moving_reviews
from ..text import counted
from .batch import Batch, ReadFile
from .options import ImportOptions
from .report import Report

_SQL = statements(__file__, "importing.sql")


def merge_database(
    conn: sqlite3.Connection, read: ReadFile, options: ImportOptions, report: Report
) -> None:
    with readers.explained():
        source = readers.Source(read.file.path)
        with source.database() as theirs:
            _check(theirs)
            suites = theirs.execute("select id, suite from runs").fetchall()
            their_reviews = moving_reviews.held_by(theirs)
    # First, since the file is skipped from the moment that its runs are stored.
    wanted = [review for review in their_reviews if not options.excludes(review.suite or "")]
    if count := moving_reviews.merge(conn, wanted):
        report.notes.append((read.file.path, f"Added {counted(count, 'review')}."))
    read.run_ids = [run_id for run_id, suite in suites if not report.excludes(suite, options)]
    read.whole = len(read.run_ids) == len(suites)
    if not options.commit:  # Its jobs ran under their own policies, not under today's.
        options = replace(options, policy=None)
    with (
        source.database_uri() as as_it_is,
        database.fit_to_merge(as_it_is, Redactor(report.redacted)) as uri,
    ):
        report.count(Batch(uri, [read]).store(conn, options))


def _check(theirs: sqlite3.Connection) -> None:
    try:
        format.refuse_newer(format.stored_version(theirs), "It")
    except WrongUsage as error:
        raise Unreadable(str(error)) from None
    if (damage := theirs.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(damage)
