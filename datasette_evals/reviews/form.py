"""Saves the review page's form."""

import sqlite3
from collections.abc import Mapping
from itertools import count, takewhile
from urllib.parse import parse_qsl, urlencode

from ..errors import WrongUsage
from ..store import database, format, review_links, reviews
from ..store.answers import has_same_output
from ..text import one_line
from . import entries
from .entries import EnteredReview

LONGEST_NOTE = 4000


def save(conn: sqlite3.Connection, fields: Mapping[str, str], reviewer: str) -> None:
    """The review is on the disk when this returns."""
    if format.stored_version(conn) != format.VERSION:
        raise WrongUsage("The database has another format. Start: datasette evals review DATABASE")
    entered = _entries(fields, reviewer)
    reviews.commit_to_disk(conn)
    with database.transaction(conn):
        added, new = entries.new_reviews(conn, entered, is_live=True)
        if added.left_out:
            raise WrongUsage(added.left_out[0])
        if not all(has_same_output(r.answer_key, fields.get("answer_key", "")) for r in new):
            raise WrongUsage("An import has replaced this answer. Load the page again.")
        review_links.add(conn, new)
    database.checkpoint_at_once(conn)


def onward_query(fields: Mapping[str, str]) -> str:
    return urlencode(parse_qsl(fields.get("onward", "")))


def _entries(fields: Mapping[str, str], reviewer: str) -> list[EnteredReview]:
    """The form has a numbered row for each metric. Row 0 is the whole result, with the note."""
    repeat = fields.get("repeat", "")
    if not (fields.get("run") and fields.get("case_key") and repeat.isdecimal()):
        raise WrongUsage("The form names no result. Load the page again.")
    if any(len(fields.get(name, "")) > LONGEST_NOTE for name in ("note", "tags")):
        raise WrongUsage(f"A note can have {LONGEST_NOTE:,} characters. Shorten it.")
    is_random = bool(fields.get("random"))
    found = []
    for row in (0, *takewhile(lambda row: f"metric-{row}" in fields, count(1))):
        verdict = fields.get(f"verdict-{row}") or None
        if verdict not in (None, "passed", "failed"):
            raise WrongUsage("A verdict is passed or failed.")
        if is_random and not verdict:
            raise WrongUsage("Answer every row: a sample with gaps is no longer random.")
        note = fields.get(f"note-{row}" if row else "note", "").replace("\0", "").strip() or None
        tags = entries.tags_of([one_line(fields.get(f"tags-{row}" if row else "tags"))])
        # A row that was answered before and is now blank withdraws that answer.
        if verdict or note or tags or fields.get(f"answered-{row}"):
            found.append(
                EnteredReview(
                    where="Not saved",
                    run=fields["run"],
                    reviewer=reviewer,
                    case_key=fields["case_key"],
                    variant=fields.get("variant") or "",
                    repeat=int(repeat[:9]),
                    metric=fields[f"metric-{row}"] if row else None,
                    verdict=verdict,
                    note=note and note.replace("\r\n", "\n").replace("\r", "\n"),
                    tags=tags,
                    random=is_random or None,
                )
            )
    return found
