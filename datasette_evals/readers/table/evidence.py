"""Step 3: tells results from the other tables in a project's folders.

Results are cases that were judged. The more plainly the rows are cases, the less it takes to show
that they were judged. A table that falls just short is rejected with a question, and not skipped.

| The rows have       | An eval metric | Another score | A figure on a score's scale |
| ------------------- | -------------- | ------------- | --------------------------- |
| An input or output  | import         | import        | ask                         |
| An id               | import         | ask           | ask                         |
| Any other name      | ask            | ask           | ask                         |
| No case's name      | skip           | skip          | skip                        |

A verdict such as `pass` always makes results, and so do outputs that are not a data set's.
"""

import re
from typing import Literal

from . import cells, headers, vocabulary
from .ambiguity import Ambiguity, HoldsResults
from .grid import KEY, VARIANT
from .headers import leaf, words
from .kinds import figures, is_prose, scale
from .roles.model import Roles
from .summary import stated_passes


def check(roles: Roles, file_name: str) -> None:
    """Raises an `Ambiguity` unless the rows are evidently results."""
    if _says_pass(roles) or _has_own_outputs(roles, file_name):
        return
    rows, status = _rows(roles), roles.fields.get("status")
    scores = [header for header in roles.scores if _has_figures(roles, header)]
    named = [h for h in scores if headers.names_an_outcome(h) or "score" in roles.mapped]
    says_success = leaf(status or "") in vocabulary.SUCCEEDS
    # Jobs have a status too, so one counts as much as a metric only where something backs it up.
    backs_it = "input" in roles.fields or (says_success and headers.holds_cases(roles.grid.title))
    has_metric = (status and (named or backs_it)) or any(map(headers.names_an_eval_metric, scores))
    if rows == "cases" and (has_metric or named or _has_any_outcome(roles, scores)):
        return
    if rows == "ids" and has_metric:
        return
    question = "It has scores, but no output or verdict to show that its rows are results."
    if _has_outputs(roles):
        question = "It could be a data set, or answers with scores."
    has_label = "label" in map(headers.normalised, roles.headers)
    are_predictions = _has_outputs(roles) and (has_label or "model" in roles.fields)
    may_be_judged = has_metric or named or says_success or are_predictions
    if rows and (may_be_judged or _possible_scores(roles, file_name)):
        raise Ambiguity(question, _as_results(roles), roles.headers, HoldsResults.PERHAPS)
    if has_metric and roles.scores.keys() == roles.kinds.keys() and roles.grid.places[1:]:
        question += " Add a column that names each case."
        raise Ambiguity(question, {}, roles.headers, HoldsResults.PERHAPS)
    if not rows and "name" not in roles.fields and any(map(headers.counts_cases, roles.headers)):
        question = "It holds no per-case results, only totals."
        raise Ambiguity(question, {}, roles.headers, HoldsResults.NO)
    question = "It does not look like results."
    raise Ambiguity(question, _as_results(roles), roles.headers, HoldsResults.NO)


def _says_pass(roles: Roles) -> bool:
    """Jobs and payments have a status too, but only tests pass."""
    if roles.check_lists or roles.has_checks or "status" in roles.mapped:
        return True
    if roles.fields and stated_passes(roles.grid.summary):
        return True
    if (header := roles.fields.get("status")) is None:
        return False
    if vocabulary.SUCCEEDS.intersection(words(header)) - vocabulary.EVERYDAY_SCORES:
        return roles.kinds[header] != "blank"
    return any(map(cells.says_pass_or_fail, roles.said(header) - {"failed"}))


def _has_outputs(roles: Roles) -> bool:
    """An API's description has objects under `input` and `output` too, but not under `results`."""
    header, title = roles.fields.get("output"), roles.grid.title
    return header is not None and (
        roles.kinds[header] != "object" or title == "." or headers.holds_rows(title)
    )


def _has_own_outputs(roles: Roles, file_name: str) -> bool:
    """Whether it holds what a model answered. A data set has an `answer` too, but no more."""
    if not _has_outputs(roles):
        return False
    # A list of prices has a number under `input`, and one under `output`.
    if not _is_headed_by_cases(roles) or roles.kinds.get(roles.fields.get("input", "")) == "number":
        return "expected" in roles.fields
    if {"output", "variant"} & {*roles.mapped, *roles.rivals} or VARIANT in roles.variants:
        return True
    measured = vocabulary.MEASURED_FIELDS | vocabulary.TIME_WITHOUT_UNIT
    if measured & {*roles.fields, *map(leaf, roles.metadata)} or _is_of_results(file_name):
        return True
    if "output" in roles.guessed:
        return "expected" in roles.fields
    return leaf(roles.fields["output"]) != "answer" or "expected" in {*roles.fields} - roles.guessed


def _is_of_results(file_name: str) -> bool:
    return re.search(r"(?i)result|score|graded|judged", file_name) is not None


def _is_headed_by_cases(roles: Roles) -> bool:
    """Whether a mapping or a usual header, such as `question` or `test_id`, says so."""
    of_a_case = {key for group in vocabulary.FIELDS["name"] for key in group} - vocabulary.LABELS
    has_usual = of_a_case & {*map(headers.normalised, roles.grid.columns)}
    return "input" in {*roles.fields} - roles.guessed or "name" in roles.mapped or bool(has_usual)


def _rows(roles: Roles) -> Literal["cases", "ids", "names", None]:
    """How plainly the rows are cases. None is for models, metrics, categories or steps."""
    if _is_headed_by_cases(roles) or _has_outputs(roles):
        return "cases"
    name = roles.fields.get("name") or roles.fields.get("input")
    if name is None or ("input" not in roles.fields and _are_totals(roles, name)):
        return None
    if VARIANT in roles.variants:
        return "cases"
    of_an_eval = {"input", "model", "expected"} & roles.fields.keys()
    if of_an_eval or roles.variants or roles.call_state or vocabulary.CASES & {*words(name)}:
        return "cases" if any(map(headers.names_an_outcome, roles.scores)) else "ids"
    if headers.identifies(name) or name.startswith(KEY):
        return "names" if leaf(name) == "name" else "ids"
    # Under headers in another language, cases are rows with several sentences.
    return "cases" if sum(map(is_prose, roles.grid.columns.values())) > 1 else "names"


def _are_totals(roles: Roles, name: str) -> bool:
    """Whether the rows are a leaderboard's models, a summary's lines or the steps of a log."""
    labels = set(map(str, roles.grid.columns[name]))
    if 2 * sum(map(headers.names_no_case, labels)) > len(labels):
        return True
    numbers = {leaf(header) for header, kind in roles.kinds.items() if kind == "number"}
    if name.startswith(KEY):  # Under a key, `passed` and `total` may count one case's checks.
        numbers = {header for header in numbers if len(words(header)) > 1}
    has_sizes = {"passed", "failed"} <= numbers or any(map(headers.counts_cases, numbers))
    is_of_groups = not vocabulary.OF_MANY_CASES.isdisjoint(words(name))
    return (has_sizes or is_of_groups) and not headers.names_one_case(name)


def _has_any_outcome(roles: Roles, scores: list[str]) -> bool:
    if "status" in roles.fields or roles.call_state:
        return True
    if not _has_outputs(roles):  # A true or false then more likely describes the question.
        return any(roles.kinds[header] == "number" for header in scores)
    if "output" in roles.guessed:  # A constant beside it may then be a paper's number.
        scores = [header for header in scores if roles.variety(header) > 1]
    # The user may have followed our advice, and kept the only outcome as metadata.
    return bool(scores) or any(map(headers.names_an_outcome, roles.told))


def _has_figures(roles: Roles, header: str) -> bool:
    """A `quality` or a `grade` in words may only describe the question."""
    is_graded = _has_outputs(roles) and headers.names_an_eval_metric(header)
    is_in_words = roles.kinds[header] in ("text", "list")
    return not is_in_words or is_graded or bool(re.search(r"\d", "".join(roles.said(header))))


def _possible_scores(roles: Roles, file_name: str = "results") -> list[str]:
    """The columns of unknown meaning that are on the scale of a score, if most such columns are."""
    # In a data set, a true or false says what kind of case each is.
    expects = vocabulary.EXPECTS & {word for header in roles.kinds for word in words(header)[:2]}
    is_data_set = expects and "output" not in roles.fields
    tops = {}
    for header in (*roles.scores, *roles.metadata, *filter(None, [roles.fields.get("status")])):
        if roles.kinds[header] == "truth":
            tops[header] = int(not is_data_set)
        elif headers.could_be_a_score(header):  # An `x` is a coordinate.
            is_figure = roles.kinds[header] == "number" and len(leaf(header)) > 1
            tops[header] = (is_figure and scale(figures(roles.grid, header))) or 0
    found = [h for h in tops if tops[h] and roles.grid.places[1:] and not roles.is_mostly_blank(h)]
    if len(found) == len(tops) or _is_of_results(file_name):
        return found
    # All kinds of data have a flag or a number under 100, so among other columns those count less.
    small = [header for header in found if tops[header] <= 10 and not is_data_set]
    if "number" not in map(roles.kinds.get, small):
        topics = [h for h in tops.keys() - small if 1 < roles.variety(h) < len(roles.grid.places)]
        has_ids = leaf(roles.fields.get("name", "name")) != "name"
        return small if has_ids and 2 * len(small) > len(tops) - len(topics) else []
    asks = "input" in roles.fields and is_prose(roles.grid.columns[roles.fields["input"]])
    return small if asks or 2 * len(small) >= len(tops) else []


def _as_results(roles: Roles) -> dict[str, str]:
    """The mapping under which a table would be results, if there is one."""
    if not roles.grid.columns:
        return {}
    field = "input" if "input" in roles.fields else "name"
    case = {field: roles.fields.get(field) or roles.most_varied()}
    outcomes = {name: h for name, h in roles.fields.items() if name in ("status", "output")}
    scores = dict.fromkeys([*roles.scores, *_possible_scores(roles)])
    if others := [header for header in scores if header not in outcomes.values()]:
        outcomes["score"] = ",".join(others)
    last = {kind: header for header, kind in roles.kinds.items() if header != case[field]}
    for name, kind in (("score", "number"), ("output", "text")):
        if not outcomes and kind in last:
            outcomes[name] = last[kind]
    return case | outcomes if outcomes else {}
