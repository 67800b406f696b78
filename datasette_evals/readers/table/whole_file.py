"""Reads all the tables of a file, such as its sheets, so that each case counts and counts once."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from ...errors import NoRuns
from ...model import Run
from ..source import Source
from . import headers
from .ambiguity import Ambiguity, HoldsResults
from .grid import Grid
from .layouts import unread
from .layouts.traits import alike


class Reading(NamedTuple):
    grid: Grid
    runs: list[Run]
    notes: list[str]


Read = Callable[[Grid], Reading]


def runs(source: Source, grids: list[Grid], read: Read, *, is_checked: bool) -> list[Run]:
    """Each table of results is a suite. A mapping that says where they are turns the checks off."""
    readings, left_out = _sorted_out(grids, read)
    of_results = [reading for reading in readings if reading.runs]
    if is_checked:
        if (rejoined := _with_parts_joined(grids, of_results)) is not None:
            return runs(source, rejoined, read, is_checked=True)
        _check_the_rest(source, of_results)
    source.notes += [note for reading in of_results for note in reading.notes]
    source.notes += [f"{title!r} was left out, as it holds no results." for title in left_out]
    for reading in of_results if readings[1:] else ():
        _tell_apart(reading, is_a_suite=len(of_results) > 1)
    return [run for reading in of_results for run in reading.runs]


def _sorted_out(grids: list[Grid], read: Read) -> tuple[list[Reading], list[str]]:
    """The tables of results, and the titles of those that plainly hold none."""
    readings, others = [], {}
    for grid in grids:
        try:
            is_a_copy = grid.left_out and not grid.cases().places
            readings.append(Reading(grid, [], []) if is_a_copy else read(grid))
        except Ambiguity as ambiguity:
            if ambiguity.holds_results is HoldsResults.YES:
                raise
            others[grid.title] = ambiguity
    _refuse_if_in_doubt(readings, others)
    return readings, list(others)


def _refuse_if_in_doubt(readings: list[Reading], others: dict[str, Ambiguity]) -> None:
    if not readings:
        likeliest = max(others.values(), key=lambda each: each.holds_results, default=None)
        raise likeliest or NoRuns("an empty workbook")
    for title in (title for title in others if others[title].holds_results):
        question = f"Beside its results, {title!r} has figures that could be scores too."
        titles = ",".join(reading.grid.title for reading in readings)
        raise Ambiguity(question, {"cases": titles}, others[title].headers)


def _check_the_rest(source: Source, readings: list[Reading]) -> None:
    results = [result for reading in readings for run in reading.runs for result in run.results]
    for doubt in unread.doubts(source.first, [reading.grid for reading in readings], results):
        raise doubt


def _tell_apart(reading: Reading, is_a_suite: bool) -> None:
    title = reading.grid.title
    for run in reading.runs:
        run.suite = run.suite or (title if is_a_suite else None)
        run.content = f"{run.content} {title}"
        run.ids = [f"{own_id} {title}" for own_id in run.ids]


def _with_parts_joined(grids: list[Grid], readings: list[Reading]) -> list[Grid] | None:
    """Two tables may each hold a part of the same results, such as their answers and scores."""
    for one, other in combinations((reading.grid for reading in readings), 2):
        if header := _shared_id(one, other):
            joined = _joined(one.cases(), other.cases(), header)
            return [joined if grid is one else grid for grid in grids if grid is not other]
    return None


def _shared_id(one: Grid, other: Grid) -> str | None:
    """Tables with the same columns, or with an output each, are two systems' results."""
    shared = [header for header in one.columns if header in other.columns]
    have_outputs = not headers.usual("output").isdisjoint(map(headers.leaf, shared))
    if have_outputs or (one.delimiter and alike(one.columns, other.columns)):
        return None
    ids = filter(headers.names_one_case, shared)
    return next((h for h in ids if _labels(one, h) == _labels(other, h)), None)


def _labels(grid: Grid, header: str) -> set[str]:
    return set(map(str, grid.cases().columns[header]))


def _joined(one: Grid, other: Grid, header: str) -> Grid:
    rows = {str(label): row for row, label in enumerate(other.columns[header])}
    in_order = other.only([rows[str(label)] for label in one.columns[header]])
    shared = one.columns.keys() & other.columns.keys()
    agree = all(one.columns[each] == in_order.columns[each] for each in shared)
    if not (agree and len(rows) == len(one.places) == len(other.places)):
        question = f"It lists the same cases under {one.title!r} and {other.title!r}."
        raise Ambiguity(question, {"cases": one.title}, one.columns)
    return replace(
        one,
        columns=one.columns | in_order.columns,
        sparse=one.sparse | other.sparse,
        left_out=set(),
        notes=[*one.notes, f"{other.title!r} was joined to {one.title!r} by {header!r}."],
    )
