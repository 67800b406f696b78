"""Which of a suite's cases earn their place, and how small a drop the suite can show."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median

from ...sqlfiles import statements
from ...text import counted, percent
from ..history import HISTORY_JOBS, History
from ..pairing import Folded
from ..records import CaseRecord, case_votes
from ..runs import plain_rows
from ..series import Measurement
from ..statistics import ALPHA, binomial_tail, mcnemar
from .entrants import configuration
from .grid import first_cell, grid, readers

_SQL = statements(__file__, "leaderboard.sql")
_POWER = 0.8
_VERDICTS = ("passed", "failed")

PROBLEMS = ("never passes", "flaky", "duplicate", "never tells series apart")


@dataclass(frozen=True)
class Ailment:
    case: Folded
    problem: str
    detail: str
    passed: int  # Over all the series and their recent jobs.
    judged: int


class Health:
    def __init__(self, history: History, chosen: Sequence[Measurement]) -> None:
        self._conn = history.conn
        columns, self._records = [], []
        for reader, one in zip(readers(history, chosen), chosen, strict=True):
            columns.append(cases := reader.cases(one))
            # A series' past may be that of a model that it replaced, or that it is ranked against.
            rivals = set(map(configuration, chosen)) - {configuration(one)}
            recent = [
                past
                for past in (one, *history.recent_past(one)[: HISTORY_JOBS - 1])
                if past.series.variant == one.series.variant and configuration(past) not in rivals
            ]
            votes = case_votes(history, reader, one, recent, [case.identity for case in cases])
            records = {own: CaseRecord(own) for own in set(votes.values())}
            self._records.append({case: records[own] for case, own in votes.items()})
        self._rows = grid(columns)
        self.cases = max(sum(case.status in _VERDICTS for case in own) for own in columns)
        flips = [count for own in self._records for count in _flips(list(own.values()))]
        self.noise = round(median(flips)) if flips else None  # Cases that flip between two jobs.

    @property
    def smallest_drop(self) -> float | None:
        """As a share of the cases. None if even breaking them all would not be significant."""
        broken = fewest_detectable(self.noise or 0)
        return broken / self.cases if broken + (self.noise or 0) <= self.cases else None

    @property
    def sensitivity(self) -> str:
        if not self.smallest_drop:
            return f"{counted(self.cases, 'case')} with a verdict cannot show a significant drop."
        broken = round(self.smallest_drop * self.cases)
        noise = (
            "No configuration ran in two jobs, so noise is unknown and this is the best case."
            if self.noise is None
            else f"From job to job, {self.noise:,} usually flip."
        )
        return f"{percent(self.smallest_drop)}, or {broken:,} of {self.cases:,} cases. {noise}"

    def ailments(self) -> Iterator[Ailment]:
        originals = self._originals()
        for row in self._rows:
            case = first_cell(row)
            records = [own[c.identity] for own, c in zip(self._records, row, strict=True) if c]
            passed = sum(sum(record.verdicts) for record in records)
            judged = sum(len(record.verdicts) for record in records)
            never, flaky, duplicate, alike = PROBLEMS
            found = {}
            if judged > 1 and all(
                record.failure_share == 1 for record in records if record.verdicts
            ):
                found[never] = "The expected answer or the judge may be wrong."
            if unsteady := [record for record in records if record.is_flaky]:
                flips, splits = sum(r.flips for r in unsteady), sum(r.splits for r in unsteady)
                found[flaky] = (
                    f"{counted(flips, 'flip')}; repeats disagreed in {counted(splits, 'job')}."
                )
            elif any(cell.marked_flaky for cell in row if cell):
                found[flaky] = "The tool marks it as flaky."
            if case.case_id in originals:
                found[duplicate] = f"The same as {originals[case.case_id]}"
            if _never_differ(records):
                found[alike] = "All series get the same verdict."
            yield from (Ailment(case, *item, passed, judged) for item in found.items())

    def _originals(self) -> dict[int, str]:
        """For each case that asks and expects what another does, the name of the first."""
        ids = json.dumps([first_cell(row).case_id for row in self._rows])
        alike = defaultdict(list)
        for case_id, name, *texts in plain_rows(self._conn, _SQL["case_texts"], [ids]):
            if texts[0]:
                alike[tuple(" ".join((t or "").casefold().split()) for t in texts)].append(
                    (case_id, name)
                )
        return {case_id: first[1] for first, *others in alike.values() for case_id, _ in others}


def fewest_detectable(flips: int) -> int:
    """How many cases must break for McNemar's test to say so 4 times in 5, while `flips` others
    change their verdict by chance, as often one way as the other."""
    broken = needed = 0  # `needed` is how many of all that changed must be regressions.
    while True:
        broken += 1
        total = broken + flips
        needed = max(needed, total // 2)
        while needed <= total and mcnemar(needed, total - needed) >= ALPHA:
            needed += 1
        if needed <= total and binomial_tail(max(0, needed - broken), flips, 0.5) >= _POWER:
            return broken


def _flips(records: Sequence[CaseRecord]) -> Iterator[int]:
    """For each two jobs in a row that judged a case in common, how many verdicts changed."""
    for later, earlier in pairwise(zip(*(record.statuses for record in records), strict=True)):
        pairs = zip(later, earlier, strict=True)
        if changed := [a != b for a, b in pairs if a in _VERDICTS and b in _VERDICTS]:
            yield sum(changed)


def _never_differ(records: Sequence[CaseRecord]) -> bool:
    steps = zip_longest(*(record.statuses for record in records))
    verdicts = [[status for status in step if status in _VERDICTS] for step in steps]
    compared = [step for step in verdicts if len(step) > 1]
    return bool(compared) and all(len(set(step)) == 1 for step in compared)
