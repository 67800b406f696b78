"""Every place where the plugin leans on how Datasette or datasette-vega works inside.

Each is here because no public hook does the job. tests/web/test_internals.py has a test for each,
which fails when a new release of either no longer works that way.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import datasette_vega
from datasette import hookimpl

from .request_state import state_of

if TYPE_CHECKING:
    from datasette.app import Datasette
    from datasette.database import Database

# datasette-vega 0.6.2 has no settings, so charts.js replaces these parts of its script.
VEGA_EDITS = {
    # Start at once, since the script is loaded after the document.
    'document.addEventListener("DOMContentLoaded",': "setTimeout(",
    # Hand over the rows, and draw a single row too.
    "if(e.length>1){var n=Object.keys": "if(evalsCharts.keep(e)){var n=Object.keys",
    # Let charts.js finish the chart before it is drawn.
    '(this.chartRef.current,a,{theme:"quartz",tooltip:!0})': (
        "(...evalsCharts.embedArguments(this.chartRef.current,a))"
    ),
}


def vega_script() -> str:
    """The name of datasette-vega's script, which has a hash in it."""
    return str(datasette_vega.extra_js_urls()[0].rpartition("/")[2])


def is_vegas(asset_urls: Any) -> bool:
    """Pluggy does not say which plugin gave which answer to a hook."""
    return "/datasette_vega/" in str(asset_urls)


def is_datasettes_search(answer: Any) -> bool:
    """Whether this answer to `filters_from_request` is Datasette's own reading of `?_search=`."""
    return getattr(answer, "__qualname__", "").startswith("search_filters.")


@hookimpl(tryfirst=True)
def actor_from_request(datasette: Datasette, request: Any) -> None:
    """Names no actor. It is the one hook that is given the request between routing and the view.

    The links of Datasette 0.65 put base_url before the request's path, even if that has it already.
    Taking it off before routing would fail for a database that is named like base_url.
    """
    state = state_of(datasette)
    state.request = request
    if state.path_for_links:
        request.scope.update(path=state.path_for_links, raw_path=state.path_for_links.encode())


def may_judge_tables_apart(datasette: Datasette, database: str) -> bool:
    """Whether Datasette 0.65 could allow a table and not its database, or the other way round.

    That takes a table's `allow` rule or another plugin. Asking costs a query for each table.
    """
    from datasette.plugins import pm  # Importing it loads the plugins.

    judges = {judge.function.__module__ for judge in pm.hook.permission_allowed.get_hookimpls()}
    others = {name for name in judges if not name.startswith(f"{__package__}.")}
    tables = datasette.metadata("tables", database=database) or {}
    has_rule = any("allow" in (settings or {}) for settings in tables.values())
    return has_rule or others != {"datasette.default_permissions"}


def where_of_facet(sql: str, table: str, has_cursor: bool) -> str:
    """The filters of a table page, with the keyword, from the SQL that a facet is given.

    On a later page of a table, 0.65's last condition is a cursor, which leaves out earlier rows.
    """
    where = sql.partition(f" from {table} ")[2].strip()
    for start in reversed(list(re.finditer("^where | and ", where))) if has_cursor else ():
        last = where[start.end() :]
        if last.count("(") == last.count(")"):
            return where[: start.start()] if " > :p" in last else where
    return where


def without_limit(sql: str) -> str:
    """The SQL of a table's first page, made to list every row."""
    return re.sub(r" limit \d+$", "", sql)


def parts_of_page_query(sql: str, table: str) -> dict[str, str] | None:
    """For the SQL that lists a page of this table: its columns, and what follows the table."""
    found = re.fullmatch(
        rf"select (?P<columns>.+?) from (?P<table>{table}) "
        r"(?P<rest>.* limit \d+(?: offset \d+)?)",
        sql,
        re.DOTALL,
    )
    return found.groupdict() if found else None


def rewrite_page_queries(
    served: Database, rewrite: Callable[[str, Any], Awaitable[tuple[str, Any]]]
) -> None:
    """No hook sees the SQL of a table's page. It is the one query there that may be truncated."""
    if "execute" in vars(served):
        return
    execute_as_it_is = served.execute

    async def execute(sql: str, params: Any = None, *arguments: Any, **options: Any) -> Any:
        if options.get("truncate"):
            sql, params = await rewrite(sql, params)
        return await execute_as_it_is(sql, params, *arguments, **options)

    served.execute = execute


def is_csv_error(part: str) -> bool:
    """A part of a CSV holds whole rows, and any error comes last as a part with no end."""
    return part != "" and not part.endswith("\n")


def redirect_reads(
    served: Database, run: Callable[[Callable[[sqlite3.Connection], Any], sqlite3.Connection], Any]
) -> None:
    """Datasette has no hook for choosing a connection, but all reads pass through one method."""
    execute_on_file = getattr(served, _reading_method(served))

    async def execute_fn(fn: Callable[[sqlite3.Connection], Any]) -> Any:
        return await execute_on_file(lambda conn: run(fn, conn))

    setattr(served, _reading_method(served), execute_fn)
    served._cached_table_counts = None  # An immutable file's tables were counted at the start.


def connect_with(served: Database, connect: Callable[[], sqlite3.Connection]) -> None:
    """Datasette opens every connection to a file through this one method."""
    served.connect = lambda write=False: connect()


def has_redirected_reads(served: Database) -> bool:
    return _reading_method(served) in vars(served)


def _reading_method(served: Database) -> str:
    return "_execute_fn" if hasattr(served, "_execute_fn") else "execute_fn"  # 1.0, or 0.65.


def prepare_as_its_own(datasette: Datasette, database: str, conn: sqlite3.Connection) -> None:
    """Gives a connection the row factory and the functions that Datasette's own have."""
    datasette._prepare_connection(conn, database)


def configure_table(
    datasette: Datasette, database: str, table: str, settings: dict[str, Any]
) -> None:
    """Datasette 1.0 has no hook for a table's settings. What the user has set stays."""
    configured = datasette.config.setdefault("databases", {}).setdefault(database, {})
    tables = configured.setdefault("tables", {})
    tables[table] = settings | tables.get(table, {})
