"""A group is JSON objects of one kind: a list's items, an object's members or a data frame."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

from ....model import Json, JsonObject
from .. import cells, headers, vocabulary
from ..grid import KEY
from ..headers import describes_a_run, known_among, leaf, normalised, singular, words
from ..kinds import is_prose
from ..vocabulary import GROUPS, TOTALS, VARIES
from .traits import SAMPLE, alike, leaves, traits


@dataclass
class RowGroup:
    path: tuple[str, ...]  # `*` stands for any key.
    rows: list[JsonObject]
    keyed: bool = False  # The rows are the members of an object, and not the items of a list.

    @property
    def title(self) -> str:
        return ".".join(self.path) or ("*" if self.keyed else ".")

    @property
    def is_of_failures(self) -> bool:
        """Whether its name says that it holds only the cases that went wrong."""
        return bool(self.path and vocabulary.WENT_WRONG & {*words(self.path[-1])})

    @property
    def is_part(self) -> bool:
        """Whether its name says that it holds the checks or the steps of one result."""
        holds_scores = bool(self.path) and leaf(self.path[-1]) in vocabulary.HOLDS_SCORES
        return holds_scores or any(headers.lists(k, vocabulary.PARTS) for k in self.path)

    @property
    def is_called_cases(self) -> bool:
        return any(map(headers.holds_cases, self.path))

    @property
    def headers(self) -> set[str]:
        return set(chain.from_iterable(self.rows[:SAMPLE]))

    @property
    def could_be_cases(self) -> bool:
        """Figures under `q1` and `q2` are cases; under plain names they may be a summary."""
        found = traits(self.rows)
        if self.is_called_cases or found.input or found.output or found.verdict:
            return True
        keys = (key for key in self.headers if key.startswith(KEY))
        has_ids = any(are_case_keys(str(row.get(key)) for row in self.rows) for key in keys)
        return not found.totals and (has_ids or not self.keyed)

    def could_be_scores(self, file_name: str) -> bool:
        """A summary says so, or counts its cases, or is keyed by systems, metrics or groups."""
        labels = {str(row.get(f"{KEY})")) for row in self.rows}
        own = {k: x for row in self.rows for k, x in leaves(row, 2) if not k.startswith(KEY)}
        around = {*map(headers.noun, (*self.path, file_name.partition(".")[0]))}
        if around & (GROUPS | TOTALS | VARIES) or traits([own]).totals:
            return False
        numbers = (k for k in own if type(own[k]) in (int, float) and not headers.never_a_score(k))
        figures = {key for key in numbers if 0 <= own[key] <= (100 if key == "score" else 10)}
        rest = (key for key in own.keys() - figures if type(own[key]) is not dict)
        has_metric = any(headers.names_an_eval_metric(k) for k in own if type(own[k]) is not str)
        is_judged = has_metric or (figures and all(map(headers.never_a_score, rest)))
        return bool(is_judged) and 3 * sum(map(headers.names_no_case, labels)) < len(labels)


def as_group(value: Json, path: tuple[str, ...]) -> RowGroup | None:
    if type(value) is list:
        # A null is refused later, as a row that names no case.
        rows: list[Json] = [{} if row is None else row for row in value]
        return RowGroup(path, rows) if rows and all(type(row) is dict for row in rows) else None
    if rows := from_columns(value):
        return RowGroup(path, rows)
    if (header := _header_of_cells(value, path)) is not None:
        return RowGroup(path, [labelled({header: cell}, key) for key, cell in value.items()])
    shared = run_facts(value)
    rows = [shared | labelled(row, key) for key, row in _members(value).items()]
    return RowGroup(path, rows, keyed=True) if rows else None


def bare_figures(value: Json, path: tuple[str, ...]) -> RowGroup | None:
    """An object of nothing but truths or grades, under keys that may or may not be cases."""
    found = [*value.values()] if type(value) is dict else []
    if len(found) < 2 or not {*map(type, found)} <= {int, float, bool}:
        return None
    is_named = path and (headers.holds_rows(path[-1]) or leaf(path[-1]) in vocabulary.HOLDS_SCORES)
    top = 100 if is_named or are_case_keys(value) else 10
    could_grade = is_named or not (path or found == [*range(len(found))])  # Those are numbered.
    are_grades = could_grade and all(0 <= cell <= top for cell in found)
    rows = [labelled({"score": cell}, key) for key, cell in value.items()]
    return RowGroup(path, rows, keyed=True) if are_grades or {*map(type, found)} == {bool} else None


def from_columns(value: JsonObject) -> list[JsonObject]:
    """The rows of a data frame that was saved as pandas' `split`, or one column after another."""
    names, data = value.get("columns"), value.get("data")
    if type(names) is list and type(data) is list:
        if all(type(row) is list and len(row) == len(names) for row in data):
            return [dict(zip(map(str, names), row, strict=True)) for row in data]
        return []
    columns: list[Json] = list(value.values())
    if len(known_among(value, {})) < 2:
        return []
    if all(type(each) is dict and each.keys() == columns[0].keys() for each in columns):
        columns = [[each[index] for index in columns[0]] for each in columns]
    if not all(type(each) is list and len(each) == len(columns[0]) for each in columns):
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def are_case_keys(keys: Iterable[str]) -> bool:
    """Whether the keys are ids such as `q1` or questions, unlike `easy`, `gpt-4` or `recall@5`."""
    some = list(islice(keys, SAMPLE))
    return is_prose(some) or all(
        re.search(r"[\d?]", key)
        and not (headers.names_a_system(key) or headers.names_an_outcome(key))
        for key in some
    )


def labelled(row: JsonObject, label: Json) -> JsonObject:
    """The row with one more column, for the key or the name that it stood under."""
    taken = sum(key.startswith(KEY) for key in row)
    return {f"{KEY} {taken + 1})" if taken else f"{KEY})": label} | row


def run_facts(holder: JsonObject) -> JsonObject:
    """Beside the rows there is often configuration, of which only named fields are copied."""
    return {k: x for k, x in holder.items() if describes_a_run(k) and type(x) not in (dict, list)}


def _members(value: JsonObject) -> dict[str, JsonObject]:
    """The members of an object that is keyed by case or by variant, else nothing."""
    members: JsonObject = {
        key: inner
        for key, inner in value.items()
        if isinstance(inner, dict | list) and inner and not _is_summary(key, inner)
    }
    objects = list(members.values())
    if not objects or any(type(inner) is list for inner in objects):
        return {}
    shapes = list(map(_shape, objects[:SAMPLE]))
    similar = max(([other for other in shapes if alike(shape, other)] for shape in shapes), key=len)
    are_alike = len(similar) > 1 and 2 * len(similar) >= len(shapes)
    if not are_alike and not all(traits([inner]).input for inner in objects):
        return {}
    # A case that raised an error may have little else.
    usual = {"error"}.union(*similar)
    return {key: inner for key, inner in members.items() if not usual.isdisjoint(inner)}


def _is_summary(key: str, value: Json) -> bool:
    """A case may be named `summary` too."""
    if singular(normalised(key)) not in vocabulary.NO_CASES:
        return False
    found = traits([value] if type(value) is dict else [])
    return not (found.input or found.output or (found.verdict and "total" not in value))


def _shape(value: JsonObject) -> set[str]:
    objects = (key for key in value if type(value[key]) is dict)
    return {*value, *(f"{key}.{inner}" for key in objects for inner in value[key])}


def _header_of_cells(value: JsonObject, path: tuple[str, ...]) -> str | None:
    """For an object that gives each case a bare verdict or figure, as in `{"q1": "pass"}`."""
    found: list[Json] = list(value.values())
    if not found or not all(isinstance(cell, str | int | float) for cell in found):
        return None
    is_named = bool(path) and headers.holds_rows(path[-1])
    has_cases = len(found) > 1 and len(path) < 2 and are_case_keys(value)
    if all(isinstance(cell, bool | str) and cells.status(cell) for cell in found):
        says_pass = not path and len(found) > 1 and all(map(cells.says_pass_or_fail, found))
        return "passed" if is_named or says_pass else "score" if has_cases and not path else None
    is_of_scores = not path or is_named or leaf(path[-1]) in vocabulary.HOLDS_SCORES
    are_scores = all(type(cell) in (int, float) and 0 <= cell <= 10 for cell in found)
    return "score" if has_cases and is_of_scores and are_scores else None
