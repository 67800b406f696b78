"""Who may review, how they sign in, and the one request of this plugin that writes."""

from __future__ import annotations

import sqlite3
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from datasette import Forbidden, NotFound, Response, hookimpl
from datasette.utils import display_actor, tilde_decode

from .. import links
from ..errors import EvalsError
from ..reviews import form, invitations
from ..text import one_line
from . import review_permission
from .access import ensure_may_view, is_ours

if TYPE_CHECKING:
    from datasette.app import Datasette

_SIGN_IN = "/-/evals-sign-in"
_INVITATION = "evals_invitation"  # The field of an invited actor that holds their link's secret.


async def reviewer(datasette: Datasette, actor: Any, database: str) -> str | None:
    """The name under which the actor's reviews are stored. None if they may not store any."""
    served = datasette.get_database(database)
    if not actor or not served.is_mutable or served.is_memory:
        return None
    invited = invitations.current
    is_invited = (
        invited
        and Path(served.path).resolve() == invited.database
        and invited.name_for(actor.get(_INVITATION))
    )
    if is_invited or await review_permission.is_granted(datasette, actor, database):
        return one_line(str(display_actor(actor)))
    return None


async def visitor(datasette: Datasette, request: Any, database: str) -> dict[str, Any]:
    """What the review page needs to know of whoever opens it."""
    name = await reviewer(datasette, request.actor, database)
    return {
        "reviewer": name,
        "csrftoken": name and request.scope["csrftoken"](),
        "has_invitations": bool(invitations.current),
    }


@hookimpl(specname="register_routes")
def register_review_routes() -> list[tuple[str, Any]]:
    return [(f"^/(?P<database>[^/]+){links.SAVE_REVIEW}$", _save), (f"^{_SIGN_IN}$", _sign_in)]


@hookimpl(specname="startup")
def print_invitations(datasette: Datasette) -> None:
    if invited := invitations.current:
        page = invited.origin + datasette.urls.path(_SIGN_IN)
        addresses = {name: f"{page}?token={secret}" for secret, name in invited.names.items()}
        for name, address in addresses.items():
            click.echo(f"To review as {name}, open {address}")
        if invited.opens_browser:
            webbrowser.open(next(iter(addresses.values())))


async def _sign_in(datasette: Datasette, request: Any) -> Any:
    invited, secret = invitations.current, request.args.get("token")
    if not invited or not (name := invited.name_for(secret)):
        raise Forbidden(
            "This link is out of date. Open the one that `datasette evals review` printed."
        )
    database = next(
        served.name
        for served in datasette.databases.values()
        if served.path and Path(served.path).resolve() == invited.database
    )
    response = Response.redirect(datasette.urls.database(database) + links.review())
    # The prefix keeps a reviewer who is called root from being Datasette's root.
    actor = {"id": f"reviewer:{name}", "name": name, _INVITATION: secret}
    response.set_cookie("ds_actor", datasette.sign({"a": actor}, "actor"), httponly=True)
    return response


async def _save(datasette: Datasette, request: Any) -> Any:
    try:
        database = datasette.get_database(route=tilde_decode(request.url_vars["database"]))
    except KeyError:
        raise NotFound("Database not found") from None
    await ensure_may_view(datasette, request.actor, database.name)
    if request.method != "POST":
        return Response.text("A review is saved by a POST.", 405, headers={"Allow": "POST"})
    name = await reviewer(datasette, request.actor, database.name)
    if not name or not await is_ours(datasette, database.name):
        raise Forbidden("You may not save reviews here. Start: datasette evals review DATABASE")
    fields: Mapping[str, str] = await request.post_vars()
    review_permission.ensure_same_site(request, fields)
    wants_json = "json" in request.headers.get("accept", "")
    try:
        await review_permission.write(database, lambda conn: form.save(conn, fields, name))
    except (EvalsError, sqlite3.Error) as error:
        is_ours_to_explain = isinstance(error, EvalsError)
        why = str(error) if is_ours_to_explain else f"The database says: {error}. Try again."
        status = 400 if is_ours_to_explain else 503
        return Response.json({"error": why}, status) if wants_json else Response.text(why, status)
    if wants_json:
        return Response.json({"saved": True})
    # Only the query string comes from the form, so it cannot lead to another site.
    onward = links.review() + "?" + form.onward_query(fields)
    return Response.redirect(datasette.urls.database(database.name) + onward, 303)
