"""Finds the column that says whether a result passed, and invents none."""

from .. import cells, headers, vocabulary
from ..headers import leaf, normalised, steps, words
from ..kinds import figures
from ..summary import stated_passes
from ..vocabulary import FIELDS, PASSES
from . import scores
from .call_state import may_speak_of_calls
from .fields import claim
from .model import Roles


def take_usual(roles: Roles) -> None:
    for group in FIELDS["status"] if "status" not in roles.fields else ():
        claims = [h for h in roles.free if normalised(h) in group and _may_be_verdict(roles, h)]
        # Of `passed` and `verdict`, one may hold the app's own words.
        if claims := [h for h in claims if None not in roles.verdicts(h)] or claims:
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


def take_a_flag(roles: Roles) -> None:
    """Failing those, a column of true and false or of 1 and 0. If it is a score, it stays one."""
    if "status" in roles.fields or roles.has_checks or "score" in roles.mapped:
        return
    # A `passed` that is not yet the verdict counts checks.
    found = [header for header in flags(roles) if header not in PASSES]
    # In an object of scores, `correct` is one among equals.
    apart = [h for h in found if not found[1:] or vocabulary.HOLDS_SCORES.isdisjoint(steps(h))]
    passes = stated_passes(roles.grid.summary)
    if own := (
        [h for h in apart if judges_the_whole(roles, h) and words(h)[-1] != "label"]
        or [h for h in found if roles.verdicts(h).count("passed") in passes]
        or [h for h in apart if _is_the_only_outcome(roles, h)]
    ):
        claim(roles, "status", own)


def flags(roles: Roles) -> list[str]:
    """The scores and the columns without a role in which every cell could be a verdict."""
    return [
        header
        for header in (*roles.scores, *roles.free, *roles.metadata)
        if roles.kinds[header] in ("truth", "verdict", "number")
        and header not in (*roles.told, roles.fields.get("status"))
        and not (headers.never_a_score(header) or judges_something_else(roles, header))
        and all(map(cells.status, roles.grid.columns[header]))
    ]


def judges_the_whole(roles: Roles, header: str) -> bool:
    """`answer_correct` and `evaluation.passed` do; `tool_correct` judges only a part."""
    said = set(words(header)) - vocabulary.OF_THE_WHOLE
    is_verdict = len(said) == 1 and said <= vocabulary.SUCCEEDS | {"label", "failed"}
    is_judgement = roles.kinds[header] == "verdict" and leaf(header) in vocabulary.VERDICT_HEADERS
    return (is_verdict or is_judgement) and is_of_the_whole(roles, header)


def is_of_the_whole(roles: Roles, header: str) -> bool:
    """Whether it stands in no object, or in one that holds the judgement or the case itself."""
    case = steps(roles.fields.get("name") or roles.fields.get("input") or "")[:-1]
    around = {normalised(key).removeprefix("manual_") for key in {*steps(header)[:-1]} - {*case}}
    whole = vocabulary.OF_THE_WHOLE | vocabulary.JUDGES | vocabulary.HOLDS_SCORES
    return around <= whole | {"result", "score"}


def judges_something_else(roles: Roles, header: str) -> bool:
    """Such as `status: ok`. Beside `expected_verdict`, `verdict` is what the app answered."""
    key = normalised(header).removeprefix("actual_").removeprefix("predicted_")
    others = set(map(normalised, roles.grid.columns))
    if key.split("_")[0] in vocabulary.EXPECTS or may_speak_of_calls(roles, header):
        return True
    if key == "label" and not others.isdisjoint(("prediction", "predicted", "predicted_label")):
        return True
    has_twin = any(f"{word}_{key}" in others for word in vocabulary.EXPECTS)
    return has_twin and key not in (*PASSES, "result")


def _own_verdicts(roles: Roles, found: list[str], explicit: list[str]) -> list[str]:
    """Those of the columns that judge the whole result, by the best evidence that there is."""
    if of_the_whole := [header for header in found if judges_the_whole(roles, header)]:
        return of_the_whole
    if roles.has_checks:
        return []
    if len(explicit) == 1 and roles.free[explicit[0]] == "verdict":
        return explicit
    if len(explicit) > 1 or any(may_speak_of_calls(roles, header) for header in roles.free):
        return []
    # A longer header, such as `Is the question relevant to us?`, may describe the case.
    is_only_outcome = len(found) == 1 and not roles.scores and len(words(found[0])) < 5
    return found if is_only_outcome else explicit


def _is_the_only_outcome(roles: Roles, header: str) -> bool:
    """`intent_match` has to be the only score, and `exact_match` only the only metric."""
    others = roles.scores.keys() - {header}
    if normalised(header).removeprefix("exact_") in vocabulary.FINDS:
        is_bare_truth = roles.kinds[header] == "truth" and len(words(header)) == 1
        return is_bare_truth or not any(map(headers.names_a_metric, others))
    return header in roles.scores and not others and words(header)[-1] in ("match", "correct")


def _may_be_verdict(roles: Roles, header: str) -> bool:
    kind, key = roles.free[header], normalised(header)
    if kind in ("object", "list") or judges_something_else(roles, header):
        return False
    if kind == "number":  # A `score` of 1 is no verdict, nor is `passed: 3` beside `total: 4`.
        is_count = key in PASSES and {"total", "failed"} & {*map(normalised, roles.free)}
        is_flag = set(figures(roles.grid, header)) <= {0, 1}
        return key in {*FIELDS["status"][0], "status"} and is_flag and not is_count
    if key in FIELDS["status"][0]:
        return kind != "text" or key != "verdict"
    is_answer = key == "result" and roles.said(header) & {"yes", "no"}
    return kind == "verdict" or (kind == "truth" and not is_answer)


def _says_pass(roles: Roles, header: str) -> bool:
    if roles.free[header] == "verdict":
        return any(map(cells.says_pass_or_fail, roles.said(header)))
    return words(header)[-1] in PASSES


def _judges(roles: Roles, header: str) -> bool:
    kind = roles.free[header]
    if judges_something_else(roles, header):
        return False
    if kind == "verdict":  # A remark may be `PASS` until there is something to say.
        is_remark = "status" in roles.fields and leaf(header) in vocabulary.REMARKS
        return _says_pass(roles, header) and not is_remark
    if kind == "number":
        is_check = words(header)[-1] in PASSES and len(words(header)) > 1
        return is_check and set(figures(roles.grid, header)) <= {0, 1}
    return headers.names_an_outcome(header)
