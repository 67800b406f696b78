"""Tells name, variant and repeat apart by what varies with what."""

import re
from collections import Counter

from .. import headers, vocabulary
from ..grid import KEY
from ..headers import words
from ..kinds import figures, is_prose
from .model import Roles

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")  # It is new in each run, so it names no case.
_MOST_VARIANTS = 50
_CROSSED = 0.8  # The share of all pairs of a case and a variant that must have a row.
_TELL_ROWS_APART = ("name", "input", "provider", "repeat", "run", "suite", "label", "git_commit")


def take_name(roles: Roles) -> None:
    name, question = roles.fields.get("name"), roles.fields.get("input")
    if name and "name" not in roles.mapped and _names_nothing(roles, name, question):
        roles.free[roles.fields.pop("name")] = roles.kinds[name]
    if "name" in roles.fields:
        return
    found = _ids(roles) or ([] if question else _first_to_differ(roles))
    if found and found[0].startswith(KEY):
        found = _under_every_key(roles, found[0]) or found
    if question:
        asked = roles.variety(question)
        found = [header for header in found if roles.variety(header) >= asked]
        # Under a usual header, the input names its case well, and stored cases are known by it.
        if "input" not in roles.guessed:
            found = [h for h in found if h.startswith(KEY) and h not in roles.grid.unkeyed]
        found = [h for h in found if not h.startswith(KEY) or roles.variety(h, question) == asked]
    if found:
        roles.assign("name", found[0], guessed=True)


def take_variants_and_repeats(roles: Roles) -> None:
    """Where cases recur, a column whose every value goes with every case says why."""
    if not {"name", "input"} & roles.fields.keys():
        return
    if "name" in roles.fields and roles.variety(roles.fields["name"]) == _size(roles):
        return  # No case recurs.
    model = roles.fields.get("model")
    known = [roles.fields[name] for name in _TELL_ROWS_APART if name in roles.fields]
    known += roles.variants or filter(None, [model])
    if (time := roles.fields.get("started_at")) and 2 * roles.variety(time) <= _size(roles):
        known.append(time)  # It is a run's time, and not each row's.
    found = []
    free = sorted(roles.having("text", "number", "truth"), key=_is_headed_as_varying, reverse=True)
    cases = roles.variety(*known)
    for header in [*filter(None, [model]), *free]:
        if cases == _size(roles) or header in known or not _crosses(roles, known, cases, header):
            continue
        known.append(header)
        cases = roles.variety(*known)
        if not _counts_repeats(roles, header):
            found.append(roles.take(header))
        elif "repeat" not in roles.fields and set(figures(roles.grid, header)) & {0, 1}:
            roles.assign("repeat", header, guessed=True)
    if found and "variant" not in roles.mapped:
        shown = [model] if model and not roles.variants and roles.variety(model) > 1 else []
        roles.variants += found + shown
    else:
        roles.metadata += [header for header in found if header != model]


def _cells(roles: Roles, header: str) -> list[str]:
    return list(map(str, roles.grid.columns[header]))


def _size(roles: Roles) -> int:
    return len(roles.grid.places)


def _names_nothing(roles: Roles, name: str, question: str | None) -> bool:
    """Whether it is an id that all rows share, or always stands for several inputs."""
    if roles.variety(name) == _size(roles):
        return False
    if question:
        pairs = set(zip(_cells(roles, name), _cells(roles, question), strict=True))
        return min(Counter(label for label, _ in pairs).values(), default=0) > 1
    return roles.variety(name) == 1 and any(roles.variety(h) > 1 for h in _ids(roles))


def _could_name(roles: Roles, header: str) -> bool:
    return not (
        roles.is_mostly_blank(header)
        or headers.names_an_outcome(header)
        or words(header)[-1] in vocabulary.VARIES | vocabulary.GROUPS | vocabulary.REPEATS
        or words(header)[0] in vocabulary.VARIES | vocabulary.REPEATS | vocabulary.TRACES
    )


def _ids(roles: Roles) -> list[str]:
    """The columns that are headed like an id, from the one that tells most rows apart."""

    def is_id(header: str) -> bool:
        if header.startswith(KEY):
            labels = set(_cells(roles, header))
            return 2 * sum(map(headers.names_a_system, labels)) < len(labels)
        if roles.free[header] == "text":
            return headers.identifies(header)
        return words(header)[-1] in vocabulary.IDS

    found = [h for h in roles.having("text", "number") if _could_name(roles, h) and is_id(h)]
    return sorted(found, key=lambda h: (len(headers.steps(h)), -roles.variety(h), h == "title"))


def _first_to_differ(roles: Roles) -> list[str]:
    """Where no header helps, the first text or row number that differs between cases names them."""
    apart = [*roles.variants, *(roles.fields[f] for f in ("model", "repeat") if f in roles.fields)]
    for header in roles.having("text", "number"):
        if (
            _could_name(roles, header)
            and roles.variety(header, *apart) == _size(roles)
            and (roles.free[header] == "text" or _counts_up(roles, header))
            and not _TIME.match(str(roles.grid.columns[header][0]))
        ):
            return [header]
    return [header for header in roles.having("number") if headers.leaf(header) in vocabulary.CASES]


def _under_every_key(roles: Roles, key: str) -> list[str]:
    """If the same many texts stand under each of a few keys, the keys are variants."""
    keys = roles.variety(key)
    return [
        header
        for header in roles.having("text")
        if _could_name(roles, header)
        and keys < roles.variety(header) <= _size(roles) / (_CROSSED * keys)
        and roles.variety(header, key) == _size(roles)
    ]


def _counts_up(roles: Roles, header: str) -> bool:
    values = set(figures(roles.grid, header))
    return len(values) > 1 and any(values == {*range(n, n + len(values))} for n in (0, 1))


def _is_headed_as_varying(header: str) -> bool:
    return header.startswith(KEY) or not (vocabulary.VARIES | vocabulary.REPEATS).isdisjoint(
        words(header)
    )


def _crosses(roles: Roles, known: list[str], cases: int, header: str) -> bool:
    """Whether each value of the column goes with each case, as variants and repeats do."""
    variety = roles.variety(header)
    if not 1 < variety <= _MOST_VARIANTS or None in roles.grid.columns[header]:
        return False
    pairs = Counter(zip(*(_cells(roles, each) for each in (*known, header)), strict=True))
    if header.startswith(KEY):
        return len(pairs) > cases
    if headers.names_an_outcome(header) or is_prose(roles.grid.columns[header]):
        return False
    if _is_headed_as_varying(header):
        return 2 * len(pairs) > variety * cases
    # An outcome that differs between repeats could cross a few cases by chance, but not evenly.
    enough = cases > (1 if roles.free.get(header) == "text" else 3)
    return enough and len(pairs) >= _CROSSED * variety * cases and len(set(pairs.values())) == 1


def _counts_repeats(roles: Roles, header: str) -> bool:
    if not vocabulary.REPEATS.isdisjoint(words(header)):
        return True
    return vocabulary.VARIES.isdisjoint(words(header)) and _counts_up(roles, header)
