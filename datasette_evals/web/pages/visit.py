"""One request for a page: its parameters, the links that vary them, and the ways it can fail."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any, Generic, TypeVar

from ... import links
from ...analysis.naming import named, run_by_key
from ...analysis.runs import StoredRun
from ...analysis.snapshot import current_history
from ...errors import EvalsError

Item = TypeVar("Item")

_PAGE_NUMBERS = (
    "page",
    "suites",
    "branches",
    "runs",
    "trend",
    "metrics",
    "turns",
    "spans",
    "turn",
    "span",
)
_COUNTING_NUMBER = re.compile(r"[1-9][0-9]{0,8}")


class Problem(EvalsError):
    """Why there is no page to show, and what the visitor can do about it."""

    def __init__(
        self, status: int, title: str, advice: str, runs: Sequence[StoredRun] = ()
    ) -> None:
        super().__init__(advice)
        self.status, self.title, self.advice, self.runs = status, title, advice, runs


def bad_parameter(name: str, typed: str, wanted: str) -> Problem:
    return Problem(400, "That address has a mistake", f"{name} must be {wanted}, not {typed!r}.")


@dataclass(frozen=True)
class PageVisit:
    database_url: str
    path: str  # Like those of `links`, relative to the database.
    arguments: Mapping[str, str]  # Only those that the page takes, and none that is blank.
    key: str = ""  # The last part of the path, on pages that have one.

    def get(self, name: str) -> str | None:
        return self.arguments.get(name)

    def required(self, name: str) -> str:
        if name not in self.arguments:
            raise Problem(400, "That address is incomplete", f"It needs a {name} parameter.")
        return self.arguments[name]

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        typed = self.get(name)
        if typed is not None and typed not in choices:
            raise bad_parameter(name, typed, f"one of {', '.join(choices)}")
        return typed

    def number(self, name: str) -> int:
        typed = self.get(name) or "1"
        if not _COUNTING_NUMBER.fullmatch(typed):
            raise bad_parameter(name, typed, "a whole number from 1")
        return int(typed)

    def without(self, name: str) -> "PageVisit":
        return replace(self, arguments={n: v for n, v in self.arguments.items() if n != name})

    def url(self, path: str) -> str:
        return self.database_url + path

    @property
    def settings(self) -> dict[str, str]:
        """The arguments, less those that say how far into a list the visitor is."""
        return {name: text for name, text in self.arguments.items() if name not in _PAGE_NUMBERS}

    def changed(self, **changes: str | int | None) -> str:
        """This page with some parameters changed, back at the start of its lists."""
        return self.url(links.with_query(self.path, **{**self.settings, **changes}))

    def pager(self, size: int, parameter: str = "page", opens_at: int = 1) -> "Pager":
        """With no page asked for, it is the one that holds item number `opens_at`."""
        usual = (opens_at - 1) // size + 1
        number = self.number(parameter) if self.get(parameter) else usual
        return Pager(self, parameter, number, size, names_first_page=opens_at > 1)


@dataclass(frozen=True)
class Pager:
    visit: PageVisit
    parameter: str
    number: int
    size: int
    names_first_page: bool = False

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def window(self) -> dict[str, int]:
        """What to fetch for `fetched`: one item more than is shown tells whether others follow."""
        return {"limit": self.size + 1, "offset": self.offset}

    def of(self, everything: Sequence[Item]) -> "Slice[Item]":
        return self.fetched(everything[self.offset : self.offset + self.size + 1], len(everything))

    def fetched(self, window: Sequence[Item], total: int | None = None) -> "Slice[Item]":
        if self.number > 1 and not window:
            raise Problem(404, "The list is not that long", f"It has no page {self.number}.")
        return Slice(
            window[: self.size],
            self.offset,
            total,
            self._url(self.number - 1) if self.number > 1 else None,
            self._url(self.number + 1) if len(window) > self.size else None,
        )

    def _url(self, number: int) -> str:
        return self.visit.changed(
            **{self.parameter: number if number > 1 or self.names_first_page else None}
        )


@dataclass(frozen=True)
class Slice(Generic[Item]):
    """The part of a list that one page shows."""

    items: Sequence[Item]
    offset: int = 0
    total: int | None = None
    previous_url: str | None = None
    next_url: str | None = None


@dataclass(frozen=True)
class Page:
    name: str  # Of its template.
    context: Callable[[Connection, PageVisit], dict[str, Any]]
    parameters: Sequence[str]


@dataclass(frozen=True)
class Download:
    file: Callable[[Connection, PageVisit], tuple[bytes, str, dict[str, str]]]  # Type and headers.
    parameters: Sequence[str] = ()


def run_or_problem(conn: Connection, name: str) -> StoredRun:
    """By its key, which may be followed by @JOB and by :VARIANT."""
    key = name.partition(":")[0]
    run = run_by_key(conn, key)
    if not run:
        advice = f"No run has the key {key!r}. It may have been pruned, or not imported yet."
        raise Problem(404, "No such run", advice)
    return named(current_history(conn), name).runs[0] if {"@", ":"} & set(name) else run
