"""Makes scores of a table's metric columns, and of the reasons and verdicts beside them."""

import re
from itertools import repeat

from ....model import Json, Score, Status
from ...values import number, text
from .. import cells
from ..kinds import kind
from ..numbers import PERCENT, amounts, numbers
from ..roles.model import Roles, ScoreRole
from ..roles.scores import check_name
from ..vocabulary import SCORE_PARTS

_FRACTION = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?/ ?([1-9][0-9]{0,5})")  # Such as 4/5.
_VERDICTS: dict[Status | None, bool] = {"passed": True, "failed": False}


def score_columns(roles: Roles) -> tuple[list[list[Score | None]], list[str]]:
    """Each score's column, and the headers of a reason or threshold that has no score to join."""
    grid = roles.grid
    shared = {p: roles.fields[p] for p in ("reason", "threshold", "metric") if p in roles.fields}
    if len(roles.scores) == 1:
        ((header, score),) = roles.scores.items()
        parts = shared | score.parts
        loose = [each for each in shared.values() if each not in parts.values()]
        return [_score_column(roles, header, score, parts)], loose
    columns = [_score_column(roles, h, score, score.parts) for h, score in roles.scores.items()]
    if "reason" in shared and "status" in roles.fields:
        # The reason explains the verdict itself, and as a score's it is shown and searched.
        verdicts = map(_VERDICTS.get, cells.statuses(grid, roles.fields["status"]))
        rows = zip(verdicts, map(cells.as_text, grid.columns[shared.pop("reason")]), strict=True)
        columns.append([Score("verdict", passed=x, reason=why) if why else None for x, why in rows])
    return columns, list(shared.values())


def listed_scores(cell: Json) -> list[Score]:
    """The scores in a list such as `[{"name": "tone", "passed": false, "reason": "Curt"}]`."""
    scores = []
    for check in cell if type(cell) is list else ():
        if type(check) is dict:
            parts = {SCORE_PARTS.get(key, key): value for key, value in check.items()}
            passed = _VERDICTS.get(cells.status(parts.get("passed", parts.get("ok"))))
            # Beside a verdict, a `value` may be what the check looked for.
            value = number(parts.get("score", parts.get("value") if passed is None else None))
            value = float(passed) if value is None and passed is not None else value
            reason = text(parts.get("reason") or parts.get("evidence") or parts.get("detail"))
            threshold = number(parts.get("threshold"))
            scores.append(Score(check_name(check) or "check", value, threshold, passed, reason))
    return scores


def _score_column(
    roles: Roles, header: str, role: ScoreRole, parts: dict[str, str]
) -> list[Score | None]:
    grid = roles.grid

    def beside(part: str) -> Json:
        return grid.columns[parts[part]] if part in parts else repeat(None)

    metrics = cells.labels(grid.columns[parts["metric"]]) if "metric" in parts else repeat(None)
    values = numbers(grid, header, units=PERCENT)
    marks = (
        amounts(grid, parts["threshold"], units=PERCENT) if "threshold" in parts else repeat(None)
    )
    # Among numbers, the word `no` or `failed` is not the number 0.
    words_count = set(values) <= {None, 0, 1} and kind(grid.columns[header]) != "number"
    column: list[Score | None] = []
    columns = grid.columns[header], values, marks, metrics, beside("passed"), beside("reason")
    for cell, value, threshold, metric, verdict, reason in zip(*columns, strict=False):
        score = Score(metric or role.name, value, threshold, reason=cells.as_text(reason))
        if value is None and cell is not None:
            score.raw_value = text(cell)
            if fraction := _FRACTION.fullmatch(str(cell).strip()):
                score.value = float(fraction[1]) / float(fraction[2])
            elif words_count and (said := _VERDICTS.get(cells.status(cell))) is not None:
                score.value = float(said)
                # True is 1, but no pass: it may be the answer to "is it toxic?".
                score.passed = said if cells.says_pass_or_fail(cell) else None
        if verdict is not None or role.decides:
            score.passed = _VERDICTS.get(cells.status(cell if verdict is None else verdict))
        # A blank is a score that was left out; a key that a row lacks is a metric that it lacks.
        lacking = cell is None and verdict is None and reason is None and header in grid.sparse
        column.append(None if lacking else score)
    return column
