"""All that the pages ask of Datasette: routes, permission, a connection, templates and URLs."""

from collections.abc import Awaitable, Callable
from functools import partial
from sqlite3 import Connection
from typing import Any

from datasette import NotFound, Response, hookimpl
from datasette.utils import tilde_decode

from ... import links
from ...analysis.runs import plain_values
from ...garbage import without_garbage_collection
from .. import compat, reviewing
from ..access import ensure_may_view
from . import (
    case,
    compare,
    dataset,
    drawing,
    judges,
    leaderboard,
    overview,
    result,
    review,
    run,
    search,
)
from .attachment import attachment
from .visit import Download, Page, PageVisit, Problem

_KEY = "(?P<key>[^/]+)"
_PAGES: dict[str, Page | Download] = {
    links.OVERVIEW: overview.PAGE,
    links.run(_KEY): run.PAGE,
    links.compare(None, None): compare.PAGE,
    links.COMPARE_CHOICES: compare.CHOICES,
    links.case(""): case.PAGE,
    links.result("", "", None, 1): result.PAGE,
    links.leaderboard(): leaderboard.PAGE,
    links.search(): search.PAGE,
    links.review(): review.PAGE,
    links.judges(): judges.PAGE,
    links.dataset(): Download(dataset.dataset, dataset.PARAMETERS),
    links.attachment(_KEY): Download(lambda conn, visit: attachment(conn, visit.key)),
}


@hookimpl
def register_routes() -> list[tuple[str, Callable[..., Awaitable[Any]]]]:
    return [(f"^/(?P<database>[^/]+){path}/?$", _view(path, page)) for path, page in _PAGES.items()]


def _view(path: str, page: Page | Download) -> Callable[..., Awaitable[Any]]:
    async def view(datasette: Any, request: Any) -> Any:
        try:
            database = datasette.get_database(route=tilde_decode(request.url_vars["database"]))
        except KeyError:
            raise NotFound("Database not found") from None
        await ensure_may_view(datasette, request.actor, database.name)
        key = request.url_vars.get("key", "")
        supplied = {name: request.args.get(name) for name in page.parameters}
        visit = PageVisit(
            str(datasette.urls.database(database.name)),
            path.replace(_KEY, key),
            {name: value for name, value in supplied.items() if value},
            key,
        )
        templates = drawing.environment(compat.template_loader(datasette, request))
        site = await _site(datasette, database.name)
        if page is review.PAGE:
            site |= await reviewing.visitor(datasette, request, database.name)
        return await database.execute_fn(partial(_respond, templates, site, page, visit))

    return view


def _respond(
    templates: Any, site: dict[str, Any], page: Page | Download, visit: PageVisit, conn: Connection
) -> Any:
    conn.execute("begin")  # One snapshot, so that a page never shows half an import.
    try:
        drawing.check_format(conn, site["database"])
        if isinstance(page, Page):
            with plain_values(conn), without_garbage_collection():
                return Response.html(drawing.draw(templates, site, page, conn, visit))
        content, media_type, headers = page.file(conn, visit)
        return Response(content, headers=headers, content_type=media_type)
    except Problem as problem:
        return Response.html(drawing.draw_problem(templates, site, problem, visit), problem.status)
    finally:
        conn.rollback()


async def _site(datasette: Any, database: str) -> dict[str, Any]:
    return {
        "title": await compat.site_title(datasette),
        "database": database,
        "home_url": datasette.urls.instance(),
        "static_url": datasette.urls.static_plugins(compat.PLUGIN, ""),
        "streams_csv": datasette.setting("allow_csv_stream"),
    }
