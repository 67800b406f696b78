"""Everything that differs between Datasette 0.65 and the 1.0 alphas.

0.65 asks plugins for queries, metadata and permissions through hooks. 1.0 keeps queries and
metadata in a database of its own, and wants permissions as SQL. Each ignores the other's hooks.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from datasette import Forbidden, __version_info__, hookimpl

from .. import distribution
from ..sqlfiles import statements
from . import internals
from .asgi import App, Message, Send

if TYPE_CHECKING:  # Datasette loads plugins while `datasette.app` is still being imported.
    from datasette.app import Datasette

IS_1 = int(__version_info__[0]) >= 1
PLUGIN = distribution.NAME
# The separator of each format for spreadsheets that Datasette itself writes.
DELIMITERS = {"csv": ",", "tsv": "\t"} if IS_1 else {"csv": ","}
SIZE_SETTING = "max_stream_mb" if IS_1 else "max_csv_mb"
FACETS_GET_THE_CURSOR = not IS_1

Settings = dict[str, dict[str, Any]]  # By the name of a table or a query.

_SQL = statements(__file__, "sql/compat.sql")
_WHOLE_DATABASE_ACTIONS = ("execute-sql", "view-database-download")
_GUARDED_ACTIONS = ("view-table", "view-query", *_WHOLE_DATABASE_ACTIONS)
_installed: WeakSet[Any] = WeakSet()


@dataclass(frozen=True)
class Withheld:
    """What an actor is denied in one database, besides our queries, free SQL and the file."""

    tables: Collection[str] = ()
    users_queries: Collection[str] = ()


async def allows_tables(
    datasette: Datasette, actor: Any, database: str, tables: Collection[str]
) -> bool:
    if IS_1:
        page = await datasette.allowed_resources("view-table", actor, parent=database, limit=1000)
        return set(tables) <= {resource.child async for resource in page.all()}
    wider = [("view-database", database), "view-instance"]
    inherited = True
    try:
        await datasette.ensure_permissions(actor, wider)
    except Forbidden:
        inherited = False
    if not internals.may_judge_tables_apart(datasette, database):
        return inherited
    # All at once, since Datasette waits for a database thread in each check.
    checks = (
        datasette.permission_allowed(actor, "view-table", (database, table), default=inherited)
        for table in tables
    )
    return all(await asyncio.gather(*checks))


async def is_our_query(datasette: Datasette, database: str, name: str) -> bool:
    """False where the user, or another plugin, has a query of that name."""
    if IS_1:
        stored = await datasette.get_query(database, name)
        return bool(stored and stored.source == PLUGIN)
    return PLUGIN in (await datasette.get_canned_query(database, name, None) or {})


async def reading_query(datasette: Datasette, database: str, name: str, actor: Any) -> str | None:
    """The SQL of the canned query of this name, unless there is none or it writes."""
    if IS_1:
        stored = await datasette.get_query(database, name)
        return stored.sql if stored and not stored.is_write else None
    query = await datasette.get_canned_query(database, name, actor)
    return query["sql"] if query and not query.get("write") else None


def users_table_settings(datasette: Datasette, database: str) -> Settings:
    return _users_settings(datasette, database, "tables")


def users_tables_with_rule(datasette: Datasette, database: str) -> set[str]:
    tables = users_table_settings(datasette, database)
    return {name for name, settings in tables.items() if _has_rule(settings or {})}


def users_queries_without_rule(datasette: Datasette, database: str) -> dict[str, str]:
    """The SQL of each query for which the user has not said who may see it."""
    queries = {
        name: query if isinstance(query, dict) else {"sql": query}
        for name, query in _users_settings(datasette, database, "queries").items()
    }
    return {name: str(query.get("sql")) for name, query in queries.items() if not _has_rule(query)}


def _has_rule(settings: dict[str, Any]) -> bool:
    return settings.get("allow") is not None or bool(IS_1 and settings.get("permissions"))


def _users_settings(datasette: Datasette, database: str, kind: str) -> dict[str, Any]:
    if IS_1:
        return dict(datasette.config.get("databases", {}).get(database, {}).get(kind, {}))
    return datasette.metadata(kind, database=database, fallback=False) or {}


async def site_title(datasette: Datasette) -> Any:
    metadata = await datasette.get_instance_metadata() if IS_1 else datasette.metadata()
    return metadata.get("title")


def template_loader(datasette: Datasette, request: Any) -> Any:
    """Looks in --template-dir first."""
    return (datasette.get_jinja_environment(request) if IS_1 else datasette.jinja_env).loader


async def foreign_key_labels(
    datasette: Datasette, actor: Any, database: str, table: str, column: str, values: list[Any]
) -> dict[Any, Any]:
    who = [actor] if IS_1 else []
    labels = await datasette.expand_foreign_keys(*who, database, table, column, values)
    return {value: label for (_, value), label in labels.items()}


def label_of(row: Any, column: str, value: Any) -> Any:
    """What a foreign key's cell is labelled with, else its value."""
    if IS_1:
        return row.labels.get(column, value)
    return value["label"] if isinstance(value, dict) else value


def rows_in_csv(parts: list[bytes]) -> int:
    """0.65 sends a row a part. 1.0 sends many, and a quoted cell may hold a line's end."""
    if IS_1:
        return sum(bare.count(b"\r\n") for part in parts for bare in part.split(b'"')[::2])
    return len(parts)


def with_csv_error_as_last_part(app: App) -> App:
    """0.65 ends a CSV that grows too large with the error. 1.0 raises it, past the middleware."""
    if not IS_1:
        return app
    from datasette.views.base import StreamSizeExceeded

    async def serve(scope: Message, receive: Any, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except StreamSizeExceeded as error:
            end = {"type": "http.response.body", "body": b""}
            await send({**end, "body": str(error).encode(), "more_body": True})
            await send(end)

    return serve


async def install(
    datasette: Datasette, database: str, queries: Settings, tables: Callable[[], Settings]
) -> None:
    """Gives 1.0, once, what 0.65 asks for on every request. What the user has set stays."""
    if not IS_1 or (served := datasette.get_database(database)) in _installed:
        return
    await datasette.refresh_schemas(force=True)
    for name, query in queries.items():
        if not await datasette.get_query(database, name) or await is_our_query(
            datasette, database, name
        ):
            options = {"parameters" if key == "params" else key: query[key] for key in query}
            await datasette.add_query(database, name, is_trusted=True, source=PLUGIN, **options)
    for table, settings in tables().items():
        await _install_table(datasette, database, table, settings)
    _installed.add(served)


async def _install_table(
    datasette: Datasette, database: str, table: str, settings: dict[str, Any]
) -> None:
    description, columns = settings.pop("description", None), settings.pop("columns", {})
    if description and "description" not in await datasette.get_resource_metadata(database, table):
        await datasette.set_resource_metadata(database, table, "description", description)
    for column, text in columns.items():
        if "description" not in await datasette.get_column_metadata(database, table, column):
            await datasette.set_column_metadata(database, table, column, "description", text)
    # 1.0 would take any table with two foreign keys, our summaries too, for a many-to-many link.
    internals.configure_table(datasette, database, table, {"m2m": False, **settings})


def query_hook(offered: Callable[[Datasette, str], Awaitable[Settings]]) -> Any:
    @hookimpl(tryfirst=True)  # The last answer wins.
    async def canned_queries(datasette: Datasette, database: str) -> Settings:
        # Datasette adds the answer to the user's own dictionary, so ours are marked.
        known = datasette.metadata("queries", database=database, fallback=False) or {}
        return {
            name: {**query, PLUGIN: True}
            for name, query in (await offered(datasette, database)).items()
            if name not in known
        }

    return canned_queries


def metadata_hook(tables_by_database: Callable[[Datasette], dict[str, Settings]]) -> Any:
    @hookimpl
    def get_metadata(datasette: Datasette, key: str | None, database: str | None) -> Any:
        # Only these look-ups read what we say. Permission checks would copy it again and again.
        if key != "databases" and not (key is None and database):
            return {}
        found = tables_by_database(datasette)
        return {"databases": {name: {"tables": tables} for name, tables in found.items()}}

    return get_metadata


def permission_hooks(
    withheld: Callable[[Datasette, Any, str], Awaitable[Withheld | None]],
) -> tuple[Any, Any]:
    """Hooks that only ever deny."""

    async def verdict(datasette: Datasette, actor: Any, action: str, resource: Any) -> bool | None:
        database, name = (resource, "") if isinstance(resource, str) else resource
        denied = await withheld(datasette, actor, database)
        if not denied or (action == "view-table" and name not in denied.tables):
            return None
        if action == "view-query" and name not in denied.users_queries:
            return False if await is_our_query(datasette, database, name) else None
        return False

    @hookimpl(trylast=True)  # The last answer wins.
    def permission_allowed(datasette: Datasette, actor: Any, action: str, resource: Any) -> Any:
        if action in _GUARDED_ACTIONS and resource:
            return verdict(datasette, actor, action, resource)
        return None

    @hookimpl
    async def permission_resources_sql(datasette: Datasette, actor: Any, action: str) -> Any:
        from datasette.permissions import PermissionSQL

        if action not in _GUARDED_ACTIONS:
            return None
        found = {name: await withheld(datasette, actor, name) for name in datasette.databases}
        if not (denied := {database: asdict(names) for database, names in found.items() if names}):
            return None
        kind = "databases" if action in _WHOLE_DATABASE_ACTIONS else action.removeprefix("view-")
        return PermissionSQL(
            sql=_SQL[f"deny_{kind}"],
            params={
                "evals_denied": json.dumps(denied),
                "evals_source": PLUGIN,
                "evals_reason": "shows the content of a table that is denied",
            },
        )

    return permission_allowed, permission_resources_sql
