"""Step 5: asks the user wherever a table is open to two readings, or speaks against its reading.

The rules that read a table are guesses, and each new harness has a layout that they have not met.
These checks know no layout. They compare the results with what the table holds besides.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...errors import Unreadable
from ...model import Result, Status
from . import cells, headers, vocabulary
from .ambiguity import Ambiguity
from .headers import listing
from .kinds import sample
from .roles import verdicts
from .roles.model import Roles
from .summary import stated_passes, stated_totals

Doubt = tuple[str, dict[str, str]]  # A question, and the mapping that settles it.
Doubts = Iterator[Doubt]

_JUDGED = {"passed", "failed"}
_MOST_GRADES = 6


def check_roles(roles: Roles) -> None:
    """For what has to be settled before any result can be made."""
    if roles.unmatched:
        raise Unreadable(
            f"--column names {roles.unmatched[0]!r}, but its columns are {listing(roles.headers)}. "
            "Correct the option or the policy's `columns`, or import this file on its own."
        )
    _ask(roles, [*_open_roles(roles)])


def check_results(roles: Roles, rows: list[Result], results: list[Result]) -> None:
    """`rows` has a result for each row, and in `results` the rows of one result are joined."""
    statuses = [row.status for row in rows]
    doubts = [*_errors_that_passed(roles, rows)]
    if not {"status", "check"} & roles.mapped:
        is_judged = "status" in roles.fields or _JUDGED & {*statuses}
        doubts += _other_verdicts(roles, statuses) if is_judged else _unread_verdicts(roles)
        doubts += _other_totals(roles, results)
    _ask(roles, doubts)


def _ask(roles: Roles, doubts: list[Doubt]) -> None:
    """Raises one error with a question for each field, so that one command settles them all."""
    questions, answer = [], dict[str, str]()
    for question, mapping in doubts:
        if answer.keys().isdisjoint(mapping):
            questions.append(question)
            answer |= mapping
    if questions:
        raise Ambiguity(" ".join(questions), answer, roles.headers)


def _open_roles(roles: Roles) -> Doubts:
    if not {"name", "input"} & roles.fields.keys():
        question = "None of its columns is evidently a case's name or input."
        yield question, {"name": roles.most_varied()}
    for name, (first, second, *_) in roles.rivals.items():
        answer = {name: first}
        if name == "output" and "answer" in (first, second) and "expected" not in roles.fields:
            answer = {"expected": "answer", "output": second if first == "answer" else first}
        yield f"Both {first!r} and {second!r} could be the {name}.", answer
    # With no output, nothing shows that `small_result` and `large_result` judge one answer.
    cut = [re.fullmatch(r"([^.]+)[_ ](?i:result|verdict|outcome|status)", h) for h in roles.scores]
    if cut[1:] and all(cut) and not (roles.mapped or {"output", "status"} & {*roles.fields}):
        names = [match[1] for match in cut if match]
        question = f"{listing(names)} could be variants, or checks that must all pass (--column"
        yield f"{question} check={','.join(roles.scores)}).", {"variants": ",".join(names)}


def _errors_that_passed(roles: Roles, rows: list[Result]) -> Doubts:
    """An error overrules a verdict, but one that most passes have may be the case's topic."""
    if {"error", "status"} <= roles.fields.keys() and "error" not in roles.mapped:
        said, error = roles.verdicts(roles.fields["status"]), roles.fields["error"]
        broke = [bool(row.error) for row, own in zip(rows, said, strict=True) if own == "passed"]
        if sum(broke) > max(1, len(broke) / 2):
            question = f"Most rows that passed have an error under {error!r}. If they did error,"
            yield f"{question} pass --column error={error}.", {"metadata": error}


def _other_verdicts(roles: Roles, statuses: list[Status]) -> Doubts:
    """For a column that judges the rows which have no verdict, or that contradicts the verdict."""
    chosen = roles.fields.get("status", "")
    deciding = chosen or ",".join(header for header in roles.scores if roles.scores[header].decides)
    # A `success` that never fails, or that is about one step, may say that the call returned.
    is_everyday = headers.leaf(chosen) in ("success", "ok", "status", "state")
    is_everyday = is_everyday and not roles.said(chosen) & vocabulary.PASSES
    is_weak = is_everyday and "failed" not in statuses
    has_rivals = chosen and vocabulary.PASSES.isdisjoint(headers.words(chosen))
    for header in verdicts.flags(roles):
        pairs = set(zip(statuses, roles.verdicts(header), strict=True))
        is_outcome = headers.names_an_outcome(header) and not headers.names_a_harm(header)
        if deciding and {own for own, other in pairs if other in _JUDGED} == {"unscored"}:
            if _JUDGED & {*statuses} and vocabulary.CALL_FLAGS.isdisjoint(headers.words(header)):
                question = f"{deciding!r} judges only some rows, and {header!r} judges others."
                yield question, {"check": f"{deciding},{header}"}
        elif pairs & {("passed", "failed"), ("failed", "passed")} and (
            (is_weak and is_outcome) or (has_rivals and verdicts.judges_the_whole(roles, header))
        ):
            yield f"Both {chosen!r} and {header!r} could be the status.", {"status": header}
    question = f"{chosen!r} could be a verdict, or say only that a call returned."
    if is_everyday and not verdicts.is_of_the_whole(roles, chosen):
        yield f"{question} If it is one, pass --column status={chosen}.", {"metadata": chosen}
    elif is_weak and "error" in roles.fields and "passed" in statuses:
        yield f"{question} If it is none, pass --column metadata={chosen}.", {"status": chosen}


def _unread_verdicts(roles: Roles) -> Doubts:
    """For a column of a few words that looks like the verdict, where no result has one."""
    for header in (*roles.scores, *roles.metadata):
        if header in roles.told or roles.kinds[header] != "text" or roles.is_mostly_blank(header):
            continue
        starts = set(map(cells.first_word, sample(roles.grid.columns[header])))
        is_headed_so = headers.words(header)[-1] in vocabulary.VERDICT_HEADERS
        repeats = len(starts) <= min(_MOST_GRADES, len(roles.grid.places) - 1)
        looks_so = is_headed_so or any(map(cells.says_pass_or_fail, starts))
        if repeats and looks_so and not verdicts.judges_something_else(roles, header):
            question = f"{header!r} looks like the verdict."
            if unknown := sorted(start for start in starts if not cells.status(start)):
                question += f" To use it, write pass or fail in place of {unknown[0]!r:.60}."
            yield question, {"metadata" if unknown else "status": header}


def _other_totals(roles: Roles, results: list[Result]) -> Doubts:
    """The file may count its cases, where each has several results, or only the judged ones."""
    totals, passes = stated_totals(roles.grid.summary), stated_passes(roles.grid.summary)
    size, statuses = len(results), Counter(result.status for result in results)
    judged, answer = statuses["passed"] + statuses["failed"], {"cases": roles.grid.title}
    if not totals or statuses["passed"] in passes:
        return
    if all(size % n and n not in (judged, judged + statuses["unscored"]) for n in totals):
        yield f"It states a total of {min(totals):,}, but lists {size:,} results.", answer
    if passes and judged and size in totals and len({each.variant for each in results}) == 1:
        question = f"It states that {min(passes):,} passed, but its rows show"
        advice = "If another column is the verdict, name it with --column status=HEADER."
        yield f"{question} {statuses['passed']:,}. {advice}", answer
