"""Gives each variant a row of its own, where one row holds several: `old_f1` and `new_f1`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ....model import Json
from .. import headers, vocabulary
from ..grid import VARIANT, Grid
from ..headers import leaf, normalised, usual, words
from ..kinds import is_prose, kind
from ..vocabulary import ANSWERS, ASKS, DERIVED, EXPECTS, HOLDS_SCORES, SCORE_PARTS

_BREAK = re.compile(f"{headers.STEP.pattern}|[_ ]+")
_NO_VARIANT = (EXPECTS | ANSWERS | ASKS | HOLDS_SCORES | DERIVED) - {"prompt"}
_EFFORT = usual("latency_s", "latency_ms", "cost_usd") | vocabulary.TIME_WITHOUT_UNIT
_ALONE = {"verdict": "passed", "truth": "passed", "number": "score"}  # A variant's only column.

Columns = dict[str, str]  # One variant's headers, by what is left of each without its name.


def one_row_a_variant(grid: Grid, named: str | None) -> Grid:
    """`named` is the user's list of the variants."""
    if named:
        variants = {name: _columns_of(grid, name) for name in named.split(",")}
    else:
        variants = _find(grid)
    return _stacked(grid, variants) if variants and all(variants.values()) else grid


def _find(grid: Grid) -> dict[str, Columns]:
    if any(normalised(h) in usual("status") and kind(x) != "text" for h, x in grid.columns.items()):
        return {}  # One verdict judges the whole row.
    names_by_rest = defaultdict(list)
    for header in grid.columns:
        for name, rest in _cuts(header):
            if _could_be_a_variant(name) and _is_outcome(grid, header, rest):
                names_by_rest[rest].append(name)
    rivals = dict.fromkeys(tuple(dict.fromkeys(names)) for names in names_by_rest.values())
    found = [{name: _columns_of(grid, name) for name in names} for names in rivals if names[1:]]
    return max(
        (variants for variants in found if _are_variants(grid, variants)),
        key=lambda variants: len(variants) * len(_shared(variants)),
        default=_headed_by_systems(grid),
    )


def _headed_by_systems(grid: Grid) -> dict[str, Columns]:
    """Columns of verdicts under headers such as `gpt-4o` and `claude`."""
    names = (h for h in grid.columns if words(h)[-1] not in SCORE_PARTS)
    found = [h for h in names if headers.names_a_system(h) and kind(grid.columns[h]) == "verdict"]
    return {header: _columns_of(grid, header) for header in found} if len(found) > 1 else {}


def _cuts(header: str) -> Iterator[tuple[str, str]]:
    """Each way to take a name off the start or the end. A nested key is never cut in two."""
    nested = len(headers.steps(header)) > 1
    for gap in _BREAK.finditer(header):
        before, after = header[: gap.start()], header[gap.end() :]
        if before and after and (gap[0] == "." or not nested):
            yield before, after
            yield after, before


def _columns_of(grid: Grid, name: str) -> Columns:
    if name in grid.columns and (own := kind(grid.columns[name])) in _ALONE:
        return {_ALONE[own]: name}
    holding = [header for header in grid.columns if name in header]
    # Once the variant is known, `old_metrics.f1` is its `metrics.f1`.
    nested = {h.removeprefix(f"{name}_"): h for h in holding if h.startswith(f"{name}_")}
    return {rest: h for h in holding for cut, rest in _cuts(h) if cut == name} | {
        rest: header for rest, header in nested.items() if len(headers.steps(header)) > 1
    }


def _shared(variants: dict[str, Columns]) -> list[str]:
    first, *others = variants.values()
    return [rest for rest in first if all(rest in columns for columns in others)]


def _could_be_a_variant(name: str) -> bool:
    is_a_part = words(name)[-1] in SCORE_PARTS or words(name)[-1].isdigit()
    is_free = _NO_VARIANT.isdisjoint(headers.path_words(name)) and not is_a_part
    return (is_free or headers.names_a_system(name)) and not headers.names_an_outcome(name)


def _is_outcome(grid: Grid, header: str, rest: str) -> bool:
    if leaf(rest) in usual("output"):
        return True
    if not headers.names_an_outcome(rest) and leaf(rest) not in ("result", "status"):
        return False
    return kind(grid.columns[header]) in ("number", "truth", "verdict", "blank")


def _are_variants(grid: Grid, variants: dict[str, Columns]) -> bool:
    """Metrics stand side by side too, but they judge one answer; variants each have their own."""
    shared, first = _shared(variants), next(iter(variants.values()))
    for rest in shared:
        asked = [grid.columns[columns[rest]] for columns in variants.values()]
        # A longer header, such as `expected_facts_found`, judges the answer.
        expects = len(words(rest)) < 3 and not EXPECTS.isdisjoint(words(rest))
        is_asked = expects or leaf(rest) in usual("input")
        if is_asked and asked.count(asked[0]) < len(asked):
            return False
    own = {header for columns in variants.values() for header in columns.values()}
    if any(normalised(header) in usual("output") - {"answer"} for header in {*grid.columns} - own):
        return False
    if outputs := [rest for rest in shared if leaf(rest) in usual("output")]:
        # Beside an `answer` in words, `answer_has_link` and `answer_url_count` describe it.
        kinds = {kind(grid.columns[of[rest]]) for of in variants.values() for rest in outputs}
        if "text" not in kinds and any(is_prose(grid.columns.get(rest, [])) for rest in outputs):
            return False
        # Outputs that are judged together are the parts of one answer.
        judged_apart = any(map(headers.names_an_outcome, shared)) or len(shared) > 2
        return judged_apart or not any(map(headers.names_an_outcome, {*grid.columns} - own))
    if "answer" in map(normalised, grid.columns) or "passed" in map(leaf, {*grid.columns} - own):
        return False  # There is one answer, which several judges may have graded.
    if any(headers.names_a_system(headers.steps(name)[-1]) for name in variants):
        return True
    # A verdict beside its score is one judgement, and not two.
    parts = SCORE_PARTS.keys() | (vocabulary.SUCCEEDS if "score" in shared else set())
    measured = [
        rest
        for rest in shared
        if words(rest)[-1] not in parts
        and kind(grid.columns[first[rest]]) in ("number", "truth")
        and not headers.never_a_score(rest)
    ]
    others = [r for r in shared if r not in measured and words(r)[-1] not in parts]
    if all(name in grid.columns for name in variants):  # Each is an object of its own.
        return len(measured) > 1 or not _EFFORT.isdisjoint(map(leaf, others))
    return len(measured) > 1 and any(kind(grid.columns[first[r]]) != "number" for r in others)


def _stacked(grid: Grid, variants: dict[str, Columns]) -> Grid:
    shared = set(_shared(variants))
    own = {header for columns in variants.values() for header in columns.values()}
    common = {header: header for header in grid.columns if header not in own | {*variants}}
    # A column that only one variant has keeps its header, so `new_verdict` is not the verdict.
    sources = {
        name: common | {rest if rest in shared else h: h for rest, h in columns.items()}
        for name, columns in variants.items()
    }
    rows = [
        (row, name)
        for row in range(len(grid.places))
        for name, columns in variants.items()
        if any(grid.columns[header][row] is not None for header in columns.values())
        or not any(grid.columns[header][row] is not None for header in own)
    ]
    short = {name: headers.steps(name)[-1] for name in variants}
    columns: dict[str, list[Json]] = {VARIANT: [short[name] for _, name in rows]}
    sparse = set()
    for header in dict.fromkeys(chain.from_iterable(sources.values())):
        cells = {name: grid.columns[of[header]] for name, of in sources.items() if header in of}
        columns[header] = [cells[name][row] if name in cells else None for row, name in rows]
        if any(of.get(header) in {None, *grid.sparse} for of in sources.values()):
            sparse.add(header)
    places = [grid.places[row] for row, _ in rows]
    return replace(grid, columns=columns, places=places, sparse=sparse)
