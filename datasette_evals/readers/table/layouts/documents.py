"""Chooses the rows of a JSON or JSON Lines file, and makes grids of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ....errors import Unreadable
from ....model import Json, JsonObject
from ...limits import MAX_COLUMNS
from ...values import moment
from ..ambiguity import Ambiguity, HoldsResults
from ..grid import KEY, Grid
from ..headers import counts_cases, holds_cases, normalised
from ..vocabulary import ABOUT_THE_RUN, FIELDS, RUN_TIMES
from .footers import mark_totals
from .groups import RowGroup, as_group, bare_figures, from_columns, labelled, run_facts
from .nesting import groups_in, inherit, innermost
from .siblings import mark_copies, repeats_failures
from .traits import alike, tells_cases_apart, traits

_FACTS = {
    "timestamp": {*chain(*FIELDS["started_at"]), *RUN_TIMES},
    "model": {*FIELDS["model"][0]},
    "git_commit": {*FIELDS["git_commit"][0]},
}
# A run's key must never change. The first release made it without a variant's further settings,
# and from the rows alone where they stand at one of these paths.
_SETTING = re.compile(rf"{re.escape(KEY)} \D")
_KEYED_BY_ROWS = re.compile(r"(\*\.)?(results|rows|records|data)")


def grids(documents: list[Json], path: str | None, file_name: str = "") -> list[Grid]:
    """`path` says where the rows are, if the user did."""
    for place, document in enumerate(documents, 1):
        if type(document) is not dict:
            raise Unreadable(f"Row {place} is {document!r:.60}, not an object. Remove it.")
    around = documents[0] if len(documents) == 1 else {}
    notes: list[str] = []
    if path and (mapped := rows_at(documents, path)).rows:
        groups = [mapped]
    elif around and not _is_a_result(around) and (groups := groups_in(around)):
        groups, notes = _chosen(groups, file_name)
    elif around and not _could_be_a_case(around):
        groups, notes = _chosen([_longest_list(around)], file_name)
    else:
        documents, around, notes = _without_summary_lines(documents)
        groups = [innermost(RowGroup((), documents))]
    found = [grid(group, around) for group in groups]
    for group, of_group in zip(groups, found, strict=True):
        if any(repeats_failures(group, other) for other in groups):
            of_group.left_out = set(of_group.places)
            notes.append(f"The list under {group.title!r} was left out, as it repeats other rows.")
    if len(found) == 1 and not path:
        found[0].summary = around
    max(found, key=lambda each: len(each.places) - len(each.left_out)).notes += notes
    return found


def _longest_list(document: JsonObject) -> RowGroup:
    """For a document with no known outcome anywhere. Its scores may have names of their own."""
    places = [((), document), *(((key,), inner) for key, inner in document.items())]
    found = (
        as_group(inner, path) or bare_figures(inner, path)
        for path, inner in places
        if isinstance(inner, dict | list)
    )
    if groups := [group for group in found if group and not group.is_of_failures]:
        return max(groups, key=lambda group: len(group.rows))
    raise Ambiguity("No list of cases was found in it.", {}, document, HoldsResults.NO)


def grid(group: RowGroup, around: JsonObject) -> Grid:
    keys = list(dict.fromkeys(chain.from_iterable(group.rows)))
    if len(keys) > MAX_COLUMNS:
        raise Unreadable(
            f"Its rows use more than the limit of {MAX_COLUMNS:,} keys. "
            "Move the keys that vary into one object."
        )
    found = Grid({}, list(range(1, len(group.rows) + 1)), title=group.title)
    found.add(group.rows, keys)
    mark_totals(found)
    if not group.keyed:
        mark_copies(found)
    facts = _facts(around, {normalised(key) for key in keys})
    found.columns |= {header: [value] * len(found.places) for header, value in facts.items()}
    found.unkeyed = set(filter(_SETTING.match, keys))
    if _KEYED_BY_ROWS.fullmatch(group.title) and not group.keyed:
        found.unkeyed = {*facts, *(key for key in keys if key.startswith(KEY))}
    return found


def _is_a_result(document: JsonObject) -> bool:
    found = traits([document])
    if found.input and (found.output or found.verdict):
        return not from_columns(document)
    return found.name and found.verdict and all(group.is_part for group in groups_in(document))


def _could_be_a_case(document: JsonObject) -> bool:
    """A file of one object is more often a summary or some configuration."""
    found = traits([document])
    return found.input or found.name + found.output + found.verdict > 1 or "case" in document


def _chosen(groups: list[RowGroup], file_name: str) -> tuple[list[RowGroup], list[str]]:
    """The group that is most like results and any that plainly are too, and a note on the rest."""

    def likeness(group: RowGroup) -> tuple[bool, ...]:
        found = traits(group.rows)
        listed = group.is_called_cases or not group.keyed
        return not found.totals, found.input, found.output, listed, found.verdict

    best = max(groups, key=lambda group: (likeness(group), len(group.rows)))
    if best.is_of_failures:
        question = f"It lists only {best.title!r}, so the cases that passed may be missing."
        raise Ambiguity(question, {"cases": best.title}, sorted(best.headers))
    if not best.could_be_cases:
        question = f"The figures under {best.title!r} look like a summary, but could be of cases."
        holds = HoldsResults.PERHAPS if best.could_be_scores(file_name) else HoldsResults.NO
        raise Ambiguity(question, {"cases": best.title}, sorted(best.headers), holds)
    chosen, notes = [], []
    for group in groups:
        found = traits(group.rows)
        same_ids = found.name and any(key.endswith("id") for key in group.headers & best.headers)
        if group is best or found.input or found.output or (same_ids and not found.totals):
            chosen.append(group)
        elif (found.verdict or not group.keyed) and not found.totals:
            notes.append(f"The list under {group.title!r} was left out, as it holds no inputs.")
    return chosen, notes


def _without_summary_lines(lines: list[JsonObject]) -> tuple[list[Json], JsonObject, list[str]]:
    """Takes off a first or a last line that is unlike the others and names no case."""
    around: JsonObject = {}
    notes = []
    for place, which in ((-1, "last"), (0, "first")):
        if len(lines) > 2 and not alike(lines[place], lines[1]):
            found = traits([lines[place]])
            # A line of totals may have an id, but also has a count such as `total_queries`.
            counts = any(counts_cases(key) and holds_cases(key) for key in lines[place])
            shared = lines[place].keys() & lines[1].keys()
            names_a_case = any(map(tells_cases_apart, shared)) and not counts
            if not (found.input or found.output or names_a_case or "error" in lines[place]):
                around |= lines[place]
                lines = lines[:-1] if place else lines[1:]
                notes.append(f"The {which} row was left out, as it is about the whole run.")
    return lines, around, notes


def _facts(around: JsonObject, present: set[str]) -> JsonObject:
    """The time, model and commit that a document states for all its rows."""
    holders = [around, *(around[key] for key in ABOUT_THE_RUN if type(around.get(key)) is dict)]
    facts: JsonObject = {}
    for header, keys in _FACTS.items():
        for key, value in chain.from_iterable(holder.items() for holder in holders):
            if normalised(key) in keys and type(value) is str and keys.isdisjoint(present):
                with suppress(Unreadable):
                    if header != "timestamp" or moment(value):
                        facts.setdefault(header, value)
    return facts


def rows_at(documents: list[JsonObject], paths: str) -> RowGroup:
    """The rows at the paths that a mapping gives."""
    if paths == ".":
        return RowGroup((), documents)
    rows = [
        row
        for document in documents
        for path in paths.split(",")
        for row in _follow(document, tuple(filter(None, path.split("."))))
    ]
    return RowGroup((paths,), rows)


def _follow(value: Json, path: tuple[str, ...]) -> Iterator[JsonObject]:
    if not path and type(value) is list:
        yield from (row for row in value if type(row) is dict)
    elif not path:
        group = as_group(value, ("cases",)) if type(value) is dict else None
        yield from group.rows if group else _follow(value, ("*",))
    elif type(value) is list and path[0] == "*":
        for member in filter(lambda member: type(member) is dict, value):
            children = RowGroup(path[1:], list(_follow(member, path[1:])))
            yield from inherit(member, children, "name") if path[1:] else [member]
    elif type(value) is dict and path[0] == "*":
        if not path[1:] and (figures := bare_figures(value, ("cases",))):
            yield from figures.rows
        for key, member in value.items():
            if isinstance(member, dict | list):
                is_a_row = type(member) is dict and not path[1:]
                rows: Json = [member] if is_a_row else _follow(member, path[1:])
                yield from (labelled(row, key) for row in rows)
    elif type(value) is dict and path[0] in value:
        children = RowGroup(path, list(_follow(value[path[0]], path[1:])))
        if traits([value]).input:
            yield from inherit(value, children)
        else:
            yield from (run_facts(value) | row for row in children.rows)
