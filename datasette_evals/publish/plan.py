"""Decides which paths get a folder, and which pages are drawn in advance."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from datasette.utils import tilde_encode

from .. import links
from ..analysis.gate import Check
from ..analysis.history import History
from ..analysis.selection import of_runs
from ..queries import canned_queries
from ..reports.comment import linked_paths
from ..sqlfiles import statements
from . import addresses
from .left_out import LeftOut

DRAWN_RUNS = 500  # The newest runs whose page and comparison are ready-made.
COMMENTED_RUNS = 10  # The newest runs for which all that a comment links to is, too.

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


def ready_made(conn: sqlite3.Connection, name: str, left_out: LeftOut) -> list[str]:
    history = History(conn)
    # A suite that gives the same results twice is one run in two jobs, each with its comment.
    memberships = [one for job in history.jobs for one in job.memberships]
    memberships.sort(key=lambda one: one.place, reverse=True)
    runs = [one.run for one in memberships[:DRAWN_RUNS]]
    newest = history.newest_job()
    commented = {*runs[:COMMENTED_RUNS], *(newest.runs if newest else ())}
    paths = ["", links.OVERVIEW, *(p for p in QUESTIONS if not left_out.asked_by(conn, p))]
    for run in runs:
        paths.append(links.run(run.key))
        if run.name in left_out.unjudged:
            continue
        (judged,) = Check(of_runs(history, [run])).selected
        pair = judged.comparison
        if pair.base:
            paths.append(links.compare(pair.base.name, run.name))
        if run in commented:
            paths += [*linked_paths(judged), links.job(history.job_of(run).runs[0].name)]
    return ["/", *(database_path(name) + path for path in dict.fromkeys(paths))]
