"""Folds repeats and pairs the cases of two sides. "Regressed" is defined here and nowhere else."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ..model import JUDGED, STATUSES
from .runs import CaseIdentity

Group: TypeAlias = Literal[
    "regressed", "fixed", "still_failing", "still_passing", "no_verdict", "added", "removed"
]
GROUPS: tuple[Group, ...] = (
    "regressed", "fixed", "still_failing", "still_passing", "no_verdict", "added", "removed",
)  # fmt: skip
PairKey: TypeAlias = tuple[int, CaseIdentity]
VERDICTS = ("passed", "failed")
ANSWERED = ("passed", "failed", "unscored")  # The statuses that say something about quality.
ALONE = {status: (status,) for status in STATUSES}  # Made once, as most cases have no repeats.


@dataclass(slots=True)
class Folded:
    """One case of one series in one job, over all its repeats and attempts."""

    identity: CaseIdentity
    variant: str | None
    case_id: int
    marked_flaky: bool
    # Tuples, which the garbage collector soon leaves alone: a run can have 100,000 cases.
    statuses: tuple[str, ...]
    result_ids: tuple[int, ...]
    votes: tuple[str, ...]  # As `votes` gives them.
    status: str

    @property
    def case_key(self) -> str:
        return self.identity[0]

    @property
    def input_key(self) -> str | None:
        return self.identity[1]

    @property
    def passes(self) -> int:
        return self.statuses.count("passed")

    @property
    def decided(self) -> int:
        """How many of its repeats passed or failed. An error is neither."""
        return sum(map(self.statuses.count, VERDICTS))

    @property
    def result_id(self) -> int:
        """The first repeat that shows the folded status."""
        return self.result_ids[self.statuses.index(self.status)]


@dataclass(slots=True)
class Pair:
    base: Folded | None
    head: Folded | None
    group: Group
    series: int = 0  # Its place among the comparison's series.
    is_borrowed: bool = False  # Its base was looked up in the series' past.

    @property
    def latest(self) -> Folded:
        """The head's side, or the base's for a removed case."""
        side = self.head or self.base
        assert side
        return side

    @property
    def key(self) -> PairKey:
        """Tells it from the comparison's other pairs that have a head."""
        return self.series, self.latest.identity

    @property
    def edited(self) -> bool:
        return bool(self.base and self.head and self.base.input_key != self.head.input_key)


def votes(statuses: Sequence[str], passes_needed: int | None) -> tuple[str, ...]:
    """What one run's repeats of a case count as: each for itself or, by a tool's rule, as one."""
    passed, failed, errored = map(statuses.count, JUDGED)
    if not passes_needed or not passed + failed:
        return tuple(statuses)
    if passed >= passes_needed:
        return ("passed",)
    if failed and passed + errored < passes_needed:
        return ("failed",)
    return ("errored",) if errored else ("passed",)


def fold(statuses: Sequence[str]) -> str:
    """A case passes if most of its repeats that have a verdict pass. An error is no verdict."""
    passed, failed = statuses.count("passed"), statuses.count("failed")
    if passed or failed:
        return "passed" if passed > failed else "failed"
    return next((status for status in ("unscored", "errored") if status in statuses), "skipped")


def group_of(base_status: str, head_status: str) -> Group:
    if base_status not in JUDGED or head_status not in JUDGED:
        return "no_verdict"
    if base_status == "passed":
        return "still_passing" if head_status == "passed" else "regressed"
    return "fixed" if head_status == "passed" else "still_failing"


def fold_results(rows: Iterable[Sequence[Any]], passes_needed: int | None = None) -> list[Folded]:
    """The rows are one variant's results in one run. Each has the result's id, the case's identity,
    the variant, the case's id, whether it is marked as flaky, and the status."""
    cases: dict[str, Folded] = {}
    repeated = []
    for result_id, identity, variant, case_id, flaky, status in rows:
        if case := cases.get(identity[0]):
            if len(case.statuses) == 1:
                repeated.append(case)
            case.statuses += (status,)
            case.result_ids += (result_id,)
            case.marked_flaky |= flaky
        else:
            alone = ALONE[status]
            cases[identity[0]] = Folded(
                identity, variant, case_id, flaky, alone, (result_id,), alone, status
            )
    for case in repeated:
        case.votes = votes(case.statuses, passes_needed)
        case.status = fold(case.votes)
    return list(cases.values())


def joined(runs: Sequence[list[Folded]]) -> list[Folded]:
    """Shards add cases, and attempts add repeats. Each list holds one run's cases of one series."""
    if len(runs) == 1:
        return runs[0]
    cases: dict[CaseIdentity, Folded] = {}
    for case in (case for of_run in runs for case in of_run):
        if earlier := cases.get(case.identity):
            all_votes = earlier.votes + case.votes
            case = Folded(
                case.identity,
                case.variant,
                case.case_id,
                earlier.marked_flaky or case.marked_flaky,
                earlier.statuses + case.statuses,
                earlier.result_ids + case.result_ids,
                all_votes,
                fold(all_votes),
            )
        cases[case.identity] = case
    return list(cases.values())


def match_cases(
    bases: Collection[CaseIdentity], heads: Collection[CaseIdentity]
) -> dict[CaseIdentity, CaseIdentity]:
    """For each head, the base that is the same case: by name and input, by input, or by name."""
    matches = {head: head for head in heads if head in bases}
    for part in (1, 0):
        if len(matches) in (len(heads), len(bases)):
            break
        taken, free = set(matches.values()), defaultdict(list)
        for base in sorted((base for base in bases if base not in taken), key=str, reverse=True):
            free[base[part]].append(base)
        for head in sorted((head for head in heads if head not in matches), key=str):
            if head[part] and free[head[part]]:
                matches[head] = free[head[part]].pop()
    return matches


def pair_of(base: Folded | None, head: Folded | None, series: int) -> Pair:
    if base and head:
        return Pair(base, head, group_of(base.status, head.status), series)
    return Pair(base, head, "added" if head else "removed", series)


def pair_cases(bases: list[Folded], heads: list[Folded], series: int = 0) -> list[Pair]:
    """Both lists are of one series."""
    unpaired = {case.identity: case for case in bases}
    pairs, new = [], {}
    for head in heads:
        if base := unpaired.pop(head.identity, None):
            pairs.append(Pair(base, head, group_of(base.status, head.status), series))
        else:
            new[head.identity] = head
    matches = match_cases(unpaired, new)
    for identity, head in new.items():
        base = unpaired.pop(matches[identity]) if identity in matches else None
        pairs.append(pair_of(base, head, series))
    return pairs + [pair_of(base, None, series) for base in unpaired.values()]
