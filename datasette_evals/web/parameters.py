"""What the parameters of a query can be, and what was meant by one that is mistyped."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection

from ..analysis.pairing import GROUPS
from ..errors import WrongUsage
from ..queries import functions
from ..sqlfiles import statements

_SQL = statements(__file__, "sql/parameters.sql")
_MOST_OFFERED = 200
_MOST_COMPARED = 2000
_LONGEST_COMPARED = 200
_NAME_A_RUN = ("run", "base", "head")
# A query would answer a wrong one of these with no rows, as if nothing had happened.
_MUST_EXIST = ("metric", "param")


@dataclass(frozen=True)
class Mistake:
    problem: str
    meant: dict[str, str] = field(default_factory=dict)  # By the name of the parameter.

    def __str__(self) -> str:
        return did_you_mean(self.problem, *self.meant.values())


def offered(conn: Connection, names: Iterable[str], suite: str | None) -> dict[str, dict[str, str]]:
    """For each parameter that has a list of values, those of this suite, each with a note."""
    return {name: found for name in names if (found := _values(conn, name, suite, _MOST_OFFERED))}


def mistake_in(conn: Connection, supplied: Mapping[str, str]) -> Mistake | None:
    typed = {name: text for name, text in supplied.items() if text}
    try:
        functions.check_parameters(conn, typed)
        for name in _MUST_EXIST:
            if name in typed and typed[name] not in _values(conn, name, None, -1):
                raise WrongUsage(f"No {name} is named {typed[name]!r}.")
    except WrongUsage as problem:
        return Mistake(str(problem), nearest_values(conn, typed, str(problem)))
    return None


def nearest_values(conn: Connection, supplied: Mapping[str, str], problem: str) -> dict[str, str]:
    """For each value that the problem quotes, the nearest one that exists."""
    meant = {
        name: nearest(text, _values(conn, name, None, _MOST_COMPARED))
        for name, text in supplied.items()
        if text and repr(text) in problem
    }
    return {name: text for name, text in meant.items() if text and text != supplied[name]}


def nearest(typed: str, known: Iterable[str]) -> str | None:
    """The name that is spelt most like this one, else the first that holds it."""
    by_spelling = {name.casefold()[:_LONGEST_COMPARED]: name for name in known}
    spelling = typed.casefold().strip()[:_LONGEST_COMPARED]
    close = difflib.get_close_matches(spelling, by_spelling, 1)
    close += [name for name in by_spelling if spelling and spelling in name]
    return by_spelling[close[0]] if close else None


def did_you_mean(problem: str, *meant: str | None) -> str:
    if not any(meant):
        return problem
    first, end_of_line, rest = problem.partition("\n")
    return f"{first} Did you mean {' and '.join(map(repr, meant))}?{end_of_line}{rest}"


def _values(conn: Connection, name: str, suite: str | None, most: int) -> dict[str, str]:
    if name == "group":
        return dict.fromkeys(GROUPS, "")
    sql = _SQL.get("run" if name in _NAME_A_RUN else name)
    return (
        dict(map(tuple, conn.execute(sql, {"suite": suite or None, "most": most}))) if sql else {}
    )
