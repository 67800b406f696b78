"""The results of any harness: CSV, TSV, Excel, JSON or JSON Lines, read by their structure.

A table goes through five steps, which `read_mapped` and `_runs` call in this order:

1. `layouts` finds the rows, wherever they stand, and gives their cells as a `Grid`.
2. `roles` decides what each `Column` is: the case's name, the verdict, a score and so on.
3. `evidence` decides whether the rows are results at all, or a data set or a summary.
4. `records` makes results of the rows, and runs of the results.
5. `doubts` checks the reading against the rest of the table, and `whole_file` against the file.

A step that meets two possible readings raises an `Ambiguity`, and the user gets the command that
settles it. The steps share `headers` for what a header says, and `kinds`, `cells`, `numbers` and
`times` for what cells hold. The words that they know are in `vocabulary`.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from ...model import JsonObject, Run
from ..file_names import time_in_name
from ..source import Source
from . import doubts, evidence, whole_file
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
        read_one = partial(_runs, source, of_tool)
        yield from whole_file.runs(source, grids, read_one, is_checked=not (of_tool or cases))
    except Ambiguity as ambiguity:
        if ambiguity.holds_results is not HoldsResults.YES:  # They may stand deeper down.
            ambiguity = next(unread.doubts(source.first, [], []), ambiguity)
        raise ambiguity.refusal(source) from None


def _runs(source: Source, of_tool: Mapping[str, str], as_written: Grid) -> whole_file.TableReading:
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
    found = runs(roles, rows, as_written, time_in_name(source.name))
    if of_tool:
        return whole_file.TableReading(as_written, found, grid.notes)
    doubts.check_results(roles, rows, [result for run in found for result in run.results])
    return whole_file.TableReading(as_written, found, [*notes(roles), *grid.notes])
