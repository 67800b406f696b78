"""Finds the plain fields of a result, such as its input and its cost, by their headers."""

from .. import cells, headers, vocabulary
from ..grid import VARIANT
from ..headers import leaf, normalised, steps, usual, words
from ..kinds import figures, is_prose, sample
from ..layouts.paths import wraps_an_output
from ..vocabulary import FIELDS, MEASURED_FIELDS, SCORE_PARTS
from .model import Roles

_MAY_BE_NESTED = ("input", "output", "expected", "retrieved", *sorted(MEASURED_FIELDS))
_OF_THE_JUDGE = vocabulary.HOLDS_SCORES - {"metrics"} | {"judge", "grader", "evaluator"}


def take_usual(roles: Roles) -> None:
    if VARIANT in roles.free:
        roles.variants.append(roles.take(VARIANT))
    _take_actual_beside_predicted(roles)
    for name, groups in FIELDS.items():
        if name == "status" or name in roles.fields or name in roles.mapped:
            continue
        for group in groups:
            headed = (header for header in roles.free if normalised(header) in group)
            if claims := [header for header in headed if _fits(roles, name, header)]:
                claim(roles, name, claims)
                break
    if "variant" in roles.fields:
        roles.variants.append(roles.fields.pop("variant"))


def _take_actual_beside_predicted(roles: Roles) -> None:
    """Beside `predicted` or `generated`, `actual` is the right answer and not the output."""
    keys = set(map(normalised, roles.free))
    if {"output", "expected"} & roles.fields.keys() or usual("expected") & keys:
        return
    answers = {words(h)[0]: h for h in roles.free if normalised(h) in usual("output")}
    are_a_pair = answers.keys() in ({"actual", "predicted"}, {"actual", "generated"})
    if are_a_pair and usual("input") & keys:
        roles.assign("expected", answers["actual"], guessed=True)


def claim(roles: Roles, name: str, claims: list[str]) -> None:
    """Gives a field to the first column. Another that says something else is a rival."""
    roles.assign(name, claims[0])
    spell = cells.status if name == "status" else cells.as_text
    for other in claims[1:]:
        if [*map(spell, roles.grid.columns[other])] == [*map(spell, roles.grid.columns[claims[0]])]:
            roles.take(other)
        elif name not in ("retrieved", "tags"):  # These change no case, count or verdict.
            roles.rivals.setdefault(name, [claims[0]]).append(other)


def take_nested(roles: Roles) -> None:
    """`usage.input_tokens` is the input tokens, unless another object has them too."""
    for name in _MAY_BE_NESTED:
        claims = [
            header
            for header, kind in roles.free.items()
            if leaf(header) in usual(name)
            and (kind == "number" if name in MEASURED_FIELDS else kind in ("text", "list"))
            and _OF_THE_JUDGE.isdisjoint(headers.path_words(header))
        ]
        nearest = [h for h in claims if len(steps(h)) == min(len(steps(c)) for c in claims)]
        if len(nearest) == 1 and name not in roles.fields:
            roles.assign(name, nearest[0], guessed=True)


def take_by_words(roles: Roles) -> None:
    """Takes texts under headers such as `agent_response`, `gold_sql` and `customer_message`."""
    for name, telling in (
        ("expected", vocabulary.EXPECTS),
        ("output", vocabulary.ANSWERS),
        ("input", vocabulary.ASKS),
    ):
        claims = [header for header in roles.having("text") if _is_about(header, telling)]
        if name == "input":
            claims = [header for header in claims if is_prose(roles.grid.columns[header])]
        elif len(claims) > 1:
            claims = [header for header in claims if words(header)[-1] in vocabulary.ANSWERS]
        if claims and name not in roles.fields:
            roles.assign(name, claims[0], guessed=True)


def take_reason(roles: Roles) -> None:
    """Comes after the scores, which take the reasons that are their own."""
    of_a_judgement = _OF_THE_JUDGE | vocabulary.JUDGES | {"fail", "failure", "verdict"}
    texts = list(roles.having("text", "blank", "verdict"))
    claims = [
        header
        for header in texts
        if SCORE_PARTS.get(words(header)[-1]) == "reason"
        and not of_a_judgement.isdisjoint(headers.path_words(header)[:-1])
    ]
    if "status" in roles.fields:
        claims += [header for header in texts if normalised(header) in ("detail", "details")]
    if claims and "reason" not in roles.fields:
        roles.assign("reason", claims[0], guessed=True)


def _fits(roles: Roles, name: str, header: str) -> bool:
    kind, column = roles.free[header], roles.grid.columns[header]
    if kind == "object":  # Its members have columns of their own, unless it is kept whole.
        is_whole = leaf(header) != "result" and not wraps_an_output(column)
        return name in ("input", "output", "expected", "prompt") and is_whole
    if name == "error" and kind == "number":
        # An `error` of 0.25 is how far off an answer was; one of 429 is what went wrong.
        return all(map(float.is_integer, figures(roles.grid, header)))
    if name == "repeat":
        return kind in ("number", "blank")
    if name == "retrieved":
        return kind not in ("number", "truth")
    if name == "run" and len(column) > 2:  # An id that differs in each row is the row's own.
        case = roles.fields.get("input") or roles.fields.get("name")
        is_one_case = case is not None and roles.variety(case) == 1
        return len(set(map(str, sample(column)))) < len(sample(column)) or is_one_case
    return True


def _is_about(header: str, telling: frozenset[str]) -> bool:
    found = words(header)
    others = vocabulary.GROUPS | vocabulary.SCORE_PARTS.keys() | {"id", "error", "system", "status"}
    return (
        not telling.isdisjoint(found)
        and others.isdisjoint(found)
        and found[-1] not in ("at", "on", "by")
        and (telling is not vocabulary.ANSWERS or found[-1] not in ("question", "prompt"))
        and _OF_THE_JUDGE.isdisjoint(headers.path_words(header))
        and (telling is vocabulary.EXPECTS or vocabulary.EXPECTS.isdisjoint(found))
        and not headers.ends_in_a_metric(header)
    )
