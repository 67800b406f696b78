"""Takes reviews along when runs move: into another database, an archive or a published site.

Copying runs never copies reviews by itself, so that no name or note travels unasked.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from . import database, format, review_links, reviews
from .reviews import Review

_FIRST_FORMAT = 2  # The first that has reviews.


def held_by(other: sqlite3.Connection) -> list[Review]:
    held = reviews.originals(other) if format.stored_version(other) >= _FIRST_FORMAT else []
    return [review.redacted() for review in held]


def merge(conn: sqlite3.Connection, others: Collection[Review]) -> int:
    """Takes in another database's reviews, and returns how many were new."""
    if not others:
        return 0
    reviews.commit_to_disk(conn)
    with database.transaction(conn):
        return review_links.add(conn, others)


def archive(conn: sqlite3.Connection, target: Path, run_ids: Collection[int]) -> None:
    """Gives an archive all the reviews that were made on these runs, or that they show."""
    wanted = {*reviews.of_runs(conn, run_ids).values(), *_shown_by(conn, run_ids)}
    if wanted := wanted.intersection(reviews.originals(conn)):
        with database.writing(target) as archived:
            merge(archived, wanted)


def forget(conn: sqlite3.Connection, run_ids: Collection[int]) -> None:
    """Deletes the reviews that were made on these runs, inside the caller's transaction."""
    going = reviews.of_runs(conn, run_ids)
    reviews.delete(conn, going)
    review_links.link_cases(conn, {review.case_key for review in going.values()})


def publish(
    whole: sqlite3.Connection, copy: sqlite3.Connection, run_ids: Collection[int], with_notes: bool
) -> int:
    """Gives a site's database the verdicts that its runs show, and returns how many there are.

    It never gets their history, or a text of a run that was left out. Unless `with_notes`, it
    gets no name, note or tag, and no key, from which those could be guessed.
    """
    numbers: dict[str, int] = defaultdict(lambda: len(numbers) + 1)
    public = []
    for review in sorted(_shown_by(whole, run_ids), key=lambda review: review.age):
        review = replace(review, suite=None, case=None, input=None, expected=None, output=None)
        if not with_notes:
            name = f"reviewer {numbers[review.reviewer]}"
            review = replace(review, reviewer=name, note=None, tags=None)
        public.append(review)
    review_links.add(copy, public, anonymous=not with_notes)
    return sum(not review.is_withdrawal for review in public)


def _shown_by(conn: sqlite3.Connection, run_ids: Collection[int]) -> set[Review]:
    """With the withdrawals that keep one of them from being carried over to another result."""
    shown = set(reviews.standing_for_runs(conn, run_ids).values())
    answers = {review.answer_key for review in shown}
    of_cases = reviews.of_cases(conn, {review.case_key for review in shown}).values()
    return shown | {r for r in of_cases if r.is_withdrawal and r.answer_key in answers}
