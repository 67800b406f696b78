"""Applies a mapping of fields to paths: that of --column, of the policy file or of a tool."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....errors import Unreadable
from ..cells import word
from ..column import Column
from ..grid import VARIANT, Grid
from ..layouts.paths import matching
from ..vocabulary import FIELDS, SCORE_VALUES
from .model import Roles, ScoreRole
from .scores import metric_name

_NAME_NO_COLUMN = ("cases", "variants", "passing")
_TAKE_SEVERAL = ("score", "check", "variant", "metadata", "ignore")
CHOICES = tuple(dict.fromkeys((*FIELDS, *_TAKE_SEVERAL, *_NAME_NO_COLUMN)))


class _Mapped(NamedTuple):
    field: str
    header: str
    starred: str  # The text that a `*` in the path stands for.


def check_fields(of_user: Mapping[str, str]) -> None:
    for name in of_user.keys() - CHOICES:
        raise Unreadable(f"--column knows no field {name!r}. Use one of {', '.join(CHOICES)}.")
    if "passing" in of_user and "status" not in of_user:
        raise Unreadable("--column passing=WORDS needs --column status=HEADER, which holds them.")


def apply(grid: Grid, of_user: Mapping[str, str], of_tool: Mapping[str, str]) -> Roles:
    """Gives the mapped columns their roles, and leaves the others free."""
    found, unmatched = [], list(_unmatched_layout(grid, of_user))
    for name, path in _paths(grid, of_user, of_tool):
        matches = matching(grid, path)
        found += [_Mapped(name, header, starred) for header, starred in matches.items()]
        if not matches and name in of_user:
            unmatched.append(path)
    roles = Roles(grid)
    roles.unmatched = unmatched
    roles.passing = set(map(word, of_user.get("passing", "").split(","))) - {""}
    # A column that is named outright is not also one of those that a `*` stands for.
    for name, header, starred in sorted(found, key=lambda match: bool(match.starred)):
        if not (starred and roles.columns[header] in roles.mapped_columns):
            _take(roles, name, roles.columns[header], starred)
    return roles


def _unmatched_layout(grid: Grid, of_user: Mapping[str, str]) -> Iterator[str]:
    if of_user.get("cases", grid.title) != grid.title and not grid.delimiter:
        yield of_user["cases"]
    if "variants" in of_user and VARIANT not in grid.columns:
        yield of_user["variants"]


def _paths(
    grid: Grid, of_user: Mapping[str, str], of_tool: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Each field with each of its paths. A header may itself hold a comma."""
    for name, paths in {**of_tool, **of_user}.items():
        are_several = (name in _TAKE_SEVERAL or name not in of_user) and paths not in grid.columns
        for path in paths.split(",") if are_several else [paths]:
            if name not in _NAME_NO_COLUMN and (name, path) != ("ignore", "*"):
                yield name, path


def _take(roles: Roles, name: str, column: Column, starred: str) -> None:
    roles.mapped_fields.add(name)
    roles.mapped_columns.add(column)
    if name in ("score", "check"):
        _take_score(roles, column, starred, decides=name == "check")
    elif name == "variant":
        roles.variants.append(roles.take(column))
    elif name == "metadata":
        roles.metadata.append(roles.take(column))
    elif name == "ignore":
        roles.take(column)
    elif name not in roles.fields:
        roles.assign(name, column)


def _take_score(roles: Roles, column: Column, starred: str, decides: bool) -> None:
    if any(type(cell) is list and dict in map(type, cell) for cell in column.cells):
        roles.check_lists.append(roles.take(column))
        return
    # A score may be an object that holds its value beside its reason.
    inner = (roles.columns.get(f"{column.header}.{key}") for key in (*SCORE_VALUES, "passed"))
    value = next(filter(None, inner), column)
    roles.scores[roles.take(value)] = ScoreRole(starred or metric_name(value.header), decides)
