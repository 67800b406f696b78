"""Makes a result of each row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from ....errors import Unreadable
from ....model import Case, Json, Result, Score, Status
from ...values import count, text
from .. import cells
from ..grid import Grid
from ..headers import leaf
from ..kinds import kind
from ..numbers import amounts, numbers
from ..roles.model import Roles
from ..vocabulary import NO_ERROR, TRUTHS
from .scores import listed_scores, score_columns

# Beside a failing verdict, `status: failed` only repeats it.
_CALL_FAILED = {("errored", "unscored"), ("errored", "failed"), ("failed", "unscored")}
_OUTCOMES = {"status", "error", "output"}
# Not 007 or 1.10, which as numbers would lose digits.
_LOSSLESS_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,]([0-9]*[1-9]|0))?")


def labels(roles: Roles, field: str) -> list[str | None]:
    if field not in roles.fields:
        return [None] * len(roles.grid.places)
    return cells.labels(roles.grid.columns[roles.fields[field]])


def results(roles: Roles) -> list[Result]:
    questions = labels(roles, "input")
    cases = map(Case, _names(roles, questions), questions)
    found = [Result(case, "unscored") for case in cases]
    for row, result in enumerate(found):
        if result.case.name is None and result.case.input is None:
            result.case.name = _spare_name(roles, row)
    for field, column in _case_fields(roles.grid, roles).items():
        for result, value in zip(found, column, strict=True):
            setattr(result.case, field, value)
    for field, column in _result_fields(roles.grid, roles).items():
        for result, value in zip(found, column, strict=True):
            setattr(result, field, value)
    verdict_columns = [
        roles.grid.columns[score.parts.get("passed", header)]
        for header, score in roles.scores.items()
        if score.decides or "passed" in score.parts
    ]
    # A harness may write `pass: false` only into the rows whose checks never ran.
    only_fails = roles.fields.get("status") in roles.grid.sparse and not any(
        result.status == "passed" for result in found
    )
    goes_by_checks = "status" not in roles.fields or only_fails
    for row, result in enumerate(found):
        result.variant = result.variant or result.model
        # Beside a score of the harness's own, its list of checks only explains that score.
        deciding = result.scores
        if roles.check_lists:
            lists = (listed_scores(roles.grid.columns[header][row]) for header in roles.check_lists)
            result.scores = list(chain(result.scores, *lists))
            if "check" in roles.mapped or not roles.scores:
                deciding = result.scores
        if result.status == "unscored" and goes_by_checks:
            result.status = _status_by_checks(deciding, [column[row] for column in verdict_columns])
        if roles.call_state:
            _apply_call_state(result, roles.grid.columns[roles.call_state][row])
        if result.error and result.status != "skipped":  # There, it says why.
            result.status = "errored"
        if result.status in ("errored", "skipped"):  # Nothing was there to score.
            result.scores = [score for score in result.scores if not _is_blank(score)]
    return found


def _status_by_checks(scores: Sequence[Score], verdict_cells: list[Json]) -> Status:
    """A check that failed decides. Otherwise, a result whose check broke has not passed."""
    verdicts, said = {score.passed for score in scores}, set(map(cells.status, verdict_cells))
    if False in verdicts:
        return "failed"
    if "errored" in said:
        return "errored"
    return "passed" if True in verdicts else "skipped" if said == {"skipped"} else "unscored"


def _is_blank(score: Score) -> bool:
    return (score.value, score.raw_value, score.passed, score.reason) == (None,) * 4


def _apply_call_state(result: Result, cell: Json) -> None:
    state = cells.status(cell)
    if state == "skipped":
        result.status = state
    elif (state, result.status) in _CALL_FAILED:
        result.status = "errored"


def _names(roles: Roles, questions: list[str | None]) -> list[str | None]:
    names = labels(roles, "name")
    distinct = set(names)
    # Row numbers shift when a case is inserted, so the input tells cases apart better.
    for first in (0, 1) if all(questions) and "input" not in roles.guessed else ():
        if distinct == set(map(str, range(first, first + len(distinct)))):
            return [None] * len(names)
    return names


def _spare_name(roles: Roles, row: int) -> str:
    """For a result that lacks its input, as one that timed out may: a text that no other has."""
    columns = roles.grid.columns
    if any(columns[roles.fields[f]][row] is not None for f in roles.fields.keys() & _OUTCOMES):
        for column in map(columns.__getitem__, roles.metadata):
            if type(name := column[row]) is str and None not in column and column.count(name) == 1:
                return name
    header = roles.fields["input" if "input" in roles.fields else "name"]
    raise Unreadable(
        f"{roles.grid.place(row)} has nothing in the column {header!r}, so it belongs to no case. "
        "Fill it in, or remove the row."
    )


def _variants(roles: Roles) -> list[str | None]:
    """Such as `bm25 / k=5`: a bare number or truth would not say what varies."""
    columns = []
    for header in roles.variants:
        column = roles.grid.columns[header]
        bare = kind(column) in ("number", "truth") and leaf(header) not in ("variant", "key")
        columns.append([f"{header}={c}" if bare and c else c for c in cells.labels(column)])
    return [" / ".join(filter(None, row)) or None for row in zip(*columns, strict=True)]


def _case_fields(grid: Grid, roles: Roles) -> dict[str, list[Json]]:
    present = roles.fields.keys() & {"expected", "source_path"}
    fields: dict[str, list[Json]] = {field: labels(roles, field) for field in present}
    if header := roles.fields.get("tags"):
        fields["tags"] = [cells.listed(cell, ",;|") for cell in grid.columns[header]]
    return fields


def _result_fields(grid: Grid, roles: Roles) -> dict[str, list[Json]]:
    fields: dict[str, list[Json]] = {}
    for field, header in roles.fields.items():
        column = grid.columns[header]
        if field in ("output", "prompt"):
            fields[field] = list(map(cells.as_text, column))
        elif field in ("provider", "model"):
            fields[field] = labels(roles, field)
        elif field == "retrieved":
            fields[field] = list(map(cells.listed, column))
        elif field == "status":
            fields[field] = cells.statuses(grid, header)
        elif field == "error":
            fields[field] = [None if cells.word(x) in NO_ERROR else text(x) for x in column]
        elif field == "latency_s":
            fields[field] = amounts(grid, header, units={"s": 1, "ms": 1000})
        elif field == "latency_ms":
            milliseconds = amounts(grid, header, units={"ms": 1})
            fields["latency_s"] = [amount and amount / 1000 for amount in milliseconds]
        elif field == "cost_usd":
            fields[field] = amounts(grid, header, units={"$": 1, "USD": 1})
        elif field.endswith("_tokens"):
            fields[field] = list(map(count, amounts(grid, header, whole=True)))
        elif field == "repeat":
            repeats = list(map(count, amounts(grid, header, whole=True)))
            start = int(0 in repeats)
            fields[field] = [None if number is None else number + start for number in repeats]
    if roles.variants:
        fields["variant"] = _variants(roles)
    scores, loose = score_columns(roles)
    if scores:
        fields["scores"] = [list(filter(None, row)) for row in zip(*scores, strict=True)]
    if headers := roles.metadata + loose:
        columns = [_typed(grid, header) for header in headers]
        fields["metadata"] = [_metadata(headers, row) for row in zip(*columns, strict=True)]
    return fields


def _typed(grid: Grid, header: str) -> list[Json]:
    """A column of a CSV file is typed as JSON would have it, if all its cells agree."""
    column = [cell.strip() if type(cell) is str else cell for cell in grid.columns[header]]
    if not grid.delimiter:
        return column
    distinct = set(column) - {None}
    if all(cell.lower() in ("true", "false") for cell in distinct):
        return [cell and TRUTHS[cell.lower()] for cell in column]
    if all(map(_LOSSLESS_NUMBER.fullmatch, distinct)):
        with suppress(Unreadable):  # Numbers that could be read two ways stay as written.
            values = numbers(grid, header)
            return [int(n) if n is not None and n.is_integer() else n for n in values]
    return column


def _metadata(headers: list[str], row: tuple[Json, ...]) -> Json:
    found = {header: cell for header, cell in zip(headers, row, strict=True) if cell is not None}
    if type(found.get("metadata")) is dict:
        found = found.pop("metadata") | found
    return found or None
