"""Accounts for the whole of a JSON document: each judged case is read, and read only once."""

from collections.abc import Iterator
from itertools import combinations, islice

from ....model import Json, JsonObject, Result
from .. import cells, headers, vocabulary
from ..ambiguity import Ambiguity
from ..grid import Grid
from ..headers import leaf, words
from .documents import rows_at
from .groups import RowGroup
from .traits import SAMPLE, tells_cases_apart, traits

_MOST_KEYS = 200


def doubt(document: Json, grids: list[Grid], results: list[Result]) -> Ambiguity | None:
    """`results` were read from `grids`. There may be none."""
    known = {text for result in results for text in (result.case.name, result.case.input) if text}
    for grid in grids:
        known.update(str(x) for h in grid.columns if tells_cases_apart(h) for x in grid.columns[h])
    if len(results) > 1 and grids[0].title[0] in ".*" and _is_known(document, known):
        return None  # It is the first of many lines.
    read = ",".join(grid.title for grid in grids)
    statuses = {result.status for result in results}
    is_unjudged = statuses == {"unscored"} and not any(result.scores for result in results)
    found = []
    for group in _items(document, (), known):
        is_read = _is_known(group.rows[0], known, deeply=True)
        is_failure = {"failed", "failures"} & {*words(group.title)}
        if is_failure and (statuses == {"unscored"} or (statuses == {"passed"} and not is_read)):
            question = f"None of its rows failed, but it lists failures under {group.title!r}."
            if len(rows_at([document], read).rows) < len(grids[0].places):
                read += f",{group.title}"  # Its rows were joined to the others.
            return Ambiguity(question, {"cases": read}, grids[0].columns)
        if is_unjudged and traits(group.rows).verdict and group.title not in read.split(","):
            question = f"Its verdicts under {group.title!r} stand apart from its cases."
            advice = "Put each into its case's row, or import the cases without them."
            return Ambiguity(f"{question} {advice}", {"cases": read}, grids[0].columns)
        is_part = results and group.is_part
        if not (is_read or is_part) and _is_a_judged_case(group.rows[0], bool(results)):
            found.append(group)
    if not found:
        return _read_twice(grids)
    # Lists whose paths differ in some keys are those of variants or of categories.
    paths = [group.path for group in found if len(group.path) == len(found[0].path)]
    path = ".".join(keys[0] if len(set(keys)) == 1 else "*" for keys in zip(*paths, strict=True))
    question = f"It has results under {path!r}, but they may be parts of cases."
    if read:
        question += f" Its other results are under {read!r}. To import both, put a comma between."
    return Ambiguity(question, {"cases": read or path}, found[0].rows[0])


def _read_twice(grids: list[Grid]) -> Ambiguity | None:
    """Lists with the same ids may be cases and their details, unless each has its own outputs."""
    for one, other in combinations(grids, 2):
        shared = one.columns.keys() & other.columns.keys()
        ids = [h for h in shared if headers.names_one_case(h)]
        are_same = any({*map(str, one.columns[h])} == {*map(str, other.columns[h])} for h in ids)
        if are_same and headers.usual("output").isdisjoint(map(leaf, shared)):
            question = f"It lists the same cases under {one.title!r} and {other.title!r}."
            return Ambiguity(question, {"cases": one.title}, one.columns)
    return None


def _items(value: Json, path: tuple[str, ...], known: set[str]) -> Iterator[RowGroup]:
    """The first items of each list, but for those that are part of a case."""
    for key, inner in islice(value.items(), _MOST_KEYS) if type(value) is dict else ():
        if key not in known:
            yield from _items(inner, (*path, key), known)
    for item in value[:SAMPLE] if type(value) is list else ():
        if type(item) is dict:
            yield RowGroup(path, [item])
            if not (_is_known(item, known) or traits([item]).input):
                yield from _items(item, (*path, "*"), known)


def _is_known(value: Json, known: set[str], deeply: bool = False) -> bool:
    """Whether it has the name or the input of a case, or `deeply` holds something that has."""
    if type(value) is list:
        return deeply and any(_is_known(item, known, deeply) for item in value[:SAMPLE])
    return type(value) is dict and any(
        _is_known(inner, known, deeply) or (deeply and key in known)
        if isinstance(inner, dict | list)
        else (type(inner) is str or tells_cases_apart(key)) and str(inner).strip() in known
        for key, inner in islice(value.items(), _MOST_KEYS)
    )


def _is_a_judged_case(item: JsonObject, is_beside_results: bool) -> bool:
    """A line of a summary has figures too, and a check of the whole run has a threshold."""
    found = traits([item])
    own = {k: x for k, x in item.items() if not (headers.never_a_score(k) or tells_cases_apart(k))}
    figures = [key for key in item if type(item[key]) in (int, float)]
    has_scores = any(
        leaf(key) in vocabulary.HOLDS_SCORES and type(item[key]) is dict for key in item
    )
    metrics = [*filter(headers.names_a_metric, figures)]
    has_id = any(words(key)[-1] in vocabulary.IDS and headers.names_one_case(key) for key in item)
    has_verdict = is_beside_results and any(
        cells.says_pass_or_fail(cell) or (type(cell) is bool and leaf(key) in vocabulary.PASSES)
        for key, cell in own.items()
    )
    if found.output:
        return found.verdict or bool(metrics)
    if found.input or has_id:
        return has_verdict or has_scores or any(map(headers.names_an_eval_metric, metrics))
    return has_verdict and found.name and not figures
