"""promptfoo makes `file://` references absolute, which would publish one machine's folders."""

import re
from collections import Counter

from ...model import Case

_REFERENCE = re.compile(r'file://(?:/|[A-Za-z]:)[^"\n]+')
_SEPARATOR = re.compile(r"[/\\]+")


def shorten_references(cases: list[Case]) -> None:
    """Keeps as little of each path as tells it from the run's others, on any machine."""
    referring = [
        (case, field, written)
        for case in cases
        for field, written in (("input", case.input), ("expected", case.expected))
        if written and "file://" in written
    ]
    short = _shortest_endings({path for *_, text in referring for path in _REFERENCE.findall(text)})
    for case, field, written in referring:
        setattr(case, field, _REFERENCE.sub(lambda found: f"file://{short[found[0]]}", written))


def _shortest_endings(paths: set[str]) -> dict[str, str]:
    parts = {path: _SEPARATOR.split(path) for path in paths}
    short: dict[str, str] = {}
    for length in range(1, max(map(len, parts.values()), default=0) + 1):
        endings = {path: "/".join(names[-length:]) for path, names in parts.items()}
        uses = Counter(endings.values())
        for path, ending in endings.items():
            if uses[ending] == 1 or length == len(parts[path]):
                short.setdefault(path, ending)
    return short
