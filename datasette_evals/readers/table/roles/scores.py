"""Finds the scores: first those whose header or place says so, then those that look like them."""

from ....model import JsonObject
from .. import cells, headers, vocabulary
from ..headers import leaf, normalised, steps, words
from ..kinds import figures, sample, scale
from ..summary import averaged
from ..vocabulary import HOLDS_SCORES, SCORE_NAMES, SCORE_PARTS, SCORE_VALUES
from .call_state import may_speak_of_calls
from .model import Roles, ScoreRole


def take_named(roles: Roles) -> None:
    parts = {_stem_of_part(header) for header in roles.free if words(header)[-1] in SCORE_PARTS}
    means = averaged(roles.grid.summary)
    for header in roles.having("number", "truth", "verdict", "blank", "text", "list"):
        if roles.free[header] == "list" and _lists_checks(roles, header):
            roles.check_lists.append(roles.take(header))
        elif words(header)[-1] not in SCORE_PARTS and (
            _is_named_a_score(roles, header)
            or (_is_figure(roles, header) and (_stem(header) in parts or leaf(header) in means))
        ):
            take(roles, header)
    _take_parts(roles)


def take_unnamed(roles: Roles) -> None:
    """Goes by the scale and not by the spread, so a column of perfect scores stays a score."""
    known = {scale(figures(roles.grid, header)) for header in roles.scores} - {None}
    waiting = {header for header in roles.free if may_speak_of_calls(roles, header)}
    judged = "status" in roles.fields or bool(waiting)
    # A model's outputs with nothing else to judge them are judged by the figures beside them.
    outputs = headers.usual("output") - (set() if "model" in roles.fields else {"answer"})
    has_outputs = leaf(roles.fields.get("output", "")) in outputs
    is_ungraded = has_outputs and not (judged or roles.scores or roles.check_lists)
    for header in roles.having("number"):
        if header in waiting or not vocabulary.EXPECTS.isdisjoint(map(leaf, steps(header)[:-1])):
            continue
        if headers.never_a_score(header) or not (values := figures(roles.grid, header)):
            continue
        top = scale(values)
        decimals = any("." in str(cell) or "," in str(cell) for cell in roles.grid.columns[header])
        if headers.names_an_outcome(header) and not headers.describes_or_counts(header):
            is_score = top == 1 or leaf(header) not in vocabulary.SUCCEEDS  # `passed: 3` counts.
        elif top == 1 and not all(map(float.is_integer, values)):
            is_score = "top" not in words(header)
        elif headers.describes_or_counts(header) or top is None:
            is_score = False
        elif top == 1:
            is_score = decimals or bool(known) or not judged
        else:
            is_score = top in known or (top == 5 and 10 in known) or (top <= 10 and is_ungraded)
        if is_score:
            take(roles, header)
    # Beside a verdict, an unknown true or false more likely describes the case.
    if not judged and (not roles.scores or "truth" in map(roles.kinds.get, roles.scores)):
        for header in roles.having("truth"):
            if _is_figure(roles, header) and len(steps(header)) == 1:
                take(roles, header)
    _take_parts(roles)


def take(roles: Roles, header: str, *, decides: bool = False) -> None:
    name = metric_name(header)
    taken = any(score.name == name for score in roles.scores.values())
    decides = decides or _gives_verdicts(roles, header)
    roles.scores[roles.take(header)] = ScoreRole(header if taken else name, decides)


def _gives_verdicts(roles: Roles, header: str) -> bool:
    """True alone is no pass, as it may answer "is it toxic?". Beside `fail`, it is one."""
    if roles.free[header] not in ("truth", "verdict"):
        return False
    said = roles.said(header)
    is_graded = not said <= vocabulary.TRUTHS.keys() and words(header)[-1] == "correctness"
    return is_graded or any(map(cells.says_pass_or_fail, said))


def metric_name(header: str) -> str:
    """`tone` for `scores.tone`, `tone.score` and `outputs.tone.tone`."""
    path = steps(header)
    if len(path) > 1 and path[-1] == path[-2]:
        return path[-1]
    if len(path) > 1 and normalised(path[0]) in HOLDS_SCORES:
        del path[0]
    if len(path) > 1 and path[-1] in (*SCORE_VALUES, *vocabulary.PASSES):
        del path[-1]
    return ".".join(path)


def check_name(check: dict[str, object]) -> str | None:
    return next((name for key in SCORE_NAMES if type(name := check.get(key)) is str), None)


def _is_named_a_score(roles: Roles, header: str) -> bool:
    kind, path = roles.free[header], steps(header)
    if kind in ("text", "list"):  # Such as letter grades. Their values are kept as written.
        if kind == "text" and len(path) == 2 and normalised(path[0]) == "scores":
            return True
        return headers.ends_in_a_metric(header) and words(header)[-1] != "scores"
    if headers.never_a_score(header):  # But `checks.expected_tool_called` is a check.
        return kind == "truth" and len(path) > 1 and leaf(path[-2]) in HOLDS_SCORES
    of_a_metric = len(path) > 1 and headers.ends_in_a_metric(path[-2])
    if of_a_metric and f"{header.rpartition('.')[0]}.score" in roles.grid.columns:
        return headers.names_an_outcome(header)  # The rest is how that score came about.
    if of_a_metric or (len(path) > 1 and leaf(path[-2]) in HOLDS_SCORES):
        return kind != "blank" or leaf(header) not in headers.usual("error")
    if len(path) > 2 and leaf(path[-3]) in HOLDS_SCORES and leaf(header) in SCORE_VALUES:
        return True
    if kind == "truth":  # One that says `correct` of the whole result is left for the verdict.
        return headers.names_a_metric(header)
    if kind == "blank":
        return headers.names_an_outcome(header) and not headers.describes_or_counts(header)
    states_a_scale = vocabulary.STATED_SCALE.search(header) and headers.could_be_a_score(header)
    return bool(states_a_scale) or headers.names_a_metric(header)


def _is_figure(roles: Roles, header: str) -> bool:
    return (
        roles.free[header] in ("number", "truth")
        and headers.could_be_a_score(header)
        and vocabulary.CALL_FLAGS.isdisjoint(words(header))
    )


def _lists_checks(roles: Roles, header: str) -> bool:
    """Passages have a name and a score too, but no verdict."""
    lists = (cell for cell in sample(roles.grid.columns[header]) if type(cell) is list)
    items = [item for cell in lists for item in cell]
    values = SCORE_VALUES if words(header)[-1] in HOLDS_SCORES else ()

    def is_judged(item: JsonObject) -> bool:
        # In a data set, a check's `value` is what it will look for.
        has_value = any(type(item.get(key, "")) not in (str, list) for key in values)
        return has_value or not item.keys().isdisjoint({*vocabulary.PASSES, "ok"})

    return bool(items) and all(type(i) is dict and check_name(i) and is_judged(i) for i in items)


def _stem(header: str) -> str:
    return normalised(header).removesuffix("_score").removesuffix("_value")


def _stem_of_part(header: str) -> str:
    return _stem(normalised(header).rpartition("_")[0])


def _take_parts(roles: Roles) -> None:
    by_stem = {_stem(header): score for header, score in roles.scores.items()}
    for header, role in roles.scores.items():
        if SCORE_PARTS.get(words(header)[-1]) == "passed":  # As `tone_result` or `tone.passed`.
            by_stem.setdefault(_stem_of_part(header), role)
    for header in list(roles.free):
        part, score = SCORE_PARTS.get(words(header)[-1]), by_stem.get(_stem_of_part(header))
        if not part or not score or part in score.parts:
            continue
        if part != "passed" or all(map(cells.status, roles.grid.columns[header])):
            score.parts[part] = roles.take(header)
