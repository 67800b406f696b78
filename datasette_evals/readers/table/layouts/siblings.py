"""Puts together the groups that stand beside each other in one JSON object."""

from collections import defaultdict
from collections.abc import Iterator

from ....model import JsonObject
from .. import cells
from ..grid import KEY, Grid
from ..headers import path_words, singular
from ..vocabulary import SELECTION
from .groups import RowGroup, labelled
from .traits import alike, tells_cases_apart

_TOO_MANY_TO_AGREE_BY_CHANCE = 4  # Two variants may well agree in a case's id and its verdict.


def without_copies(groups: list[RowGroup]) -> list[RowGroup]:
    """A list of failures may repeat some of the results, or hold those that the others lack."""
    if not (complete := [group for group in groups if not group.is_of_failures]):
        return groups
    whole = max(complete, key=lambda group: len(group.rows))
    if whole.path and cells.status(whole.path[-1]) == "passed":
        whole.rows = [{"passed": True} | row for row in whole.rows]
    kept = []
    for group in groups:
        shared = [key for key in sorted(group.headers & whole.headers) if tells_cases_apart(key)]
        is_selection = group is not whole and SELECTION & {*map(singular, path_words(group.title))}
        if not shared or not (group.is_of_failures or is_selection):
            kept.append(group)
            continue
        there = {repr([row.get(key) for key in shared]) for row in whole.rows}
        others = [row for row in group.rows if repr([row.get(key) for key in shared]) not in there]
        if not group.is_of_failures and (others or len(group.rows) == len(whole.rows)):
            kept.append(group)
            continue
        verdict = {"passed": False} if "passed" in whole.headers else {}
        whole.rows = whole.rows + [verdict | row for row in others]
    return kept


def mark_copies(grid: Grid) -> None:
    """Leaves out a list that, under whatever name, only repeats some rows of a longer one."""
    keys = [header for header in grid.columns if header.startswith(KEY)]
    if len(keys) != 1 or not grid.places:
        return
    lists: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(grid.columns[keys[0]]):
        lists[str(label)].append(row)
    longest = max(lists.values(), key=len)
    shorter = {label: rows for label, rows in lists.items() if len(rows) < len(longest)}
    others = (column for header, column in grid.columns.items() if header not in keys)
    columns = [column for column in others if any(column[row] is not None for row in longest)]
    if not shorter or len(columns) < _TOO_MANY_TO_AGREE_BY_CHANCE:
        return
    there = {repr([column[row] for column in columns]) for row in longest}
    for label, rows in shorter.items():
        if all(repr([column[row] for column in columns]) in there for row in rows):
            grid.left_out |= {grid.places[row] for row in rows}
            grid.notes.append(f"The list under {label!r} was left out, as it repeats other rows.")


def repeats_failures(group: RowGroup, whole: RowGroup) -> bool:
    """Whether it lists failures whose ids all stand in `whole`, though under other keys."""
    if not group.is_of_failures or whole.is_of_failures:
        return False
    objects = [each for row in whole.rows for each in (row, *row.values()) if type(each) is dict]
    there = {name for each in objects for name in _names(each)}
    return all(there.intersection(_names(row)) for row in group.rows)


def _names(row: JsonObject) -> list[str]:
    return [str(cell) for key, cell in row.items() if cell is not None and tells_cases_apart(key)]


def joined(groups: list[RowGroup], depth: int) -> Iterator[RowGroup]:
    """Makes one group of those that are alike, with a column for the key that each stood under."""
    families: list[list[RowGroup]] = []
    for group in groups:
        family = next((each for each in families if _are_siblings(each[0], group, depth)), None)
        if family is None:
            families.append([group])
        else:
            family.append(group)
    for first, *others in families:
        if others:
            rows = [labelled(row, g.path[depth]) for g in (first, *others) for row in g.rows]
            path = (*first.path[:depth], "*", *first.path[depth + 1 :])
            first = RowGroup(path, rows, first.keyed)
        yield first


def _are_siblings(one: RowGroup, other: RowGroup, depth: int) -> bool:
    same_place = one.path[depth + 1 :] == other.path[depth + 1 :]
    fewer, more = sorted((one.headers, other.headers), key=lambda keys: len(keys - {"error"}))
    only_raised = "error" in fewer and fewer - {"error"} <= more
    return same_place and one.keyed == other.keyed and (alike(fewer, more) or only_raised)
