"""Step 5: checks a reading against the totals that the file itself states."""

from collections import Counter
from collections.abc import Callable, Iterator

from ...model import Json, JsonObject, Result
from .ambiguity import Ambiguity
from .grid import Grid
from .headers import counts_cases, holds_totals, normalised, singular, words
from .vocabulary import CASES, HOW_MANY, MEANS, PASSES


def averaged(summary: JsonObject) -> set[str]:
    """The names of the columns whose means the summary gives."""
    means = (words(key) for key, value in _figures(summary) if type(value) is float)
    return {"_".join(word for word in key if word not in MEANS | {"rate"}) for key in means}


def stated_passes(summary: JsonObject) -> set[int]:
    return _counts(summary, _counts_passes)


def check(grid: Grid, results: list[Result]) -> None:
    totals, passes = _counts(grid.summary, counts_cases), stated_passes(grid.summary)
    statuses = Counter(result.status for result in results)
    one_variant = len({result.variant for result in results}) == 1
    if totals and min(totals) > len(results) and statuses["passed"] not in passes:
        question = f"It states a total of {min(totals):,}, but lists {len(results):,} results."
    elif (
        passes
        and one_variant
        and len(results) in totals
        and statuses["passed"] + statuses["failed"]
        and statuses["passed"] not in passes
    ):
        question = (
            f"It states that {min(passes):,} passed, but its rows show {statuses['passed']:,}."
        )
        question += " If another column is the verdict, name it with --column status=HEADER."
    elif statuses["passed"] == len(results) and (path := _listed_failures(grid.summary)):
        question = (
            f"All its rows under {grid.title!r} passed, but it lists failures under {path!r}."
        )
    else:
        return
    raise Ambiguity(question, {"cases": grid.title}, grid.columns)


def _listed_failures(value: JsonObject, depth: int = 1) -> str | None:
    """The path to a list of failed cases, if there is one."""
    for key, inner in value.items():
        if (
            type(inner) is list
            and dict in map(type, inner)
            and {"failures", "failed"} & {*words(key)}
        ):
            return key
        is_case = type(inner) is dict and not PASSES.isdisjoint(inner)
        if (
            depth
            and type(inner) is dict
            and not is_case
            and (path := _listed_failures(inner, depth - 1))
        ):
            return f"{key}.{path}"
    return None


def _counts_passes(key: str) -> bool:
    """Such as `passed`, `num_passed` and `test_cases_passed`."""
    rest = {word for word in words(key) if singular(word) not in HOW_MANY | CASES}
    return len(rest) == 1 and rest <= PASSES | {"passes"}


def _counts(summary: JsonObject, is_wanted: Callable[[str], bool]) -> set[int]:
    return {n for key, n in _figures(summary) if type(n) is int and is_wanted(key)}


def _figures(summary: JsonObject, depth: int = 2) -> Iterator[tuple[str, Json]]:
    for key, value in summary.items():
        if type(value) is not dict:
            yield normalised(key), value
        elif depth and (holds_totals(key) or normalised(key) == "metrics"):
            yield from _figures(value, depth - 1)
