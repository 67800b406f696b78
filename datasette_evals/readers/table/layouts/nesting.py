"""Finds the groups of objects in a JSON document that could be its results."""

from dataclasses import replace

from ....model import Json, JsonObject
from .. import headers, vocabulary
from ..grid import KEY
from ..headers import describes_a_run, leaf
from .groups import RowGroup, as_group, labelled, run_facts
from .siblings import joined, without_copies
from .traits import SAMPLE, have_an_outcome, traits

_DEEPEST = 6


def groups_in(value: Json, path: tuple[str, ...] = ()) -> list[RowGroup]:
    """Lists of objects, and objects of objects, that have some outcome."""
    if len(path) > _DEEPEST or not isinstance(value, dict | list):
        return []
    if group := as_group(value, path):
        return [innermost(group)] if have_an_outcome(group.rows) else []
    if not isinstance(value, dict):
        return []
    found = [group for key, inner in value.items() for group in groups_in(inner, (*path, key))]
    shared = run_facts(value)
    return [
        replace(group, rows=[shared | row for row in group.rows]) if shared else group
        for group in joined(without_copies(found), len(path))
    ]


def innermost(group: RowGroup) -> RowGroup:
    """The cases under each variant or the trials under each case, where the rows hold such."""
    inner = (each for row in group.rows[:SAMPLE] for each in _groups_of_row(row))
    wanted = next((each for each in inner if _are_its_results(each, group)), None)
    if wanted is None:
        return group
    label = _label(group.rows)
    settings = _further_labels(group.rows, label) if label else []
    rows: list[JsonObject] = []
    for row in group.rows:
        found = [each.rows for each in _groups_of_row(row) if each.path == wanted.path]
        if found:
            own = {f"{KEY} {key})": f"{key}={row.get(key)}" for key in settings}
            children = inherit(row, replace(wanted, rows=found[0]), label)
            is_labelled = own and f"{KEY})" in children[0]
            rows += [child | own for child in children] if is_labelled else children
        elif row.get(wanted.path[0] if wanted.path else "") != [] or traits([row]).input:
            rows.append(row)  # It may be a case that never ran.
    return RowGroup((*group.path, "*", *wanted.path), rows, group.keyed and wanted.keyed)


def inherit(parent: JsonObject, children: RowGroup, label: str | None = None) -> list[JsonObject]:
    """Trials take on what their case says, and cases only what says whose they are."""
    of_parent, of_children = traits([parent]), traits(children.rows)
    are_tries = bool(children.path) and headers.lists(children.path[-1], vocabulary.TRIES)
    if not of_children.input and (of_parent.input or are_tries or not of_children.name):
        own = (key for key in parent if key not in children.path[:1] and not key.startswith(KEY))
        # A case's own figures are means of its trials, which would count them again.
        kept = (k for k in own if not isinstance(parent[k], int | float) or headers.identifies(k))
        case = {key: parent[key] for key in kept}
        rows = [case | row | ({"id": case["id"]} if "id" in case else {}) for row in children.rows]
    else:
        rows = [run_facts(parent) | row for row in children.rows]
        if label and label in parent:
            rows = [labelled(row, parent[label]) for row in rows]
    for key in filter(lambda key: key.startswith(KEY), parent):
        rows = [labelled(row, parent[key]) for row in rows]
    return rows


def _groups_of_row(row: JsonObject) -> list[RowGroup]:
    nested = {key: value for key, value in row.items() if isinstance(value, dict | list)}
    return groups_in(nested) if nested else []


def _are_its_results(inner: RowGroup, outer: RowGroup) -> bool:
    """Whether the inner rows are results, and not one result's checks, passages or turns."""
    child, parent = traits(inner.rows), traits(outer.rows)
    name = leaf(next((step for step in reversed(inner.path) if step != "*"), ""))
    if child.totals or inner.is_part:
        return False
    if name == "assertion_results":  # Jest and Vitest call a file's tests so.
        return "title" in inner.headers
    if child.input and not parent.input:
        return not parent.output
    is_a_suite = not parent.input and name.endswith(("cases", "tests"))
    if parent.output or (parent.verdict and not is_a_suite):
        return False  # The harness has folded whatever is inside into a result of its own.
    if inner.keyed:  # Variants side by side in a case are columns, which come later.
        labels = [str(row[f"{KEY})"]) for row in inner.rows if f"{KEY})" in row]
        bare = not (parent.input or parent.name) and (outer.keyed or headers.holds_rows(name))
        return bare and not any(map(headers.names_a_metric, labels))
    if child.output or child.one_try or headers.lists(name, vocabulary.TRIES):
        return True
    return headers.holds_rows(name) and (child.input or not parent.input)


def _further_labels(rows: list[JsonObject], label: str) -> list[str]:
    """The settings that tell apart the holders whose label is the same, such as `rerank: true`."""
    found = [label]

    def variety(keys: list[str]) -> int:
        return len({repr([row.get(key) for key in keys]) for row in rows})

    for key, value in rows[0].items():
        is_setting = type(value) in (bool, str) and not headers.names_an_outcome(key)
        if is_setting and not describes_a_run(key) and variety([*found, key]) > variety(found):
            found.append(key)
    return found[1:]


def _label(rows: list[JsonObject]) -> str | None:
    """The key that says which variant or category each of these holders is."""
    says_which = {"name", "id"} | vocabulary.VARIES | vocabulary.GROUPS
    for key in rows[0]:
        if headers.words(key)[-1] in says_which and not describes_a_run(key):
            labels = [row.get(key) for row in rows]
            if all(isinstance(each, str | int | float) for each in labels) and len({*labels}) > 1:
                return key
    return None
