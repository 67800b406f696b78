"""Each case's record in a series: what it did in job after job."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import TypeAlias

from .cases import CaseReader
from .history import History
from .noise import FLAKY_FLIPS, Tally
from .pairing import Folded, fold, match_cases
from .runs import CaseIdentity, same_cases
from .series import Measurement

# Looking cases up one by one is quicker than reading a whole run only if they are few.
_FEW = 0.1

# For each measurement, newest first, the case's `Folded.votes`, or () where it did not run.
Votes: TypeAlias = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class CaseRecord:
    votes: Votes

    @cached_property
    def statuses(self) -> list[str | None]:
        return [fold(own) if own else None for own in self.votes]

    @cached_property
    def verdicts(self) -> list[bool]:
        """Whether it passed, newest first. Jobs in which it has no verdict are left out."""
        return [status == "passed" for status in self.statuses if status in ("passed", "failed")]

    @cached_property
    def flips(self) -> int:
        return sum(later != earlier for later, earlier in pairwise(self.verdicts))

    @cached_property
    def splits(self) -> int:
        """In how many jobs its repeats disagreed."""
        return sum("passed" in own and "failed" in own for own in self.votes)

    @cached_property
    def is_flaky(self) -> bool:
        return self.flips >= FLAKY_FLIPS or self.splits > 0

    @property
    def streak(self) -> int:
        """For how many jobs it has had its latest verdict."""
        return len(list(takewhile(lambda passed: passed == self.verdicts[0], self.verdicts)))

    @cached_property
    def failure_share(self) -> float:
        passes, failures = (sum(own.count(s) for own in self.votes) for s in ("passed", "failed"))
        return failures / (passes + failures) if failures else 0.0

    @property
    def failing_since(self) -> int | None:
        """The place of the first job of its present run of failures."""
        since = takewhile(lambda item: item[1] != "passed", enumerate(self.statuses))
        return max((place for place, status in since if status == "failed"), default=None)


@lru_cache(maxsize=1024)
def outcome_of(votes: tuple[str, ...]) -> Tally | None:
    outcome = Tally(votes.count("passed"), votes.count("failed"))
    return outcome if any(outcome) else None


def aliases(
    history: History, anchor: Measurement, others: Sequence[Measurement], cases: list[CaseIdentity]
) -> Iterator[list[CaseIdentity | None]]:
    """For each other measurement, what these cases of the anchor are called there."""
    known: dict[frozenset[str], list[CaseIdentity | None]] = {}
    for other in others:
        sets = frozenset(run.case_set for run in other.runs)
        if sets not in known and same_cases(anchor.runs, other.runs):
            known[sets] = list(cases)
        elif sets not in known:
            matches = match_cases(*(history.case_sets.of(side.runs) for side in (other, anchor)))
            known[sets] = list(map(matches.get, cases))
        yield known[sets]


def case_votes(
    history: History,
    reader: CaseReader,
    anchor: Measurement,
    others: Sequence[Measurement],
    cases: Collection[CaseIdentity],
) -> dict[CaseIdentity, Votes]:
    """Follows some of the anchor's cases through other measurements, under any of their names."""
    listed = list(cases)
    columns = []
    for other, names in zip(others, aliases(history, anchor, others, listed), strict=True):
        keys = {name[0] for name in names if name} if _are_few(listed, anchor) else None
        votes = reader.votes(other, keys) if any(names) else {}
        columns.append([votes.get(name, ()) if name else () for name in names])
    rows = zip(*columns, strict=True) if columns else [()] * len(listed)
    return dict(zip(listed, rows, strict=True))


def earlier_cases(
    history: History,
    reader: CaseReader,
    anchor: Measurement,
    earlier: Measurement,
    cases: list[CaseIdentity],
) -> dict[CaseIdentity, Folded]:
    """Those of these cases of the anchor that an earlier measurement has, as it has them."""
    (names,) = aliases(history, anchor, [earlier], cases)
    keys = {name[0] for name in names if name} if _are_few(cases, anchor) else None
    folded = {case.identity: case for case in reader.cases(earlier, keys)}
    return {case: folded[name] for case, name in zip(cases, names, strict=True) if name in folded}


def _are_few(cases: Collection[CaseIdentity], anchor: Measurement) -> bool:
    """Each case is looked up in each shard."""
    return len(cases) < _FEW * max(run.case_count for run in anchor.runs)
