"""The permission `review-evals`, and writing, on Datasette 0.65 and on the 1.0 alphas."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from datasette import Forbidden, hookimpl
from datasette.utils import actor_matches_allow

from .compat import IS_1

if TYPE_CHECKING:
    from datasette.app import Datasette

ACTION = "review-evals"


@hookimpl
def register_actions() -> list[Any]:
    """Only 1.0 asks. It then reads the action's rule from `permissions`, and denies by default."""
    from datasette.permissions import Action
    from datasette.resources import DatabaseResource

    description = "Save reviews of eval results"
    return [Action(name=ACTION, description=description, resource_class=DatabaseResource)]


@hookimpl(specname="permission_allowed")
def read_review_rule(datasette: Datasette, actor: Any, action: str, resource: Any) -> bool | None:
    """Only 0.65 asks. It has no `permissions` block, so the same one is read from its metadata."""
    if action == ACTION:
        for database in (resource, None):
            rules = datasette.metadata("permissions", database=database, fallback=False) or {}
            if rules.get(ACTION) is not None:
                return bool(actor_matches_allow(actor, rules[ACTION]))
    return None


async def is_granted(datasette: Datasette, actor: Any, database: str) -> bool:
    if not IS_1:
        return bool(await datasette.permission_allowed(actor, ACTION, database, default=False))
    from datasette.resources import DatabaseResource

    return bool(
        await datasette.allowed(action=ACTION, resource=DatabaseResource(database), actor=actor)
    )


def ensure_same_site(request: Any, fields: Mapping[str, str]) -> None:
    """0.65 checks no request that lacks cookies, though a proxy may have signed it in."""
    if not IS_1:
        offered = fields.get("csrftoken") or request.headers.get("x-csrftoken", "")
        if not secrets.compare_digest(offered.encode(), request.scope["csrftoken"]().encode()):
            raise Forbidden("The form is out of date. Load the page again.")


async def write(database: Any, work: Callable[[sqlite3.Connection], None]) -> None:
    """Through Datasette's write connection. `work` begins and ends its own transaction."""
    await database.execute_write_fn(work, **({"transaction": False} if IS_1 else {}))
