"""Tells whether a URL asks for something that was left out of a site."""

import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from .. import links
from ..analysis.naming import run_by_key
from ..analysis.runs import suites
from ..analysis.selection import select
from ..analysis.snapshot import current_history
from ..errors import WrongUsage
from ..queries import canned_queries
from ..store.keys import RUN_KEY_LENGTH

_KEY = re.compile(rf"[0-9a-f]{{{RUN_KEY_LENGTH}}}(?!\w)")
_ID_FILTER = re.compile(r"(run|case|result)_id(?:__exact)?")
# The pages and queries that tell of a case's or a suite's past.
_OF_THE_PAST = re.compile(
    rf"({links.OVERVIEW}|{links.case('')}|/case_history|/flaky_cases|/repeated_failures|_trend)$"
)


@dataclass(frozen=True)
class LeftOut:
    """What a site knows about what it lacks. It names nothing that was left out."""

    any_runs: bool
    older_runs: bool  # Whether a suite that the site holds had runs left out.
    unjudged: list[str]  # The names of the runs that lack history for their verdict.

    def asked_by(self, conn: sqlite3.Connection, url: str) -> str | None:
        """What is missing: "run", "suite", "case", "result" or "history"."""
        *_, path, query, _ = urlsplit(url)
        parameters = dict(parse_qsl(query))
        names = [path.partition(links.run(""))[2], *map(parameters.get, ("run", "base", "head"))]
        if any((key := _KEY.match(name or "")) and not run_by_key(conn, key[0]) for name in names):
            return "run"
        if not self.any_runs:
            return None
        if "suite" in parameters and parameters["suite"] not in suites(conn):
            return "suite"
        for name, value in parameters.items():
            if not (of_id := _ID_FILTER.fullmatch(name)):
                continue
            if not conn.execute(f"select 1 from {of_id[1]}s where id = ?", [value]).fetchall():
                return of_id[1]
        return (
            "history"
            if _compares(path, parameters) and self._is_unjudged(conn, parameters)
            else None
        )

    def cuts_short(self, url: str) -> bool:
        """Whether the page shows less of the past than the whole database would."""
        return self.older_runs and bool(_OF_THE_PAST.search(urlsplit(url).path))

    def _is_unjudged(self, conn: sqlite3.Connection, parameters: dict[str, str]) -> bool:
        from ..analysis.gate import Check  # Here, so that a browser's first search does without.

        with suppress(WrongUsage):  # The page itself explains a name that fits no run.
            names = {name: parameters.get(name) for name in ("head", "commit", "branch", "suite")}
            if self.unjudged and (selection := select(current_history(conn), **names)):
                return Check(selection).lacks_history
        return False


def missing_thing(url: str) -> str:
    """What a page that was not found stands for."""
    path = urlsplit(url).path
    for thing in ("run", "case", "result"):
        if re.search(rf"/{thing}s?(/|$)", path):
            return thing
    return "page"


def _compares(path: str, parameters: dict[str, str]) -> bool:
    """Whether the page needs history: to give a verdict, or to find a base that is not named."""
    canned = canned_queries().get(path.rpartition("/")[2].partition(".")[0])
    takes_baseline = canned and "base" in canned.parameters and "base" not in parameters
    return bool(takes_baseline) or path.endswith(links.compare(None, None))
