"""Sorts the values of each key anew on the way to format 2, which knows more kinds of number."""

import json
import sqlite3
from collections import Counter

from ..sqlfiles import statements
from .cells import json_text, valid_unicode
from .json_keys import KeyPath, Kind, leaves

_SQL = statements(__file__, "sql/recounting.sql")


def recount_json_keys(conn: sqlite3.Connection) -> None:
    uses: Counter[tuple[int, str, KeyPath, Kind]] = Counter()
    for run_id, scope, times, *documents in conn.execute(_SQL["documents"]).fetchall():
        found = {
            leaf for document in filter(None, documents) for leaf in leaves(json.loads(document))
        }
        uses.update({(run_id, scope, *leaf): times for leaf in found})
    conn.execute("delete from _run_json_keys")
    conn.executemany(
        _SQL["add"],
        (
            (run_id, scope, valid_unicode(json_text(path) or ""), times, *kind)
            for (run_id, scope, path, kind), times in uses.items()
        ),
    )
