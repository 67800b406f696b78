"""The other keys that a case has had, or has since."""

import json
import sqlite3

from ..sqlfiles import statements

_SQL = statements(__file__, "sql/renames.sql")


def other_keys(conn: sqlite3.Connection, key: str) -> dict[str, list[str]]:
    """By suite. As in a comparison, cases that their names do not pair are paired by input.

    Where two cases of one job share an input, that proves nothing, and neither is followed.
    """
    alike = [other for (other,) in conn.execute(_SQL["with_same_input"], [key])]
    if len(alike) < 2:
        return {}
    suites = [suite for (suite,) in conn.execute(_SQL["suites"], [key])]
    return {suite: sorted(_one_a_job(conn, alike, suite) - {key}) for suite in suites}


def _one_a_job(conn: sqlite3.Connection, keys: list[str], suite: str) -> set[str]:
    key_in_job: dict[str, str] = {}
    for job, key in conn.execute(_SQL["jobs"], [json.dumps(keys), suite]):
        if key_in_job.setdefault(job, key) != key:
            return set()
    return set(key_in_job.values())
