"""The results of any harness: CSV, TSV, Excel, JSON or JSON Lines, read by their structure.

A file goes through five steps, which `_runs` and `read_mapped` call in this order:

1. `layouts` finds the rows, wherever they stand, and gives their cells as a `Grid`.
2. `roles` decides what each column is: the case's name, the verdict, a score and so on.
3. `evidence` decides whether the rows are results at all, or a data set or a summary.
4. `records` makes results of the rows, and runs of the results.
5. `doubts` and `layouts.unread` check the reading against all that the file holds besides.

A step that meets two possible readings raises an `Ambiguity`, and the user gets the command that
settles it. The steps share `headers` for what a header says, and `kinds`, `cells`, `numbers` and
`times` for what cells hold. Every word that any of them knows is in `vocabulary`.
"""

from collections.abc import Iterable, Iterator, Mapping

from ...errors import NoRuns
from ...model import JsonObject, Run
from ..file_names import time_in_name
from ..source import Source
from . import doubts, evidence
from .ambiguity import Ambiguity, HoldsResults
from .grid import Grid
from .layouts import documents, files, paths, unread
from .layouts.files import first_headers, recognises
from .layouts.side_by_side import one_row_a_variant
from .records.results import results
from .records.runs import runs
from .roles import find_roles
from .roles.mapping import check_fields
from .roles.notes import notes

__all__ = ["first_headers", "read", "read_mapped", "recognises"]

_OUTCOME_FIELDS = {"score", "check", "status", "output"}


def read(source: Source) -> Iterator[Run]:
    return read_mapped(source, {})


def read_mapped(
    source: Source, of_tool: Mapping[str, str], rows: Iterable[JsonObject] | None = None
) -> Iterator[Run]:
    """Reads a known tool's file by a mapping like that of --column, whose paths it may lack.

    `rows` stand in for the file's own, where those need more than a mapping can say.
    """
    check_fields(source.options.columns)
    cases = {**of_tool, **source.options.columns}.get("cases")
    try:
        grids = files.grids(source, cases) if rows is None else documents.grids(list(rows), ".")
        yield from _runs_of_all(source, grids, of_tool)
    except Ambiguity as ambiguity:
        if ambiguity.holds_results is not HoldsResults.YES:
            ambiguity = unread.doubt(source.first, [], []) or ambiguity
        raise ambiguity.refusal(source) from None


def _runs(source: Source, as_written: Grid, of_tool: Mapping[str, str]) -> list[Run]:
    if as_written.left_out and not as_written.cases().places:
        return []
    of_user = source.options.columns
    grid = paths.opened(as_written.cases())
    # A mapping that names outcomes speaks of the columns as they are, so they stay side by side.
    if "variants" in of_user or not (of_tool or _OUTCOME_FIELDS & {*of_user}):
        grid = one_row_a_variant(grid, of_user.get("variants"))
    roles = find_roles(grid, of_user, of_tool)
    if not of_tool and of_user.get("cases") != grid.title:
        evidence.check(roles, source.name)
    doubts.check_roles(roles)
    rows = results(roles)
    found = list(runs(roles, rows, as_written, time_in_name(source.name)))
    if not of_tool:
        doubts.check_results(roles, rows, [result for run in found for result in run.results])
        source.notes += notes(roles)
    source.notes += grid.notes
    return found


def _runs_of_all(source: Source, grids: list[Grid], of_tool: Mapping[str, str]) -> list[Run]:
    """A file with several tables of results, such as sheets, has a suite for each."""
    found: dict[str, list[Run]] = {}
    left_out: dict[str, Ambiguity] = {}
    for grid in grids:
        try:
            found[grid.title] = _runs(source, grid, of_tool)
        except Ambiguity as ambiguity:
            if ambiguity.holds_results is HoldsResults.YES:
                raise
            left_out[grid.title] = ambiguity
    if not found:
        likeliest = max(left_out.values(), key=lambda each: each.holds_results, default=None)
        raise likeliest or NoRuns("an empty workbook")
    for title in (title for title in left_out if left_out[title].holds_results):
        question = f"Beside its results, {title!r} has figures that could be scores too."
        raise Ambiguity(question, {"cases": ",".join(found)}, left_out[title].headers)
    if source.first and not of_tool and "cases" not in source.options.columns:
        read = [result for each in found.values() for run in each for result in run.results]
        if doubt := unread.doubt(source.first, [g for g in grids if found.get(g.title)], read):
            raise doubt
    source.notes += [f"{title!r} was left out, as it holds no results." for title in left_out]
    if len(found) > 1:
        for title, of_grid in found.items():
            for run in of_grid:
                if sum(map(bool, found.values())) > 1:
                    run.suite = run.suite or title
                run.content = f"{run.content} {title}"
                run.ids = [f"{own_id} {title}" for own_id in run.ids]
    return [run for of_grid in found.values() for run in of_grid]
