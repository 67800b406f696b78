"""Decides which paths get a folder, and which pages are drawn in advance."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from datasette.utils import tilde_encode

from .. import links
from ..analysis.gate import Check
from ..analysis.history import History
from ..analysis.runs import StoredRun
from ..analysis.selection import of_runs
from ..queries import canned_queries
from ..reports.comment import linked_paths
from ..sqlfiles import statements
from . import addresses
from .left_out import LeftOut

DRAWN_RUNS = 500  # The newest runs whose page and comparison are ready-made.
COMMENTED_RUNS = 10  # The newest runs for which every link of a comment is ready-made.

# What the front page and the tabs lead to. The index.html of these stays blank: most links to them
# have a query string, and a browser without JavaScript would show the answer to another question.
QUESTIONS = (
    links.compare(None, None),
    links.search(),
    links.review(),
    links.judges(),
    links.leaderboard(),
    *map(links.query, ("regressions", "failures", "flaky_cases", "pass_rate_trend")),
)

# A case's history and the forms of canned queries show later runs too, so those are always drawn.
_ABOUT_ONE_JOB = (links.run(""), links.compare(None, None), links.result("", "", None, 1))
_SQL = statements(__file__, "publish.sql")
_PAGES = (
    links.OVERVIEW,
    links.compare(None, None),
    links.case(""),
    links.result("", "", None, 1),
    links.search(),
    links.review(),
    links.judges(),
    links.leaderboard(),
)


def database_path(name: str) -> str:
    return f"/{tilde_encode(name)}"


def known_paths(
    conn: sqlite3.Connection, name: str, metadata: dict[str, Any], templates: Iterable[str]
) -> list[str]:
    database = database_path(name)
    tables = [table for (table,) in conn.execute(_SQL["tables"])]
    queries = [*canned_queries(), *(metadata["databases"][name].get("queries") or {})]
    data = [database, *(f"{database}/{tilde_encode(item)}" for item in (*tables, *queries))]
    pages = [*_PAGES, *(links.run(key) for (key,) in conn.execute(_SQL["run_keys"]))]
    custom_pages = [
        template.removeprefix("pages").removesuffix(".html")
        for template in templates
        if template.startswith("pages/") and template.endswith(".html")
    ]
    return addresses.portable(
        [
            "/",
            addresses.SHARED_PATH,
            *(path + format for path in data for format in ("", ".json", ".csv")),
            *(database + page for page in pages),
            *custom_pages,
        ]
    )


@dataclass(frozen=True)
class PlannedPage:
    url: str
    inputs: str | None = None  # Digests of all that it shows. None if it is drawn every time.

    @property
    def key(self) -> str:
        return f"{self.url} {self.inputs}"


@dataclass(frozen=True)
class PagePlan:
    pages: list[PlannedPage]
    comment_links: dict[str, list[str]]  # By a run's name and inputs, for the next publish.


def ready_made(
    history: History,
    name: str,
    left_out: LeftOut,
    inputs_of: Callable[[StoredRun], str | None],
    known_links: Mapping[str, list[str]],
) -> PagePlan:
    """`known_links` are the `comment_links` of the previous publish."""
    # A suite that gives the same results twice is one run in two jobs, each with its comment.
    memberships = [one for job in history.jobs for one in job.memberships]
    memberships.sort(key=lambda one: one.place, reverse=True)
    runs = [one.run for one in memberships[:DRAWN_RUNS]]
    newest = history.newest_job()
    commented = {*runs[:COMMENTED_RUNS], *(newest.runs if newest else ())}
    questions = (path for path in QUESTIONS if not left_out.asked_by(history.conn, path))
    pages: dict[str, str | None] = dict.fromkeys(["", links.OVERVIEW, *questions])
    comment_links: dict[str, list[str]] = {}
    by_key = {one.run.key: one.run for one in memberships}
    for run in runs:
        paths, inputs = [links.run(run.key)], inputs_of(run)
        if run.name not in left_out.unjudged:
            (judged,) = Check(of_runs(history, [run])).selected
            if base := judged.comparison.base:
                paths.append(links.compare(base.name, run.name))
            if run in commented:
                linked = known_links.get(key := f"{run.name} {inputs}") or linked_paths(judged)
                comment_links |= {key: linked} if inputs else {}
                paths += [*linked, links.job(history.job_of(run).runs[0].name)]
        for path in paths:
            # A link may lead to the baseline's page, which shows a past that this run's does not.
            named = [by_key[word] for word in re.findall(r"\w+", path) if word in by_key]
            digests = [inputs_of(one) or "" for one in dict.fromkeys([run, *named])]
            may_be_kept = all(digests) and path.startswith(_ABOUT_ONE_JOB)
            pages.setdefault(path, " ".join(digests) if may_be_kept else None)
    planned = (PlannedPage(database_path(name) + path, inputs) for path, inputs in pages.items())
    return PagePlan([PlannedPage("/"), *planned], comment_links)
