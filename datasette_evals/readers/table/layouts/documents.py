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
from ..headers import (
    counts_cases,
    holds_cases,
    names_a_metric,
    names_a_system,
    names_an_eval_metric,
    normalised,
    noun,
    words,
)
from ..vocabulary import ABOUT_THE_RUN, FIELDS, GROUPS, IDS, RUN_TIMES, TOTALS
from .footers import mark_totals
from .groups import RowGroup, are_case_keys, as_group, from_columns, labelled, run_facts
from .nesting import groups_in, inherit, innermost
from .siblings import mark_copies, repeats_failures
from .traits import alike, tells_cases_apart, traits

_MOST_LINES_OF_A_SUMMARY = 5
_FACTS = {
    "timestamp": {*chain(*FIELDS["started_at"]), *RUN_TIMES},
    "model": {*FIELDS["model"][0]},
    "git_commit": {*FIELDS["git_commit"][0]},
}
# A run's key must never change. The first release made it without a variant's further settings,
# and from the rows alone where they stand at one of these paths.
_SETTING = re.compile(rf"{re.escape(KEY)} \D")
_KEYED_BY_ROWS = re.compile(r"(\*\.)?(results|rows|records|data)")


def grids(documents: list[Json], path: str | None) -> list[Grid]:
    """`path` says where the rows are, if the user did."""
    for place, document in enumerate(documents, 1):
        if type(document) is not dict:
            raise Unreadable(f"Row {place} is {document!r:.60}, not an object. Remove it.")
    around = documents[0] if len(documents) == 1 else {}
    notes: list[str] = []
    if path and (mapped := _at(documents, path)).rows:
        groups = [mapped]
    elif around and not _is_a_result(around) and (groups := groups_in(around)):
        groups, notes = _chosen(groups)
    elif around and not _could_be_a_case(around):
        groups = [_longest_list(around)]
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


def results_further_down(document: Json) -> Ambiguity | None:
    """For a document whose rows are no results, but hold judged cases somewhere inside them."""
    found = list(_judged_lists(document, ()))
    if not found:
        return None
    # Lists whose paths differ in some keys are those of variants or of categories.
    paths = [group.path for group in found if len(group.path) == len(found[0].path)]
    path = ".".join(keys[0] if len(set(keys)) == 1 else "*" for keys in zip(*paths, strict=True))
    question = f"It has results under {path!r}, but they may be parts of cases."
    return Ambiguity(question, {"cases": path}, found[0].rows[0])


def _judged_lists(value: Json, path: tuple[str, ...]) -> Iterator[RowGroup]:
    if type(value) is dict:
        for key, inner in value.items():
            yield from _judged_lists(inner, (*path, key))
    elif type(value) is list and value and type(first := value[0]) is dict:
        found = traits([first])
        scores = [key for key in first if names_a_metric(key) and type(first[key]) in (int, float)]
        has_id = any(words(key)[-1] in IDS for key in first)
        if (found.output and (found.verdict or scores)) or (
            path and has_id and any(map(names_an_eval_metric, scores))
        ):
            yield RowGroup(path, [first])
        yield from _judged_lists(first, (*path, "*"))


def _longest_list(document: JsonObject) -> RowGroup:
    """For a document with no known outcome anywhere. Its scores may have names of their own."""
    places = [((), document), *(((key,), inner) for key, inner in document.items())]
    groups = [as_group(inner, path) for path, inner in places if isinstance(inner, dict | list)]
    if found := [group for group in groups if group and not group.is_of_failures]:
        best = max(found, key=lambda group: len(group.rows))
        if _could_be_cases(best) or _is_long_list_of_scores(best):
            return best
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


def _chosen(groups: list[RowGroup]) -> tuple[list[RowGroup], list[str]]:
    """The group that is most like results and any that plainly are too, and a note on the rest."""

    def likeness(group: RowGroup) -> tuple[bool, ...]:
        found = traits(group.rows)
        listed = group.is_called_cases or not group.keyed
        return not found.totals, found.input, found.output, listed, found.verdict

    best = max(groups, key=lambda group: (likeness(group), len(group.rows)))
    if best.is_of_failures:
        raise Ambiguity(
            f"Its only rows are under {best.title!r}, so the cases that passed may be missing.",
            {"cases": best.title},
            sorted(best.headers),
        )
    if not _could_be_cases(best) and not _is_long_list_of_scores(best):
        raise Ambiguity(
            f"What stands under {best.title!r} looks like a summary, with no line for each case.",
            {"cases": best.title},
            sorted(best.headers),
            HoldsResults.NO,
        )
    if not _could_be_cases(best):
        question = f"The figures under {best.title!r} could be those of cases, or a summary."
        raise Ambiguity(question, {"cases": best.title}, sorted(best.headers), HoldsResults.PERHAPS)
    chosen, notes = [], []
    for group in groups:
        found = traits(group.rows)
        same_ids = found.name and any(key.endswith("id") for key in group.headers & best.headers)
        if group is best or found.input or found.output or (same_ids and not found.totals):
            chosen.append(group)
        elif (found.verdict or not group.keyed) and not found.totals:
            notes.append(f"The list under {group.title!r} was left out, as it holds no inputs.")
    return chosen, notes


def _could_be_cases(group: RowGroup) -> bool:
    """Figures under `q1` and `q2` are cases; under `easy` and `hard` they are a summary."""
    found = traits(group.rows)
    if group.is_called_cases or found.input or found.output or found.verdict:
        return True
    if found.totals or not group.keyed:
        return not found.totals
    return any(
        are_case_keys(str(row.get(key)) for row in group.rows)
        for key in group.headers
        if key.startswith(KEY)
    )


def _is_long_list_of_scores(group: RowGroup) -> bool:
    """A summary has few lines, or counts its cases, or is keyed by systems, metrics or groups."""
    keys = {str(row.get(f"{KEY})")) for row in group.rows}
    figures = [cell for row in group.rows for key, cell in row.items() if not key.startswith(KEY)]
    return (
        len(keys) > _MOST_LINES_OF_A_SUMMARY
        and not traits(group.rows).totals
        and not any(noun(step) in GROUPS | TOTALS for step in group.path)
        and not any(names_a_system(key) or names_a_metric(key) for key in keys)
        and all(
            cell is None or (isinstance(cell, int | float) and 0 <= cell <= 10) for cell in figures
        )
    )


def _without_summary_lines(lines: list[JsonObject]) -> tuple[list[Json], JsonObject, list[str]]:
    """Takes off a first or a last line that is unlike the others and names no case."""
    around: JsonObject = {}
    notes = []
    for place, which in ((-1, "last"), (0, "first")):
        if len(lines) > 2 and not alike(lines[place], lines[1]):
            found = traits([lines[place]])
            names_a_case = any(
                tells_cases_apart(key) for key in lines[place].keys() & lines[1].keys()
            )
            if any(counts_cases(key) and holds_cases(key) for key in lines[place]):
                names_a_case = False  # It has an id, but also a count such as `total_queries`.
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


def _at(documents: list[JsonObject], paths: str) -> RowGroup:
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
        for key, member in value.items():
            if isinstance(member, dict | list):
                rows = (
                    [member] if type(member) is dict and not path[1:] else _follow(member, path[1:])
                )
                yield from (labelled(row, key) for row in rows)
    elif type(value) is dict and path[0] in value:
        children = RowGroup(path, list(_follow(value[path[0]], path[1:])))
        if traits([value]).input:
            yield from inherit(value, children)
        else:
            yield from (run_facts(value) | row for row in children.rows)
