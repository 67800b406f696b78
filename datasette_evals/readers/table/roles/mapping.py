"""Applies a mapping of fields to paths: that of --column, of the policy file or of a tool."""

from collections.abc import Mapping

from ....errors import Unreadable
from ..grid import VARIANT, Grid
from ..layouts.paths import inside, matching
from ..vocabulary import FIELDS, SCORE_VALUES
from .model import Roles, ScoreRole
from .scores import metric_name

_OF_THE_LAYOUT = ("cases", "variants")
_TAKE_SEVERAL = ("score", "check", "variant", "metadata", "ignore")
CHOICES = tuple(dict.fromkeys((*FIELDS, *_TAKE_SEVERAL, *_OF_THE_LAYOUT)))


def check_fields(of_user: Mapping[str, str]) -> None:
    for name in of_user.keys() - CHOICES:
        raise Unreadable(f"--column knows no field {name!r}. Use one of {', '.join(CHOICES)}.")


def apply(grid: Grid, of_user: Mapping[str, str], of_tool: Mapping[str, str]) -> Roles:
    """Gives the mapped columns their roles, and leaves the others free."""
    found, unmatched = [], []
    if of_user.get("cases", grid.title) != grid.title and not grid.delimiter:
        unmatched.append(of_user["cases"])
    if "variants" in of_user and VARIANT not in grid.columns:
        unmatched.append(of_user["variants"])
    for name, paths in {**of_tool, **of_user}.items():
        several = name in _TAKE_SEVERAL or name not in of_user
        for path in paths.split(",") if several and paths not in grid.columns else [paths]:
            if name not in _OF_THE_LAYOUT and (name, path) != ("ignore", "*"):
                matches = matching(grid, path)
                found += [(name, header, starred) for header, starred in matches.items()]
                if not matches and name in of_user:
                    unmatched.append(path)
    roles = Roles.of(grid)
    # A column that is named outright is not also one of those that a `*` stands for.
    for name, header, starred in sorted(found, key=lambda each: bool(each[2])):
        if not (starred and header in roles.told):
            _take(roles, name, header, starred)
            roles.told.add(header)
    roles.unmatched = unmatched
    return roles


def _take(roles: Roles, name: str, header: str, starred: str) -> None:
    roles.mapped.add(name)
    if name in ("score", "check"):
        _take_score(roles, header, starred, decides=name == "check")
    elif name == "variant":
        roles.variants.append(roles.take(header))
    elif name == "metadata":
        roles.metadata.append(roles.take(header))
    elif name == "ignore":
        roles.take(header)
    elif name not in roles.fields:
        roles.assign(name, header)


def _take_score(roles: Roles, header: str, starred: str, decides: bool) -> None:
    cells = roles.grid.columns[header]
    if any(type(cell) is list and dict in map(type, cell) for cell in cells):
        roles.check_lists.append(roles.take(header))
        return
    # A score may be an object that holds its value beside its reason.
    values = (f"{header}.{key}" for key in (*SCORE_VALUES, "passed"))
    value = next((each for each in values if each in roles.grid.columns), header)
    name = metric_name(value) if inside(value, header) and not starred else starred
    roles.scores[roles.take(value)] = ScoreRole(name or metric_name(value), decides)
