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
from enum import IntEnum

from . import cells, headers, vocabulary
from .ambiguity import Ambiguity, HoldsResults
from .grid import KEY, VARIANT, Grid
from .headers import leaf, words
from .kinds import figures, is_prose, kind, sample, scale
from .roles.model import Roles
from .summary import stated_passes


class _Rows(IntEnum):
    NO_CASES = 0  # They have no names, or those of models, metrics, categories or steps.
    NAMED = 1
    WITH_IDS = 2
    CASES = 3


class _Judged(IntEnum):
    NOT = 0
    BY_A_FIGURE = 1
    BY_A_SCORE = 2
    BY_AN_EVAL_METRIC = 3


_ENOUGH_TO_IMPORT = 5  # The sum of the two, as in the table above.


def check(roles: Roles, file_name: str) -> None:
    """Raises an `Ambiguity` unless the rows are evidently results."""
    if _says_pass(roles) or _has_own_outputs(roles, file_name):
        return
    rows = _rows(roles)
    judged = _judged(roles, rows, file_name)
    if rows + judged >= _ENOUGH_TO_IMPORT:
        return
    question = "It has scores, but no output or verdict to show that its rows are results."
    if _has_outputs(roles):
        question = "It could be a data set, or answers with scores."
    if rows and judged:
        raise Ambiguity(question, _as_results(roles), roles.headers, HoldsResults.PERHAPS)
    only_scores = roles.scores.keys() == roles.grid.columns.keys() and len(roles.grid.places) > 1
    if only_scores and judged is _Judged.BY_AN_EVAL_METRIC:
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
    said = sample(roles.grid.columns[header])
    if vocabulary.SUCCEEDS.intersection(words(header)) - vocabulary.EVERYDAY_SCORES:
        return bool(said)
    return any(cells.says_pass_or_fail(cell) and cells.word(cell) != "failed" for cell in said)


def _has_outputs(roles: Roles) -> bool:
    """An API's description has objects under `input` and `output` too, but not under `results`."""
    header, title = roles.fields.get("output"), roles.grid.title
    return header is not None and (
        kind(roles.grid.columns[header]) != "object" or title == "." or headers.holds_rows(title)
    )


def _has_own_outputs(roles: Roles, file_name: str) -> bool:
    """Whether it holds what a model answered. A data set has an `answer` too, but no more."""
    if not _has_outputs(roles):
        return False
    if not _is_headed_by_cases(roles):
        return "expected" in roles.fields
    if {"output", "variant"} & {*roles.mapped, *roles.rivals} or VARIANT in roles.variants:
        return True
    is_timed = not vocabulary.TIME_WITHOUT_UNIT.isdisjoint(map(leaf, roles.metadata))
    if is_timed or vocabulary.MEASURED_FIELDS & roles.fields.keys():
        return True
    if vocabulary.RESULT_FILES.search(file_name):
        return True
    if "output" in roles.guessed:
        return "expected" in roles.fields
    has_expected = "expected" in roles.fields and "expected" not in roles.guessed
    return leaf(roles.fields["output"]) != "answer" or has_expected


def _is_headed_by_cases(roles: Roles) -> bool:
    """Whether a mapping or a usual header, such as `question` or `test_id`, says so."""
    of_a_case = {key for group in vocabulary.FIELDS["name"] for key in group} - vocabulary.LABELS
    return (
        ("input" in roles.fields and "input" not in roles.guessed)
        or "name" in roles.mapped
        or not of_a_case.isdisjoint(map(headers.normalised, roles.grid.columns))
    )


def _rows(roles: Roles) -> _Rows:
    """How plainly the rows are cases."""
    if _is_headed_by_cases(roles) or _has_outputs(roles):
        return _Rows.CASES
    name = roles.fields.get("name") or roles.fields.get("input")
    if name is None or ("input" not in roles.fields and _are_totals(roles, name)):
        return _Rows.NO_CASES
    if VARIANT in roles.variants:
        return _Rows.CASES
    of_an_eval = {"input", "model", "expected"} & roles.fields.keys()
    if of_an_eval or roles.variants or roles.call_state or vocabulary.CASES & {*words(name)}:
        return _Rows.CASES if any(map(headers.names_an_outcome, roles.scores)) else _Rows.WITH_IDS
    if headers.identifies(name) or name.startswith(KEY):
        return _Rows.NAMED if leaf(name) == "name" else _Rows.WITH_IDS
    # Under headers in another language, cases are rows with several sentences.
    return _Rows.CASES if sum(map(is_prose, roles.grid.columns.values())) > 1 else _Rows.NAMED


def _are_totals(roles: Roles, name: str) -> bool:
    """Whether the rows are a leaderboard's models, a summary's lines or the steps of a log."""
    labels = set(map(str, roles.grid.columns[name]))
    of_totals = sum(headers.names_a_system(x) or headers.ends_in_a_metric(x) for x in labels)
    if 2 * of_totals > len(labels):
        return True
    if headers.names_one_case(name):
        return False
    no_cases = vocabulary.VARIES | vocabulary.GROUPS | vocabulary.REPEATS | vocabulary.MOMENTS
    numbers = {leaf(h) for h, column in roles.grid.columns.items() if kind(column) == "number"}
    if name.startswith(KEY):  # Under a key, `passed` and `total` may count one case's checks.
        numbers = {header for header in numbers if len(words(header)) > 1}
    has_sizes = {"passed", "failed"} <= numbers or any(map(headers.counts_cases, numbers))
    return has_sizes or not no_cases.isdisjoint(words(name))


def _judged(roles: Roles, rows: _Rows, file_name: str) -> _Judged:
    """How plainly the rows were judged."""
    scores = [header for header in roles.scores if _has_figures(roles, header)]
    named = [h for h in scores if headers.names_an_outcome(h) or "score" in roles.mapped]
    status = roles.fields.get("status")
    says_success = status is not None and leaf(status) in vocabulary.SUCCEEDS
    # Jobs have a status too, so one counts as much as a metric only where something backs it up.
    is_listed_as_a_case = says_success and headers.holds_cases(roles.grid.title)
    is_backed = status and (named or "input" in roles.fields or is_listed_as_a_case)
    if is_backed or any(map(headers.names_an_eval_metric, scores)):
        return _Judged.BY_AN_EVAL_METRIC
    if named or (rows is _Rows.CASES and _has_any_outcome(roles, scores)):
        return _Judged.BY_A_SCORE
    return (
        _Judged.BY_A_FIGURE if says_success or _possible_scores(roles, file_name) else _Judged.NOT
    )


def _has_any_outcome(roles: Roles, scores: list[str]) -> bool:
    if "status" in roles.fields or roles.call_state:
        return True
    if not _has_outputs(roles):  # A true or false then more likely describes the question.
        return any(kind(roles.grid.columns[header]) == "number" for header in scores)
    # The user may have followed our advice, and kept the only score as metadata.
    was_kept = "metadata" in roles.mapped and any(map(headers.names_an_outcome, roles.metadata))
    return bool(scores) or was_kept


def _has_figures(roles: Roles, header: str) -> bool:
    """A `quality` or a `grade` in words may only describe the question."""
    column = roles.grid.columns[header]
    return kind(column) not in ("text", "list") or any(
        re.search(r"\d", str(cell)) for cell in sample(column)
    )


def _possible_scores(roles: Roles, file_name: str = "results") -> list[str]:
    """The columns of unknown meaning that are on the scale of a score, if most such columns are."""
    expects = any(words(header)[0] in vocabulary.EXPECTS for header in roles.grid.columns)
    if len(roles.grid.places) < 2 or (expects and "output" not in roles.fields):
        return []  # In a data set, figures describe the cases.
    unknown = [
        header
        for header in (*roles.scores, *roles.metadata)
        if headers.could_be_a_score(header) and len(leaf(header)) > 1
    ]
    found = [header for header in unknown if _is_on_a_scale(roles.grid, header, 100)]
    if found == unknown or vocabulary.RESULT_FILES.search(file_name):
        return found
    # All kinds of data have a flag or a number under 100, so among other columns those count less.
    numbers = [header for header in found if kind(roles.grid.columns[header]) == "number"]
    small = [header for header in numbers if _is_on_a_scale(roles.grid, header, 10)]
    has_questions = "input" in roles.fields and is_prose(roles.grid.columns[roles.fields["input"]])
    return small if has_questions or 2 * len(small) >= len(unknown) else []


def _is_on_a_scale(grid: Grid, header: str, top: int) -> bool:
    column = grid.columns[header]
    if 2 * column.count(None) >= len(column):
        return False
    found = kind(column)
    return found == "truth" or (
        found == "number" and 0 < (scale(figures(grid, header)) or 0) <= top
    )


def _as_results(roles: Roles) -> dict[str, str]:
    """The mapping under which a table would be results, if there is one."""
    if not roles.grid.columns:
        return {}
    field = "input" if "input" in roles.fields else "name"
    case = {field: roles.fields.get(field) or roles.most_varied()}
    outcomes = {name: h for name, h in roles.fields.items() if name in ("status", "output")}
    if scores := dict.fromkeys([*roles.scores, *_possible_scores(roles)]):
        outcomes["score"] = ",".join(scores)
    others = {kind(column): h for h, column in roles.grid.columns.items() if h != case[field]}
    if not outcomes and "number" in others:
        outcomes["score"] = others["number"]
    elif not outcomes and "text" in others:
        outcomes["output"] = others["text"]
    return case | outcomes if outcomes else {}
