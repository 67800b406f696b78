"""Creates and upgrades the schema.

Append a migration for every change and raise `format.VERSION`; never edit a released one.
"""

import re
import sqlite3

from sqlite_utils import Database, Migrations

from . import format

migrations = Migrations(format.MIGRATION_SET)


@migrations()
def create_schema(db: Database) -> None:
    for name in ("tables", "indexes", "triggers", "reasons"):
        _execute_all(db, format.schema_file(name))
    for table, columns in format.SEARCHED.items():
        _execute_all(
            db,
            format.schema_file("search").format(
                table=table,
                columns=", ".join(columns),
                new=", ".join(f"new.{column}" for column in columns),
                old=", ".join(f"old.{column}" for column in columns),
                unspaced=format.unspaced_condition(table),
            ),
        )


def _execute_all(db: Database, script: str) -> None:
    # `executescript` looks at every character, which is a tenth of a small first import.
    for statement in re.split(r"(?<=;)\n+(?=create|insert|--)", script):
        db.execute(statement)


def upgrade(conn: sqlite3.Connection) -> None:
    migrations.apply(Database(conn, execute_plugins=False, recursive_triggers=False))
