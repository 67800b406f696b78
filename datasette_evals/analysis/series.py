"""A series is what is measured again and again: a suite, a variant, and whatever else tells apart
runs of one job that hold the same cases. Its shards and attempts in one job are a measurement."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

from ..digests import digest
from ..store.json_keys import flattened
from ..text import TIME_IN_NAME, as_text, one_line
from .runs import CaseSets, StoredRun

Traits: TypeAlias = frozenset[tuple[str, str]]  # Names and values.

_FILE = ""  # The name of the trait that is a run's file, which no parameter has.
_PLAIN_TABLE = "table"  # The suite of tables that name none.
_WORD = re.compile(r"[^\W_]+")
_OF_THE_SUBJECT = re.compile(r"model|prompt|temperature", re.IGNORECASE)
# A parameter, or a part of a file's name, that only numbers the attempts.
_ATTEMPT_PARAMETER = re.compile(
    r"(?i)(.*\.)?((run|job|build)_?(id|number)|attempt|retry|timestamp)"
)
_ATTEMPT_IN_NAME = re.compile(r"(?i)[-_]?(?<![a-z])(attempt|retry|rerun)(?![a-z])[-_]?\d*")
_LONGEST_VALUE = 60


@dataclass(frozen=True, order=True)
class Series:
    suite: str
    variant: str  # "" if it has no name.
    setup: tuple[tuple[str, str], ...] = ()  # What else tells it from the job's other series.

    @property
    def setup_label(self) -> str:
        parts = ((name, _shortened(value)) for name, value in self.setup if value)
        return ", ".join(f"{name}={value}" if name else value for name, value in parts)

    @property
    def label(self) -> str:
        """What tells it from the suite's other series; "" if there is nothing to say."""
        return ", ".join(filter(None, (self.variant, self.setup_label)))

    @property
    def title(self) -> str:
        return f"{self.suite} ({self.label})" if self.label else self.suite


@dataclass(frozen=True)
class Measurement:
    """One series in one job."""

    series: Series
    runs: tuple[StoredRun, ...]  # Its shards and attempts, oldest first.

    def __hash__(self) -> int:
        return hash((self.series, self.runs[0].id))

    @property
    def latest(self) -> StoredRun:
        return self.runs[-1]

    @property
    def is_outage(self) -> bool:
        """Whether half or more of its results are errors, in every attempt."""
        return all(run.errored * 2 >= run.total for run in self.runs)

    @property
    def subject(self) -> tuple[str, Traits]:
        """What the runs record of the model and the prompt under test."""
        own = (trait for trait in traits(self.latest) if _OF_THE_SUBJECT.search(trait[0]))
        return self.series.variant, frozenset(own)


def traits(run: StoredRun) -> Traits:
    """What, besides its variants, could tell a run from another of the same cases."""
    return _traits(run.params, run.file_name)


@lru_cache(maxsize=4096)
def _traits(params: str | None, file_name: str | None) -> Traits:
    values = flattened(json.loads(params or "{}"))
    named = ((".".join(path), as_text(value)) for path, value in values)
    found = {trait for trait in named if not _ATTEMPT_PARAMETER.fullmatch(trait[0])}
    # A hidden file is a tool's own copy of its last run.
    if file_name and not file_name.startswith("."):
        lasting = _ATTEMPT_IN_NAME.sub("", file_name.removesuffix(".gz")).lstrip("/")
        found.add((_FILE, TIME_IN_NAME.sub("*", lasting)))
    return frozenset(found)


def measurements(
    runs: Sequence[StoredRun], case_sets: CaseSets, outdated: Collection[int] = ()
) -> list[Measurement]:
    """Of one job's runs of one suite, which are given oldest first."""
    by_variant = defaultdict(list)
    for run in runs:
        for variant in run.variants if run.total else ():
            by_variant[variant].append(run)
    found = []
    for variant, alike in by_variant.items():
        for setup, own in _by_setup(alike, case_sets).items():
            kept = [run for run in own if not _is_replaced(run, own, case_sets, outdated)]
            found.append(Measurement(Series(own[0].suite, variant, setup), tuple(kept)))
    return sorted(found, key=lambda measurement: measurement.series)


def _is_replaced(
    run: StoredRun, others: Sequence[StoredRun], case_sets: CaseSets, outdated: Collection[int]
) -> bool:
    """With uncommitted changes or on another base, a later run of one commit tested other code."""
    return any(
        case_sets.overlap(run, later)
        for later in others
        if (later.uncommitted and later.sort_key > run.sort_key)
        or (run.id in outdated and later.id not in outdated)
    )


def _by_setup(
    runs: Sequence[StoredRun], case_sets: CaseSets
) -> dict[tuple[tuple[str, str], ...], list[StoredRun]]:
    if len(runs) == 1:
        return {(): list(runs)}
    names = _telling_traits(runs, case_sets)
    are_unrelated = runs[0].suite == _PLAIN_TABLE and len(set(map(_topic, runs))) > 1
    groups = defaultdict(list)
    for run in runs:
        own = dict(traits(run))
        setup = {name: own.get(name, "") for name in names}
        if are_unrelated:
            setup.setdefault(_FILE, _topic(run))
        groups[tuple(sorted(setup.items()))].append(run)
    return groups


def _topic(run: StoredRun) -> str:
    """A table's file name, less what numbers its shards: "refunds" for refunds-2.csv."""
    stem = dict(traits(run)).get(_FILE, "").rpartition(".")[0]
    return "-".join(word for word in _WORD.findall(stem) if word.isalpha() and len(word) > 1)


def _telling_traits(runs: Sequence[StoredRun], case_sets: CaseSets) -> set[str]:
    """The fewest traits that tell apart those of the runs that hold the same cases."""
    if len(set(map(traits, runs))) == 1:
        return set()
    differences = set()
    for one, other in _overlapping(runs, case_sets):
        names = {name for name, _ in traits(one) ^ traits(other)}
        differences.add(frozenset(names - {_FILE} or names))
    differences.discard(frozenset())
    # Two prompts whose shards are cut differently also differ in the shard's number.
    smallest = (names for names in differences if not any(d < names for d in differences))
    return {name for names in smallest for name in names}


def _overlapping(
    runs: Sequence[StoredRun], case_sets: CaseSets
) -> Iterable[tuple[StoredRun, StoredRun]]:
    """Looks only at pairs that share a question, so that shards cost no more than their cases."""
    if len({run.case_set for run in runs}) == 1:
        return combinations(runs, 2)
    askers = defaultdict(list)
    for place, run in enumerate(runs):
        for question in case_sets.questions([run]):
            askers[question].append(place)
    groups = Counter(map(tuple, askers.values()))
    pairs = {pair for places in groups for pair in combinations(places, 2)}
    return [(runs[a], runs[b]) for a, b in pairs if case_sets.overlap(runs[a], runs[b])]


def _shortened(value: str) -> str:
    """Two long prompts can start alike, so a digest keeps their labels apart."""
    line = one_line(value)
    return line if len(line) <= _LONGEST_VALUE else f"{line[:40]}… {digest(value)[:6]}"


def same_series(
    heads: Sequence[Measurement], earlier: Sequence[Measurement]
) -> dict[Measurement, Measurement]:
    """For each head that has one, the earlier measurement of the very same series."""
    by_series = {one.series: one for one in earlier}
    return {head: by_series[head.series] for head in heads if head.series in by_series}


def continuations(
    heads: Sequence[Measurement], earlier: Sequence[Measurement]
) -> dict[Measurement, Measurement]:
    """For each head, the earlier measurement that is most like it, each used once.

    Where two heads are equally like one, nothing says which is new, so both continue it.
    """
    likeness = {(head, old): _likeness(head, old) for head in heads for old in earlier}
    found: dict[Measurement, Measurement] = {}
    taken: dict[Measurement, tuple[int, ...]] = {}
    ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
    for may_share in (False, True):
        for head, old in ranked:
            is_free = old not in taken or (may_share and taken[old] == likeness[head, old])
            if head not in found and is_free:
                found[head], taken[old] = old, likeness[head, old]
    return found


def _likeness(one: Measurement, other: Measurement) -> tuple[int, ...]:
    words = (set(_WORD.findall(side.series.label)) for side in (one, other))
    return (
        one.series.variant == other.series.variant,
        len(traits(one.latest) & traits(other.latest)),
        one.latest.case_set == other.latest.case_set,
        len(set.intersection(*words)),
    )
