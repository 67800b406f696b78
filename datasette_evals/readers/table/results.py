"""Makes a result of each row."""

from contextlib import suppress
from itertools import repeat
from unicodedata import normalize

from ...errors import Unreadable
from ...model import Case, Json, Result, Score, Status
from ..values import count, text
from . import cells
from .grid import Grid
from .headers import SCORE_PREFIX
from .numbers import PERCENT, PLAIN_NUMBER, amounts, numbers
from .plan import Plan

_VERDICTS: dict[Status | None, bool] = {"passed": True, "failed": False}


def labels(grid: Grid, plan: Plan, field: str) -> list[str | None]:
    """A field's cells as text that compares equal however it was typed."""
    if field not in plan.fields:
        return [None] * len(grid.places)
    return [
        label and normalize("NFC", label).strip()
        for label in map(_text, grid.columns[plan.fields[field]])
    ]


def results(grid: Grid, plan: Plan) -> list[Result]:
    questions = labels(grid, plan, "input")
    cases = map(Case, _names(labels(grid, plan, "name"), questions), questions)
    found = [Result(case, "unscored") for case in cases]
    for row, result in enumerate(found):
        if result.case.name is None and result.case.input is None:
            header = plan.fields.get("input") or plan.fields["name"]
            raise Unreadable(
                f"{grid.place(row)} has nothing in the column {header!r}, so it belongs to no "
                "case. Fill it in, or remove the row."
            )
    for field, column in _case_fields(grid, plan).items():
        for result, value in zip(found, column, strict=True):
            setattr(result.case, field, value)
    for field, column in _result_fields(grid, plan).items():
        for result, value in zip(found, column, strict=True):
            setattr(result, field, value)
    for result in found:
        result.variant = result.variant or result.model
        verdicts = {score.passed for score in result.scores} - {None}
        if result.error:
            result.status = "errored"
        elif verdicts and "status" not in plan.fields:
            result.status = "passed" if all(verdicts) else "failed"
    return found


def _text(cell: Json) -> str | None:
    if type(cell) is str:
        return cell
    return None if cell != cell else text(cell)  # pandas saves an empty cell as NaN.


def _names(names: list[str | None], questions: list[str | None]) -> list[str | None]:
    distinct = set(names)
    # Row numbers shift when a case is inserted, so the input tells cases apart better.
    for first in (0, 1) if all(questions) else ():
        if distinct == set(map(str, range(first, first + len(distinct)))):
            return [None] * len(names)
    return names


def _case_fields(grid: Grid, plan: Plan) -> dict[str, list[Json]]:
    fields: dict[str, list[Json]] = {
        field: labels(grid, plan, field)
        for field in ("expected", "source_path")
        if field in plan.fields
    }
    if header := plan.fields.get("tags"):
        fields["tags"] = [cells.listed(cell, ",;|") for cell in grid.columns[header]]
    return fields


def _result_fields(grid: Grid, plan: Plan) -> dict[str, list[Json]]:
    fields: dict[str, list[Json]] = {}
    for field, header in plan.fields.items():
        if field in ("output", "prompt"):
            fields[field] = list(map(_text, grid.columns[header]))
        elif field in ("variant", "provider", "model"):
            fields[field] = labels(grid, plan, field)
        elif field == "retrieved":
            fields[field] = list(map(cells.listed, grid.columns[header]))
        elif field == "status":
            fields[field] = cells.statuses(grid, header)
        elif field == "error":
            fields[field] = cells.errors(grid, header)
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
    scores, loose = _scores(grid, plan)
    if scores:
        fields["scores"] = [list(filter(None, row)) for row in zip(*scores, strict=True)]
    if headers := plan.metadata + loose:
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
        return [cell and cells.TRUTHS[cell.lower()] for cell in column]
    if all(map(PLAIN_NUMBER.fullmatch, distinct)):
        with suppress(Unreadable):  # Numbers that could be read two ways stay as written.
            return [
                int(n) if n is not None and n.is_integer() else n for n in numbers(grid, header)
            ]
    return column


def _metadata(headers: list[str], row: tuple[Json, ...]) -> Json:
    found = {header: cell for header, cell in zip(headers, row, strict=True) if cell is not None}
    if type(found.get("metadata")) is dict:
        found = found.pop("metadata") | found
    return found or None


def _scores(grid: Grid, plan: Plan) -> tuple[list[list[Score | None]], list[str]]:
    """Each score's column, and the headers of a reason or threshold that has no score to join."""
    shared = {
        part: plan.fields[part] for part in ("reason", "threshold", "metric") if part in plan.fields
    }
    if len(plan.scores) == 1:
        return [
            _score_column(grid, header, shared | parts) for header, parts in plan.scores.items()
        ], []
    columns = [_score_column(grid, header, parts) for header, parts in plan.scores.items()]
    if "reason" in shared and "status" in plan.fields:
        # The reason explains the verdict itself, and as a score's it is shown and searched.
        verdicts = cells.statuses(grid, plan.fields["status"])
        reasons = map(_text, grid.columns[shared.pop("reason")])
        columns.append(
            [
                Score("verdict", passed=_VERDICTS.get(verdict), reason=reason) if reason else None
                for verdict, reason in zip(verdicts, reasons, strict=True)
            ]
        )
    return columns, list(shared.values())


def _score_column(grid: Grid, header: str, parts: dict[str, str]) -> list[Score | None]:
    def beside(part: str) -> Json:
        return grid.columns[parts[part]] if part in parts else repeat(None)

    name = header.removeprefix(SCORE_PREFIX)
    values = numbers(grid, header, units=PERCENT)
    marks = (
        amounts(grid, parts["threshold"], units=PERCENT) if "threshold" in parts else repeat(None)
    )
    column: list[Score | None] = []
    for cell, value, threshold, metric, verdict, reason in zip(
        grid.columns[header],
        values,
        marks,
        beside("metric"),
        beside("passed"),
        beside("reason"),
        strict=False,
    ):
        score = Score(text(metric) or name, value, threshold, reason=_text(reason))
        if value is None and cell is not None:
            score.raw_value = text(cell)
            # True is 1, but no pass: it may be the answer to "is it toxic?".
            truth = cells.TRUTHS.get(cells.word(cell))
            score.passed = _VERDICTS.get(cells.status(cell)) if truth is None else None
            known = score.passed if truth is None else truth
            score.value = None if known is None else float(known)
        if verdict is not None:
            score.passed = _VERDICTS.get(cells.status(verdict))
        column.append(None if cell is None and verdict is None and reason is None else score)
    return column
