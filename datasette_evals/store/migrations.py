"""Creates a database, or brings one of a released format to today's.

What today's schema has and the released one lacks is added here. A migration lists only what
cannot be worked out from the two: how to fill the new tables and columns, and what to drop.
"""

import re
import sqlite3
import sys
from collections.abc import Callable
from itertools import count

from ..redaction import Redactor
from ..sqlfiles import identifier, statements
from . import cleaning, definitions, format, views
from .bins import record_bins
from .patterns import record_failures
from .recounting import recount_json_keys

Step = Callable[[sqlite3.Connection], object]

_SQL = statements(__file__, "sql/migrations.sql")


def sql(version: int, name: str) -> Step:
    """A step that runs one named statement of sql/format_VERSION.sql."""
    return lambda conn: conn.execute(statements(__file__, f"sql/format_{version}.sql")[name])


# The steps that lead to each format, in order. They find all of today's tables and columns in
# place, but maybe no new view, trigger or index. They run inside the upgrade's one transaction,
# and must keep every row's id and key.
STEPS: dict[int, list[Step]] = {
    2: [
        record_failures,
        sql(2, "first_jobs"),
        sql(2, "uncommitted"),
        sql(2, "number_passages"),
        recount_json_keys,
    ],
    3: [record_bins],
}


def upgrade(conn: sqlite3.Connection, redactor: Redactor, rows_only: bool = False) -> None:
    """Runs inside the caller's transaction. Does nothing to a database in today's format.

    `rows_only` is for a copy to merge from, which needs no new view, trigger or search index.
    """
    stored = format.stored_version(conn)
    if stored >= format.VERSION:
        return
    later = range(stored + 1, format.VERSION + 1)
    if stored:
        _add_tables_and_columns(conn, stored)
        if not rows_only:
            _remake_the_rest(conn, stored)
        # Redaction comes first, so that the steps build on redacted text.
        if cleaning.clean(conn, redactor) and not rows_only:
            cleaning.drop_deleted_words(conn)
        _migrate(conn, later)
    else:
        conn.execute(_SQL["create_record"])
        for definition in definitions.current().values():
            _create(conn, definition)
        conn.executemany(_SQL["record"], [(format.MIGRATION_SET, f"format_{n}") for n in later])
    if not rows_only:
        views.refresh(conn)


def _migrate(conn: sqlite3.Connection, versions: range) -> None:
    # sqlite-utils loads pandas where it is installed, so only an older database pays for it.
    from sqlite_utils import Database, Migrations

    migrations = Migrations(format.MIGRATION_SET)
    for version in versions:

        @migrations(name=f"format_{version}")
        def run_steps(db: Database, steps: list[Step] = STEPS[version]) -> None:
            for step in steps:
                step(conn)

    migrations.apply(Database(conn, execute_plugins=False, recursive_triggers=False))


def _add_tables_and_columns(conn: sqlite3.Connection, version: int) -> None:
    old, new = definitions.released(version), definitions.current()
    taken = _object_names(conn)
    for name in sorted(({*new, *views.NAMES} - old.keys()) & taken):
        _move_users_object_aside(conn, name)
    for table, column, declaration in definitions.new_columns(version):
        _move_users_column_aside(conn, table, column)
        conn.execute(f"alter table {table} add column {declaration}")
    for name, definition in new.items():
        if definition.holds_data and name not in old:
            _create(conn, definition)


def _remake_the_rest(conn: sqlite3.Connection, version: int) -> None:
    """Indexes, triggers, views and search indexes, which hold nothing of their own."""
    old, new = definitions.released(version), definitions.current()
    outdated = {
        name
        for name, was in old.items()
        if not was.holds_data
        and name not in views.NAMES
        and (name not in new or new[name].text != was.text)
    }
    for name in outdated:
        conn.execute(f"drop {old[name].kind} if exists {identifier(name)}")
    for name, definition in new.items():
        if name in outdated or (name not in old and not definition.holds_data):
            _create(conn, definition)
            if definition.is_search_index:
                conn.execute(f"insert into {name}({name}) values ('rebuild')")


def _create(conn: sqlite3.Connection, definition: definitions.Definition) -> None:
    for statement in definition.statements:
        conn.execute(statement)


def _move_users_object_aside(conn: sqlite3.Connection, name: str) -> None:
    """A user may have given their own table, view or index a name that the format now needs."""
    for kind, own_name, created_by in conn.execute(_SQL["object"], [name]).fetchall():
        free = _free_name(name, _object_names(conn))
        if kind == "table":
            conn.execute(f"alter table {identifier(own_name)} rename to {free}")
        else:  # SQLite can rename only tables.
            conn.execute(f"drop {kind} if exists {identifier(own_name)}")
            conn.execute(re.sub(rf"\b{name}\b", free, created_by, count=1, flags=re.IGNORECASE))
        _say_renamed(f"{kind} {own_name}", free)


def _move_users_column_aside(conn: sqlite3.Connection, table: str, column: str) -> None:
    taken = definitions.column_names(conn, table)
    if column in taken:
        free = _free_name(column, taken)
        conn.execute(_SQL["rename_column"].format(table=table, column=column, name=free))
        _say_renamed(f"column {table}.{column}", free)


def _object_names(conn: sqlite3.Connection) -> set[str]:
    return {name for (name,) in conn.execute("select lower(name) from sqlite_master")}


def _free_name(name: str, taken: set[str]) -> str:
    candidates = (f"{name}_own{number if number > 1 else ''}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _say_renamed(what: str, name: str) -> None:
    print(
        f"In format {format.VERSION}, which needs its name, your {what} is {name}.", file=sys.stderr
    )
