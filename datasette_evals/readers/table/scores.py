"""Makes scores of a table's metric columns, and of the reasons and verdicts beside them."""

from itertools import repeat

from ...model import Json, Score, Status
from ..values import text
from . import cells
from .grid import Grid
from .headers import SCORE_PREFIX
from .numbers import PERCENT, amounts, numbers
from .plan import Plan

_VERDICTS: dict[Status | None, bool] = {"passed": True, "failed": False}


def score_columns(grid: Grid, plan: Plan) -> tuple[list[list[Score | None]], list[str]]:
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
        reasons = map(cells.as_text, grid.columns[shared.pop("reason")])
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
        score = Score(text(metric) or name, value, threshold, reason=cells.as_text(reason))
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
