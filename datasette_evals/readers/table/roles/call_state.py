"""Tells a column that says whether the call returned from one that says whether it was right."""

from .. import cells, headers
from ..headers import normalised
from ..numbers import PERCENT, numbers
from ..vocabulary import CALL_RETURNED, MEASURED_FIELDS, TRUTHS
from .model import Roles


def may_speak_of_calls(roles: Roles, header: str) -> bool:
    """Such a column, like `status: ok`, gets its role only after all the others have theirs."""
    if normalised(header) == "success":
        return None not in roles.verdicts(header) and roles.kinds[header] != "blank"
    said = roles.said(header) if normalised(header) in ("status", "state") else set()
    tests = any(map(cells.says_pass_or_fail, said - {"failed"}))
    return not tests and not said.isdisjoint({*CALL_RETURNED, "error"})


def take(roles: Roles) -> None:
    for header in [each for each in roles.free if may_speak_of_calls(roles, each)]:
        if "status" not in roles.fields and _is_the_verdict(roles, header):
            roles.assign("status", header)
        elif not roles.call_state:
            roles.call_state = roles.take(header)


def _is_the_verdict(roles: Roles, header: str) -> bool:
    """It is if their grades bear it out, or if nothing else could judge the rows."""
    if None in (verdicts := roles.verdicts(header)):
        return False
    if normalised(header) != "success" and "failed" not in verdicts:
        # A log of calls has questions, and their answers or what those cost.
        is_a_log = "input" in roles.fields and {"output", *MEASURED_FIELDS} & {*roles.fields}
        return not (roles.scores or roles.check_lists or is_a_log)
    grades = [_grades(roles, score) for score in roles.scores if not headers.names_a_harm(score)]
    rows = [(verdict, set(row)) for verdict, *row in zip(verdicts, *grades, strict=True)]
    failures = [row for verdict, row in rows if verdict == "failed"]
    never_graded = failures and all(row == {None} for row in failures)
    return not never_graded and ("passed", {0}) not in rows


def _grades(roles: Roles, header: str) -> list[float | None]:
    column, values = roles.grid.columns[header], numbers(roles.grid, header, units=PERCENT)
    truths = (TRUTHS.get(cells.word(cell)) for cell in column)
    return [truth if value is None else value for value, truth in zip(values, truths, strict=True)]
