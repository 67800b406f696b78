"""Runs as the analysis sees them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..model import STATUSES
from ..sqlfiles import statements
from ..text import one_line

_SQL = statements(__file__, "sql/runs.sql")
_SHORTEST_HASH = 7


@dataclass(frozen=True)
class Run:
    id: int
    key: str
    suite: str
    label: str | None
    started_at: str
    sort_key: str
    total: int
    passed: int
    failed: int
    errored: int
    git_commit: str | None
    git_branch: str | None
    command: str | None
    case_count: int
    case_set: str
    digest: str
    has_repeats: bool
    complete: bool
    variants: tuple[str, ...]  # "" stands for the unnamed variant.
    only_variant: str | None = None  # Set where one variant stands for the run, as in A/B.

    @property
    def name(self) -> str:
        """What --base, --head and URLs take to mean exactly this."""
        return self.key if self.only_variant is None else f"{self.key}:{self.only_variant}"

    @property
    def has_one_variant(self) -> bool:
        return self.only_variant is not None or len(self.variants) == 1

    def describe(self) -> str:
        """One line by which a person can tell the run from others."""
        label = self.label if self.label != self.suite else None
        commit = (self.git_commit or "")[:10]
        parts = (self.name, self.started_at, self.suite, label, self.git_branch, commit)
        return one_line("  ".join(filter(None, parts)))

    def successor(self) -> "Run":
        """A run like this one that has yet to happen."""
        return replace(self, sort_key="~", command=None, git_commit=None)

    def is_sibling_of(self, other: "Run") -> bool:
        """Whether one command or one commit made both."""
        same_command = self.command is not None and self.command == other.command
        return same_command or same_commit(self.git_commit, other.git_commit)


def same_commit(one: str | None, other: str | None) -> bool:
    """Some tools record a short hash."""
    if not one or not other:
        return False
    short, full = sorted((one, other), key=len)
    return short == full or (len(short) >= _SHORTEST_HASH and full.startswith(short))


def runs_where(
    conn: sqlite3.Connection, condition: str, parameters: Sequence[Any] | dict[str, Any] = ()
) -> Iterator[Run]:
    """The runs that meet an SQL condition, newest first, fetched as they are asked for."""
    for row in conn.execute(_SQL["runs"].format(condition=condition), parameters):
        *fields, complete, variants = row
        yield Run(*fields, bool(complete), tuple(json.loads(variants)))  # type: ignore[call-arg]


def status_counts(conn: sqlite3.Connection, run: Run) -> Counter[str]:
    """How many of the run's results have each status."""
    (totals,) = conn.execute(_SQL["statuses"], {"run": run.id, "variant": run.only_variant})
    return Counter(dict(zip(STATUSES, map(int, totals), strict=True)))


def suites(conn: sqlite3.Connection) -> list[str]:
    return [suite for (suite,) in conn.execute(_SQL["suites"])]


def run_ids(conn: sqlite3.Connection, suite: str | None = None) -> list[int]:
    """Newest first."""
    return [run_id for (run_id,) in conn.execute(_SQL["ids"], {"suite": suite})]


def is_most(shared: int, run: Run) -> bool:
    return shared * 2 > run.case_count


def holds_most(conn: sqlite3.Connection, holder: Run, run: Run) -> bool:
    """Whether `holder` has most of the run's cases. Across suites, equal names prove nothing."""
    if run.case_set == holder.case_set and run.suite == holder.suite:
        return True
    arguments = {"run": run.id, "other": holder.id, "by_name": run.suite == holder.suite}
    return is_most(conn.execute(_SQL["shared_cases"], arguments).fetchall()[0][0], run)


def shared_cases_by_run(conn: sqlite3.Connection, run: Run) -> dict[int, int]:
    """How many of the run's cases each run holds, at the cost of what is shared."""
    rows = conn.execute(_SQL["shared_cases_by_run"], {"run": run.id, "suite": run.suite})
    return dict(map(tuple, rows))
