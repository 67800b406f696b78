"""Finds the column that says whether a result passed, and invents none."""

from .. import cells, headers, vocabulary
from ..headers import leaf, normalised, steps, words
from ..kinds import figures, sample
from ..summary import stated_passes
from ..vocabulary import FIELDS
from . import scores
from .call_state import may_speak_of_calls
from .fields import claim
from .model import Roles


def take_usual(roles: Roles) -> None:
    for group in FIELDS["status"] if "status" not in roles.fields else ():
        claims = [
            header
            for header in roles.free
            if normalised(header) in group
            and _may_be_verdict(roles, header)
            and not may_speak_of_calls(roles, header)
        ]
        # Of `passed` and `verdict`, one may hold the app's own words.
        claims = [h for h in claims if all(map(cells.status, sample(_cells(roles, h))))] or claims
        if claims:
            claim(roles, "status", claims)
            return


def take_others(roles: Roles) -> None:
    """Verdicts under any other header: the result's own if there is one, else its checks."""
    found = [h for h in roles.having("verdict", "truth", "number") if _judges(roles, h)]
    explicit = [header for header in found if _says_pass(roles, header)]
    if "status" not in roles.fields and (own := _own_verdicts(roles, found, explicit)):
        claim(roles, "status", own)
    for header in found:
        if header in roles.free:
            scores.take(roles, header, decides=header in explicit)


def _own_verdicts(roles: Roles, found: list[str], explicit: list[str]) -> list[str]:
    """Those of the columns that judge the whole result, by the best evidence that there is."""
    if of_the_whole := [header for header in found if _judges_the_whole(header)]:
        return of_the_whole
    if roles.has_checks:
        return []
    if len(explicit) == 1 and roles.free[explicit[0]] == "verdict":
        return explicit
    if len(explicit) > 1 or any(may_speak_of_calls(roles, header) for header in roles.free):
        return []
    # A longer header, such as `Is the question relevant to us?`, may describe the case.
    only_outcome = (
        found if len(found) == 1 and not roles.scores and len(words(found[0])) < 5 else []
    )
    return explicit or _counted_by_summary(roles) or only_outcome


def _cells(roles: Roles, header: str) -> list[object]:
    return roles.grid.columns[header]


def _words(roles: Roles, header: str) -> set[str]:
    return {cells.word(cell) for cell in set(map(str, _cells(roles, header)))}


def _counted_by_summary(roles: Roles) -> list[str]:
    """The only column of true and false, if it has as many of the first as are said to pass."""
    found = [header for header in roles.having("truth") if not headers.never_a_score(header)]
    if len(found) != 1:
        return []
    passes = list(map(cells.status, _cells(roles, found[0]))).count("passed")
    return found if passes in stated_passes(roles.grid.summary) else []


def _is_expected_or_compared(roles: Roles, header: str) -> bool:
    """Beside `expected_verdict`, `verdict` is what the app answered."""
    key = normalised(header).removeprefix("actual_").removeprefix("predicted_")
    others = set(map(normalised, roles.grid.columns))
    if key.split("_")[0] in vocabulary.EXPECTS:
        return True
    if key == "label" and not others.isdisjoint(("prediction", "predicted", "predicted_label")):
        return True
    has_twin = any(f"{word}_{key}" in others for word in vocabulary.EXPECTS)
    return has_twin and key not in (*vocabulary.PASSES, "result")


def _may_be_verdict(roles: Roles, header: str) -> bool:
    kind, key = roles.free[header], normalised(header)
    if kind in ("object", "list") or _is_expected_or_compared(roles, header):
        return False
    if kind == "number":  # A `score` of 1 is no verdict, nor is `passed: 3` beside `total: 4`.
        tallies = {"total", "failed"} & {*map(normalised, roles.free)}
        is_count = key in vocabulary.PASSES and bool(tallies)
        is_flag = set(figures(roles.grid, header)) <= {0, 1}
        return key in {*FIELDS["status"][0], "status"} and is_flag and not is_count
    if key in FIELDS["status"][0]:
        return kind != "text" or key != "verdict"
    # Outputs can be yes and no, too.
    return kind == "verdict" or (
        kind == "truth" and (key != "result" or _words(roles, header).isdisjoint(("yes", "no")))
    )


def _says_pass(roles: Roles, header: str) -> bool:
    if roles.free[header] == "verdict":
        return any(map(cells.says_pass_or_fail, sample(_cells(roles, header))))
    return words(header)[-1] in vocabulary.PASSES


def _judges(roles: Roles, header: str) -> bool:
    kind = roles.free[header]
    if _is_expected_or_compared(roles, header) or may_speak_of_calls(roles, header):
        return False
    if kind == "verdict":  # A remark may be `PASS` until there is something to say.
        is_remark = "status" in roles.fields and leaf(header) in vocabulary.REMARKS
        return _says_pass(roles, header) and not is_remark
    if kind == "number":
        flags = set(figures(roles.grid, header)) <= {0, 1}
        return flags and words(header)[-1] in vocabulary.PASSES and len(words(header)) > 1
    return headers.names_an_outcome(header)


def _judges_the_whole(header: str) -> bool:
    """`answer_correct` and `evaluation.passed` do; `tool_correct` judges only a part."""
    said = set(words(header)) - vocabulary.OF_THE_WHOLE
    around = {normalised(step).removeprefix("manual_") for step in steps(header)[:-1]}
    whole = vocabulary.OF_THE_WHOLE | vocabulary.JUDGES | {"result"}
    is_verdict = len(said) == 1 and said <= vocabulary.SUCCEEDS | {"label"}
    return is_verdict and around <= whole | vocabulary.HOLDS_SCORES
