"""Draws a page from its template, in the thread and the transaction that read its data."""

from collections.abc import Mapping
from functools import lru_cache, partial
from sqlite3 import Connection
from typing import Any

from jinja2 import BaseLoader, Environment

from ... import links, text
from ...analysis.naming import UnknownRun
from ...analysis.statistics import pass_rate
from ...analysis.word_diff import word_diff
from ...errors import WrongUsage
from ...model import STATUSES
from ...reports import inner_wording, wording
from ...store import format
from ...store.cells import PLACEHOLDER
from . import display
from .attachment import RASTER_TYPES
from .charts import share
from .reviews import ShownReviews
from .trends import measurement_path
from .verdicts import job_path
from .visit import Page, PageVisit, Problem

_FILTERS = (
    *(text.counted, text.decimal, text.dollars, text.percent, text.seconds),
    *(text.decimals_apart, text.name_among),
    *(display.clip, display.shorten, display.day, display.moment),
    *(display.run_name, display.run_label),
    *(display.score_value, display.also_failed, display.parsed, display.pretty, display.fields),
    share,
)
_GLOBALS = {
    "links": links,
    "wording": wording,
    "inner_wording": inner_wording,
    "short_name": partial(display.clip, limit=50),
    "job_path": job_path,
    "measurement_path": measurement_path,
    "series_name": display.series_name,
    "pass_rate": pass_rate,
    "word_diff": word_diff,
    "short_diff": display.short_diff,
    "split_at_attachments": PLACEHOLDER.split,
    "RASTER_TYPES": RASTER_TYPES,
    "STATUSES": STATUSES,
}


@lru_cache(maxsize=8)
def environment(loader: BaseLoader) -> Environment:
    """Datasette's own environment is asynchronous, so it cannot draw inside a transaction."""
    found = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    found.filters |= {function.__name__: function for function in _FILTERS}
    found.filters["thousands"] = "{:,}".format
    found.globals |= _GLOBALS
    return found


def check_format(conn: Connection, database: str) -> None:
    version = format.stored_version(conn)
    try:
        format.refuse_newer(version, database)
    except WrongUsage as error:
        raise Problem(409, "This database is too new", str(error)) from None
    if version != format.VERSION:
        advice = f"Add some with: evals-import RUN_FILES {database}.db"
        raise Problem(404, "This database holds no eval runs", advice)


def draw(
    templates: Environment, site: Mapping[str, Any], page: Page, conn: Connection, visit: PageVisit
) -> str:
    try:
        context = page.context(conn, visit)
    except UnknownRun as error:
        raise Problem(404, "Which run?", error.problem, error.candidates) from None
    context["reviews"] = ShownReviews(conn)
    template = templates.get_template(f"evals/{page.name}.html")
    return template.render({"visit": visit, **context}, site=site, url=visit.url, page=page.name)


def draw_problem(
    templates: Environment, site: Mapping[str, Any], problem: Problem, visit: PageVisit
) -> str:
    template = templates.get_template("evals/problem.html")
    return template.render(problem=problem, site=site, visit=visit, url=visit.url)
