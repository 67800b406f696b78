"""The request being served, for the hooks that Datasette does not tell about it."""

from __future__ import annotations

from asyncio import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .catalogue import Contents
from .parameters import Mistake

if TYPE_CHECKING:
    from datasette.app import Datasette


@dataclass
class RequestState:
    """What has been looked up is kept for this one request, and no longer."""

    datasette: Datasette
    database: str | None = None
    name: str | None = None  # Of the table, view or query in the address.
    is_front_page: bool = False
    is_row: bool = False
    is_free_sql: bool = False
    delimiter: str = ""  # Between the cells, if the answer is CSV or TSV.
    path_for_links: str | None = None  # The request's path without base_url.
    is_our_query: bool = False
    problem: Mistake | None = None  # Why the query cannot be answered.
    parameters: dict[str, str] = field(default_factory=dict)  # Of our query, as typed.
    trend_suites: list[str] = field(default_factory=list)  # If the first was chosen for a trend.
    contents: dict[str, Contents] = field(default_factory=dict)
    verdicts: dict[tuple[str, str], bool] = field(default_factory=dict)
    request: Any = None  # Datasette adds the actor to it before any view runs.
    results: dict[int, Any] = field(default_factory=dict)
    picked: dict[tuple[str, str], Future[str]] = field(default_factory=dict)  # Ids, by query.
    clip: int = 0  # Characters of a text that a list shows.
    database_url: str = ""

    @property
    def sees_everything(self) -> bool:
        """Whether this request's actor has been found to be allowed all of our tables."""
        actor = self.request and self.request.actor
        return self.verdicts.get((repr(actor), self.database or ""), False)


current: ContextVar[RequestState | None] = ContextVar("state", default=None)


def state_of(datasette: Datasette) -> RequestState:
    """Outside a request, one that is forgotten at once."""
    state = current.get()
    return state if state and state.datasette is datasette else RequestState(datasette)
