"""The charts of Datasette's own pages about our databases.

datasette-vega puts 944 KB of script on every page and draws 200 px wide, with no setting for
either. On our pages, charts.js loads it when a chart is wanted, and sizes the chart.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from datasette import hookimpl
from jinja2.utils import htmlsafe_json_dumps

from ..queries import canned_queries
from . import internals
from .look import STATIC
from .request_state import RequestState, state_of

if TYPE_CHECKING:
    from datasette.app import Datasette


@hookimpl(hookwrapper=True)
def extra_js_urls(
    datasette: Datasette, view_name: str | None, columns: Any
) -> Generator[None, Any, None]:
    outcome = yield
    state = state_of(datasette)
    if _is_about_ours(state, view_name):
        others = [urls for urls in outcome.get_result() if not internals.is_vegas(urls)]
        outcome.force_result([*others, [f"{STATIC}/charts.js"] * _can_chart(state, columns)])


@hookimpl
def extra_body_script(datasette: Datasette, columns: Any) -> str | None:
    state = state_of(datasette)
    if not _can_chart(state, columns):
        return None
    preset = canned_queries()[str(state.name)].fragment if state.is_our_query else None
    chart = {"bundle": internals.vega_script(), "edits": internals.VEGA_EDITS, "preset": preset}
    return f"evalsCharts.start({htmlsafe_json_dumps(chart)});"


def _is_about_ours(state: RequestState, view_name: str | None) -> bool:
    """A page of one of our databases, or a front page that lists one."""
    lists_ours = view_name == "index" and any(found.version for found in state.contents.values())
    return bool(state.database) or lists_ours


def _can_chart(state: RequestState, columns: Any) -> bool:
    return bool(state.database and columns and not state.is_row)
