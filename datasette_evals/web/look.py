"""Gives Datasette's own pages about an eval database the header and styles of the eval pages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from datasette import hookimpl
from jinja2 import Environment

from .. import links
from . import compat
from .access import is_ours, may_view
from .request_state import RequestState, state_of

if TYPE_CHECKING:
    from datasette.app import Datasette

STATIC = f"/-/static-plugins/{compat.PLUGIN}"

_SHEETS = ["look", "restyle", "datasette"] + ["datasette-1"] * compat.IS_1
_STYLES = [f"{STATIC}/{name}.css" for name in _SHEETS]


@hookimpl(trylast=True)  # After datasette-vega's, in whichever order the plugins loaded.
def extra_css_urls(datasette: Datasette, view_name: str | None) -> list[str]:
    state = state_of(datasette)
    lists_ours = view_name == "index" and any(found.version for found in state.contents.values())
    return _STYLES * bool(_databases_shown(state)) + [f"{STATIC}/front.css"] * lists_ours


@hookimpl
def prepare_jinja2_environment(env: Environment, datasette: Datasette) -> None:
    """A global, because Datasette draws its error pages without the hooks for template values."""

    async def evals_look() -> dict[str, Any] | None:
        return await _look(state_of(datasette))

    env.globals["evals_look"] = evals_look


def _databases_shown(state: RequestState) -> list[str]:
    """The eval databases that this page is about. Empty if it is also about another."""
    if state.database:
        return [state.database]
    files = [name for name, served in state.datasette.databases.items() if not served.is_memory]
    are_ours = state.is_front_page and all(state.contents[name].version for name in files)
    return files if are_ours else []


async def _look(state: RequestState) -> dict[str, Any] | None:
    if not (shown := _databases_shown(state)):
        return None
    datasette, database, actor = state.datasette, shown[0], state.request and state.request.actor
    may_enter = await is_ours(datasette, database) and await may_view(datasette, actor, database)
    is_named = bool(state.database) or (may_enter and len(shown) == 1)
    site = {
        "title": await compat.site_title(datasette) if may_enter else None,
        "database": database if is_named else None,
        "home_url": datasette.urls.instance(),
        "hides_sections": not (may_enter and is_named),
    }
    return {
        "site": site,
        "url": lambda path: datasette.urls.database(database) + path,
        "links": links,
        "page": "tables" if state.database else None,
        "icon": datasette.urls.path(f"{STATIC}/pages-icon.svg"),
        "styles": [datasette.urls.path(url) for url in _STYLES],
    }
