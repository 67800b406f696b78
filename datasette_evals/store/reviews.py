"""Keeps reviews, the one thing in a database that run files cannot rebuild.

A stored review never changes, and its key is a digest of what it says. So any two sets of reviews
merge as their union, in any order.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

from ..redaction import redacted
from ..sqlfiles import identifier, statements
from .answers import Answer
from .keys import short_key

_SQL = statements(__file__, "sql/reviews.sql")
_redacted = lru_cache(maxsize=64)(redacted)  # The reviews of a result's metrics share its texts.


@dataclass(frozen=True)
class Review:
    """A row of the table `reviews`, which describes the fields."""

    run: str
    case_key: str
    variant: str | None
    repeat: int
    metric: str | None
    reviewer: str
    answer_key: str
    verdict: str | None = None
    note: str | None = None
    tags: str | None = None
    random: bool = False
    reviewed_at: str | None = None
    # What was reviewed, for when the run is gone. The key does not depend on these.
    suite: str | None = None
    case: str | None = None
    tool_verdict: str | None = None
    input: str | None = None
    expected: str | None = None
    output: str | None = None

    @property
    def place(self) -> tuple[str, str, str | None, int]:
        """The result that it was made on."""
        return self.run, self.case_key, self.variant, self.repeat

    @property
    def says(self) -> tuple[str | None, str | None, str | None, bool]:
        return self.verdict, self.note, self.tags, bool(self.random)

    @property
    def is_withdrawal(self) -> bool:
        return not (self.verdict or self.note or self.tags)

    @cached_property
    def key(self) -> str:
        who = (self.metric, self.reviewer, self.answer_key, self.reviewed_at)
        return short_key(json.dumps([*self.place, *who, *self.says]))

    @property
    def age(self) -> tuple[str, str]:
        """Sorts the oldest first, and the same way on every machine."""
        return self.reviewed_at or "", self.key

    def is_whole_copy_of(self, answer: Answer) -> bool:
        texts = attrgetter("input", "expected", "output")
        return bool(self.suite and self.case) and texts(self) == texts(answer)

    def redacted(self) -> "Review":
        """Without any credential that was pasted into it, or that an earlier release stored."""
        names = ("variant", "metric", "note", "suite", "case", "input", "expected", "output")
        texts = {name: getattr(self, name) for name in names}
        clean: dict[str, Any] = {name: text and _redacted(text) for name, text in texts.items()}
        tags = sorted({redacted(tag) for tag in json.loads(self.tags or "[]")})
        return replace(self, **clean, tags=json.dumps(tags, ensure_ascii=False) if tags else None)

    def about(self, answer: Answer) -> "Review":
        """With a copy of what was reviewed."""
        return replace(
            self,
            suite=answer.suite,
            case=self.case or answer.case,
            tool_verdict=self.tool_verdict or answer.verdicts.get(self.metric),
            input=answer.input,
            expected=answer.expected,
            output=answer.output,
        )


_FIELDS = [field.name for field in fields(Review)]
_COLUMNS = ", ".join(map(identifier, _FIELDS))
_as_row = attrgetter(*_FIELDS)


def stored(conn: sqlite3.Connection, condition: str = "true", **values: Any) -> dict[int, Review]:
    """By id, the reviews that meet an SQL condition."""
    rows = conn.execute(_SQL["select"].format(columns=_COLUMNS, condition=condition), values)
    return {review_id: Review(*row) for review_id, *row in rows}


def originals(conn: sqlite3.Connection) -> list[Review]:
    """All but a site's anonymous copies, which would count twice beside the reviews they copy."""
    return sorted(stored(conn, "key is not null").values(), key=attrgetter("age"))


def of_cases(conn: sqlite3.Connection, case_keys: Iterable[str]) -> dict[int, Review]:
    return stored(conn, _SQL["of_cases"], listed=json.dumps(list(case_keys)))


def of_runs(conn: sqlite3.Connection, run_ids: Collection[int]) -> dict[int, Review]:
    """Those that were made on these runs, with their history."""
    return stored(conn, _SQL["of_runs"], listed=json.dumps(list(run_ids)))


def standing_for_runs(conn: sqlite3.Connection, run_ids: Collection[int]) -> dict[int, Review]:
    """Those that these runs show, whichever run they were made on."""
    return stored(conn, _SQL["standing_for_runs"], listed=json.dumps(list(run_ids)))


def commit_to_disk(conn: sqlite3.Connection) -> None:
    """Call before a transaction. An import can be repeated after a power cut; a review cannot."""
    conn.execute("pragma synchronous = full")


def insert(conn: sqlite3.Connection, reviews: Iterable[Review], anonymous: bool = False) -> int:
    """Returns how many were new. Of two copies of a text, the longer stays."""
    before = _count(conn)
    conn.executemany(
        _SQL["insert"].format(columns=_COLUMNS, values=", ".join("?" * len(_FIELDS))),
        ((None if anonymous else review.key, *_as_row(review)) for review in reviews),
    )
    return _count(conn) - before


def delete(conn: sqlite3.Connection, review_ids: Iterable[int]) -> None:
    conn.execute(_SQL["delete"], [json.dumps(list(review_ids))])


def _count(conn: sqlite3.Connection) -> int:
    return int(conn.execute("select count(*) from main.reviews").fetchone()[0])
