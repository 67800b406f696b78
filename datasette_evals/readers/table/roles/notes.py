"""Tells the user how the columns were read."""

from ..headers import normalised
from ..vocabulary import FIELDS, TIME_WITHOUT_UNIT
from .model import Roles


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
    is_timed = "latency_s" in roles.fields or "latency_ms" in roles.fields
    return [f"Read {', '.join(read)}."] + [
        f"{header} could be in seconds or milliseconds, so it is kept as metadata. "
        f"To use it, pass --column latency_s={header} or --column latency_ms={header}."
        for header in roles.metadata
        if normalised(header) in TIME_WITHOUT_UNIT and not is_timed
    ]
