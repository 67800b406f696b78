"""Tells the user how the columns were read, and asks about what is still open."""

import re

from ....errors import Unreadable
from .. import cells
from ..ambiguity import Ambiguity
from ..headers import listing, normalised
from ..kinds import kind, sample
from ..vocabulary import FIELDS, TIME_WITHOUT_UNIT
from .model import Roles

_MOST_GRADES = 6


def check_settled(roles: Roles) -> None:
    """Raises one error with every question, so that one command settles them all."""
    if roles.unmatched:
        raise Unreadable(
            f"--column names {roles.unmatched[0]!r}, but its columns are {listing(roles.headers)}. "
            "Correct the option or the policy's `columns`, or import this file on its own."
        )
    questions, answer = [], {}
    if not {"name", "input"} & roles.fields.keys():
        questions.append("None of its columns is evidently a case's name or input.")
        answer["name"] = roles.most_varied()
    for name, (first, second, *_) in roles.rivals.items():
        questions.append(f"Both {first!r} and {second!r} could be the {name}.")
        if name == "output" and "answer" in (first, second) and "expected" not in roles.fields:
            answer |= {"expected": "answer", "output": second if first == "answer" else first}
        else:
            answer[name] = first
    if names := _checks_or_variants(roles):
        questions.append(
            f"{listing(names)} could be variants, or checks that must all pass (--column "
            f"check={','.join(roles.scores)})."
        )
        answer["variants"] = ",".join(names)
    if questions:
        raise Ambiguity(" ".join(questions), answer, roles.headers)


def _checks_or_variants(roles: Roles) -> list[str]:
    """Finds `small_result` and `large_result`, where no output shows that they judge one answer."""
    if roles.mapped or {"output", "status"} & roles.fields.keys():
        return []
    cut = [re.fullmatch(r"([^.]+)[_ ](?i:result|verdict|outcome|status)", h) for h in roles.scores]
    return [match[1] for match in cut if match] if len(cut) > 1 and all(cut) else []


def notes(roles: Roles) -> list[str]:
    read = [f"{roles.fields[name]} as {name}" for name in FIELDS if name in roles.fields]
    read += [f"{header} as variant" for header in roles.variants]
    for header, score in roles.scores.items():
        read.append(f"{header} as a score")
        read += [f"{beside} as its {part}" for part, beside in score.parts.items()]
    read += [f"{header} as a list of scores" for header in roles.check_lists]
    if roles.call_state:
        read.append(f"{roles.call_state} as whether the call returned")
    read += [f"{header} as metadata" for header in roles.metadata]
    doubts = (_doubt_about(roles, header) for header in roles.metadata)
    return [f"Read {', '.join(read)}.", *filter(None, doubts)]


def _doubt_about(roles: Roles, header: str) -> str | None:
    """For a column that is kept as metadata, but could be more."""
    is_timed = "latency_s" in roles.fields or "latency_ms" in roles.fields
    if not is_timed and normalised(header) in TIME_WITHOUT_UNIT:
        return (
            f"{header} could be in seconds or milliseconds, so it is kept as metadata. "
            f"To use it, pass --column latency_s={header} or --column latency_ms={header}."
        )
    column = roles.grid.columns[header]
    if "status" in roles.fields or roles.has_checks or kind(column) != "text":
        return None
    said = set(map(str, sample(column)))
    unknown = sorted(word for word in said if not cells.status(word))
    if len(said) > _MOST_GRADES or not any(map(cells.says_pass_or_fail, said)):
        return None
    return (
        f"{header} gives no verdicts, as {unknown[0]!r:.60} could be a pass or a fail. "
        "To use it, write pass, fail, error or skip in each row."
    )
