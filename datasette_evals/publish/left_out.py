"""Tells whether a URL asks about a run that a site does not hold."""

import re
import sqlite3
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from .. import links
from ..analysis.pins import pin_of
from ..analysis.selection import UnknownRun, named_runs, select_pairs
from ..queries import canned_queries
from ..store.keys import RUN_KEY_LENGTH

_KEY = re.compile(rf"[0-9a-f]{{{RUN_KEY_LENGTH}}}")


def needs_left_out_run(conn: sqlite3.Connection, url: str) -> bool:
    *_, path, query, _ = urlsplit(url)
    given = dict(parse_qsl(query))
    names = [given.get(name, "") for name in ("run", "base", "head")]
    names.append(path.partition(links.run(""))[2])
    keys = [key for name in names if _KEY.fullmatch(key := name.partition(":")[0])]
    try:
        for key in keys:
            named_runs(conn, key)
    except UnknownRun:
        return True
    # With its baseline gone, a list of regressions would be empty, as if nothing had regressed.
    canned = canned_queries().get(path.rpartition("/")[2].partition(".")[0])
    if canned and "base" in canned.parameters and "base" not in given:
        with suppress(UnknownRun):
            pins = [pin_of(conn, pair.head) for pair in select_pairs(conn, None, given.get("head"))]
            return any(pin.base_is_left_out for pin in pins if pin)
    return False
