"""The style sheet and the charts of Datasette's own pages about our databases.

datasette-vega puts 944 KB of script on every page and draws 200 px wide, with no setting for
either. On our pages, charts.js loads it when a chart is wanted, and sizes the chart.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import datasette_vega
from datasette import hookimpl
from jinja2.utils import htmlsafe_json_dumps

from ..queries import canned_queries
from . import compat
from .visit import Visit, visit_of

if TYPE_CHECKING:
    from datasette.app import Datasette

_STATIC = f"/-/static-plugins/{compat.PLUGIN}"
_VEGA_STATIC = "/datasette_vega/"


@hookimpl(trylast=True)  # After datasette-vega's, in whichever order the plugins loaded.
def extra_css_urls(datasette: Datasette, view_name: str | None) -> list[str]:
    is_datasettes = view_name in ("index", "database", "table", "row")
    is_styled = is_datasettes and _is_about_ours(visit_of(datasette), view_name)
    return [f"{_STATIC}/datasette.css"] if is_styled else []


@hookimpl(hookwrapper=True)
def extra_js_urls(
    datasette: Datasette, view_name: str | None, columns: Any
) -> Generator[None, Any, None]:
    outcome = yield
    visit = visit_of(datasette)
    if _is_about_ours(visit, view_name):
        others = [urls for urls in outcome.get_result() if _VEGA_STATIC not in str(urls)]
        outcome.force_result([*others, [f"{_STATIC}/charts.js"] * _can_chart(visit, columns)])


@hookimpl
def extra_body_script(datasette: Datasette, columns: Any) -> str | None:
    visit = visit_of(datasette)
    if not _can_chart(visit, columns):
        return None
    preset = canned_queries()[str(visit.name)].fragment if visit.is_our_query else None
    bundle = datasette_vega.extra_js_urls()[0].rpartition("/")[2]
    return f"evalsCharts.start({htmlsafe_json_dumps({'bundle': bundle, 'preset': preset})});"


def _is_about_ours(visit: Visit, view_name: str | None) -> bool:
    """A page of one of our databases, or a front page that lists one."""
    lists_ours = view_name == "index" and any(found.version for found in visit.contents.values())
    return bool(visit.database) or lists_ours


def _can_chart(visit: Visit, columns: Any) -> bool:
    return bool(visit.database and columns and not visit.is_row)
