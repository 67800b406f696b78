"""Turns what a person entered, in a file or on a page, into stored reviews."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from functools import cache, lru_cache

from ..analysis.history import History
from ..analysis.naming import UnknownRun, named
from ..errors import EvalsError
from ..sqlfiles import statements
from ..store import review_links, reviews
from ..store.answers import Answer, answers, has_same_output
from ..store.reviews import Review
from ..text import counted

_SQL = statements(__file__, "entries.sql")
_OPPOSITE = {"passed": "failed", "failed": "passed"}
_MOST_LISTED = 8


@dataclass(frozen=True)
class EnteredReview:
    """One row of a file or of the form. It names a result, by its keys if `--save` wrote it."""

    where: str  # Such as "reviews.csv, line 4".
    run: str
    reviewer: str
    case: str | None = None  # A name or a key.
    variant: str | None = None
    repeat: int | None = None
    metric: str | None = None
    verdict: str | None = None  # passed, failed, agree or disagree.
    note: str | None = None
    tags: str | None = None
    random: bool | None = None  # None keeps what the reviewer's earlier review said.
    reviewed_at: str | None = None
    case_key: str | None = None
    answer_key: str | None = None
    key: str | None = None  # What the review's key was when it was saved. It shows an edit.
    suite: str | None = None
    tool_verdict: str | None = None
    input: str | None = None
    expected: str | None = None
    output: str | None = None


@dataclass
class Added:
    new: int = 0
    present: int = 0
    left_out: list[str] = field(default_factory=list)  # Each says where, why, and what to do.
    unread_columns: list[str] = field(default_factory=list)

    def summary(self) -> str:
        parts = [f"Added {counted(self.new, 'review')}"]
        parts += [f"{self.present:,} already there"] if self.present else []
        parts += [f"{len(self.left_out):,} left out"] if self.left_out else []
        unread = f" Columns not read: {', '.join(self.unread_columns)}." * bool(self.unread_columns)
        return f"{'; '.join(parts)}.{unread}"


class _Unplaced(EvalsError):
    """The database does not show what an entry is about."""


def stored_time(moment: datetime) -> str:
    """A time with no zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(timezone.utc).replace(tzinfo=None)
    return f"{moment.isoformat(timespec='milliseconds')}Z"


def tags_of(typed: Sequence[str]) -> str | None:
    """Tags as they are stored. Each item may hold several, between commas."""
    tags = {tag.strip() for item in typed for tag in item.split(",")} - {""}
    return json.dumps(sorted(tags), ensure_ascii=False) if tags else None


def add(conn: sqlite3.Connection, entries: Sequence[EnteredReview], is_live: bool = False) -> Added:
    """Stores entries inside the caller's transaction.

    With `is_live`, a reviewer has just pressed Save, so the entries are the newest. Otherwise they
    come from a file, which may be old or may have been added before.
    """
    added, new = new_reviews(conn, entries, is_live)
    review_links.add(conn, new)
    return added


def new_reviews(
    conn: sqlite3.Connection, entries: Sequence[EnteredReview], is_live: bool = False
) -> tuple[Added, list[Review]]:
    """What `add` would store. It only reads."""
    added, finder = Added(), _ResultFinder(conn)
    placed = []
    for entry in entries:
        try:
            placed.append((entry, finder.review_for(entry)))
        except _Unplaced as problem:
            added.left_out.append(f"{entry.where}: {problem}")
    histories = defaultdict(list)
    for known in reviews.of_cases(conn, {review.case_key for _, review in placed}).values():
        histories[finder.subject(known)].append(known)

    new = []
    last_entries = {finder.subject(review): entry for entry, review in placed}
    # Entries that have a time go into the history first. The others follow in the file's order.
    for entry, review in sorted(placed, key=lambda pair: not _is_dated(*pair)):
        history = histories[finder.subject(review)]
        if _is_dated(entry, review):
            is_new = all(known.key != review.key for known in history)
        else:
            if entry.answer_key:  # Reviews of an answer that has been replaced do not count.
                history = [r for r in history if has_same_output(r.answer_key, entry.answer_key)]
            latest = max(history, key=lambda known: known.age, default=None)
            if latest and entry.random is None:
                review = replace(review, random=latest.random)
            is_new = review.says != latest.says if latest else is_live or not review.is_withdrawal
            if is_new and not is_live and any(known.says == review.says for known in history):
                is_new = False
                if entry is last_entries[finder.subject(review)] and not entry.key:
                    added.left_out.append(
                        f"{entry.where}: {entry.reviewer} has changed this review since. Delete "
                        "the row, or to go back to it, give the time now under reviewed_at."
                    )
                    continue
            elif latest or is_live or entry.key:
                review = replace(review, reviewed_at=_time_after(review, *history))
        if is_new:
            new.append(review)
            histories[finder.subject(review)].append(review)
        added.new += is_new
        added.present += not is_new
    return added, new


def _is_dated(entry: EnteredReview, review: Review) -> bool:
    """Whether it is a saved review that nobody has edited, or one that comes with its time."""
    return entry.key == review.key if entry.key else bool(entry.reviewed_at)


def _time_after(*earlier: Review) -> str:
    """Now, unless another machine's clock has dated an earlier review later than that."""
    times = [datetime.fromisoformat(r.reviewed_at[:-1]) for r in earlier if r.reviewed_at]
    now = datetime.now(timezone.utc).replace(tzinfo=None)
    return stored_time(max([now, *(time + timedelta(milliseconds=1) for time in times)]))


class _ResultFinder:
    """Finds the result that an entry is about."""

    def __init__(self, conn: sqlite3.Connection) -> None:
        self.conn = conn
        history = cache(lambda: History(conn))
        self._runs = cache(lambda name: named(history(), name).runs)
        self._metrics = cache(lambda run: [m for (m,) in conn.execute(_SQL["metrics"], [run])])
        self._answers = lru_cache(maxsize=64)(self._answers_of_case)
        self._present_keys = dict(map(tuple, conn.execute(_SQL["present_keys"])))

    def subject(self, review: Review) -> tuple[object, ...]:
        """Reviews of one subject replace each other, even if the run has had several keys."""
        run = self._present_keys.get(review.run, review.run)
        return run, *review.place[1:], review.metric, review.reviewer

    def review_for(self, entry: EnteredReview) -> Review:
        if entry.case_key and entry.answer_key:
            review = self._as_saved(entry, entry.case_key, entry.answer_key)
        elif earlier := self._outliving_its_run(entry):
            review = earlier
        else:
            answer = self._answer(entry)
            place = (answer.run, answer.case_key, answer.variant, answer.repeat)
            review = Review(*place, self._metric(entry, answer), entry.reviewer, answer.key)
            review = review.about(answer)
        return replace(
            review,
            verdict=_verdict(entry.verdict, review.tool_verdict),
            note=entry.note,
            tags=entry.tags,
            random=bool(entry.random),
            reviewed_at=entry.reviewed_at,
        ).redacted()

    def _as_saved(self, entry: EnteredReview, case_key: str, answer_key: str) -> Review:
        """A saved row has every key that it needs, so its run need not be in the database."""
        keys = {key for (key,) in self.conn.execute(_SQL["case_keys"], [entry.run, entry.case])}
        if keys and case_key not in keys:
            raise _Unplaced(
                f"case_key is not that of the case {entry.case!r}. In a row that you copied, "
                "clear case_key, answer_key and key."
            )
        place = (entry.run, case_key, entry.variant, entry.repeat or 1)
        return Review(
            *place,
            entry.metric,
            entry.reviewer,
            answer_key,
            suite=entry.suite,
            case=entry.case,
            tool_verdict=entry.tool_verdict,
            input=entry.input,
            expected=entry.expected,
            output=entry.output,
        )

    def _outliving_its_run(self, entry: EnteredReview) -> Review | None:
        """The stored review that a row was read as before its run was pruned."""
        found = reviews.stored(self.conn, _SQL["without_run"], **vars(entry)).values()
        return next(iter(found)) if len({review.place for review in found}) == 1 else None

    def _answer(self, entry: EnteredReview) -> Answer:
        try:
            runs = self._runs(entry.run)
        except UnknownRun as error:
            raise _Unplaced(f"{error.problem} Import the run, then add the file again.") from None
        case = entry.case_key or entry.case
        of_case = self._answers(json.dumps([[run.id, run.only_variant] for run in runs]), case)
        if not of_case:
            raise _Unplaced(f"Run {entry.run} has no case with the name or key {case!r}.")
        found = [
            answer
            for answer in of_case
            if entry.variant in (None, answer.variant or "")
            and entry.repeat in (None, answer.repeat)
        ]
        if len(found) == 1:
            return found[0]
        choices = [
            f"{column} ({_listed(values)})"
            for column in ("run", "case_key", "variant", "repeat")
            if len(values := {getattr(answer, column) for answer in found or of_case}) > 1
            or (not found and column in ("variant", "repeat"))
        ]
        raise _Unplaced(
            f"{counted(len(found), 'result')} of the case {case!r} fit this row. "
            f"Say which is meant under {' and '.join(choices)}."
        )

    def _answers_of_case(self, runs: str, case: str | None) -> list[Answer]:
        ids = self.conn.execute(_SQL["results"], {"runs": runs, "case": case})
        return answers(self.conn, [result_id for (result_id,) in ids])

    def _metric(self, entry: EnteredReview, answer: Answer) -> str | None:
        known: list[str] = self._metrics(answer.run)
        if entry.metric is None or entry.metric in known:
            return entry.metric
        alike = [metric for metric in known if metric.casefold() == entry.metric.casefold()]
        if len(alike) != 1:
            raise _Unplaced(
                f"Run {entry.run} has no metric {entry.metric!r}. It has: {_listed(set(known))}. "
                "Leave metric blank to review the whole result."
            )
        return alike[0]


def _verdict(entered: str | None, tool_verdict: str | None) -> str | None:
    if entered not in ("agree", "disagree"):
        return entered
    if tool_verdict not in _OPPOSITE:
        raise _Unplaced(f"The tool gave no verdict to {entered} with. Write pass or fail.")
    return tool_verdict if entered == "agree" else _OPPOSITE[tool_verdict]


def _listed(values: set[str]) -> str:
    names = sorted(str(value or "none") for value in values)
    return ", ".join(names[:_MOST_LISTED]) + (", …" if names[_MOST_LISTED:] else "") or "none"
