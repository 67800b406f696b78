"""Groups one branch's runs into jobs by their times, where no commit is known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations

from .runs import CaseSets, StoredRun
from .series import traits

LONGEST_JOB = timedelta(days=1)
_BETWEEN_STEPS = timedelta(minutes=15)  # Between the suites or the shards of one job.
# Between two setups of the same cases. After longer, someone may have edited one into the other.
_BETWEEN_SETUPS = timedelta(minutes=1)
# Nor does a run that lasts for days make one job of every setup that was tried meanwhile.
_LONGEST_WAIT_FOR_SETUP = timedelta(hours=6)


def infer_jobs(runs: Sequence[StoredRun], case_sets: CaseSets) -> Iterator[list[list[int]]]:
    """Rounds of runs in which nothing ran twice, each as its jobs, and those as places in `runs`.

    A round is one job if its runs followed closely on each other, or have run together before.
    """
    timeline = _Timeline(runs, case_sets)
    rounds = timeline.rounds()
    together = Counter(
        pair
        for places in rounds
        for pair in combinations(sorted({timeline.kinds[place] for place in places}), 2)
    )
    for first, *others in rounds:
        jobs = [[first]]
        for place in others:
            if timeline.belongs_to(place, jobs[-1], together):
                jobs[-1].append(place)
            else:
                jobs.append([place])
        yield jobs


class _Timeline:
    def __init__(self, runs: Sequence[StoredRun], case_sets: CaseSets) -> None:
        self._runs, self._case_sets = runs, case_sets
        self._starts = [datetime.fromisoformat(run.started_at.removesuffix("Z")) for run in runs]
        numbers: dict[object, int] = {}
        # Runs of one kind differ in nothing but their time and their cases.
        self.kinds = [
            numbers.setdefault((run.suite, run.variants, traits(run)), len(numbers)) for run in runs
        ]

    def rounds(self) -> list[range]:
        """Worked out from the newest run back, so that the newest job is never cut short."""
        rounds, end = [], len(self._runs)
        while end:
            start = self._start_of_round(end)
            rounds.append(range(start, end))
            end = start
        return rounds[::-1]

    def _start_of_round(self, end: int) -> int:
        later: dict[int, list[int]] = {}
        for place in reversed(range(end)):
            alike = later.setdefault(self.kinds[place], [])
            repeat = next((other for other in alike[::-1] if self._repeats(other, place)), None)
            if repeat or self._starts[end - 1] - self._starts[place] > LONGEST_JOB:
                # The round began somewhere between the two, most likely after the longest pause.
                return max(range(place + 1, (repeat or end - 1) + 1), key=self._pause_before)
            alike.append(place)
        return 0

    def _pause_before(self, place: int) -> timedelta:
        return self._starts[place] - self._starts[place - 1]

    def _repeats(self, later: int, earlier: int) -> bool:
        if self._are_of_one_command(later, earlier):
            return False
        is_shard = self._follows(later, earlier, _BETWEEN_STEPS) and not self._overlap(
            later, earlier
        )
        return not is_shard

    def belongs_to(self, place: int, job: list[int], together: Counter[tuple[int, int]]) -> bool:
        def is_known_beside(other: int) -> bool:
            low, high = sorted((self.kinds[place], self.kinds[other]))
            return together[low, high] > 1 or self._are_of_one_command(place, other)

        def follows_any(pause: timedelta) -> bool:
            return any(self._follows(place, other, pause) for other in job[::-1])

        if not follows_any(_BETWEEN_STEPS) and not any(map(is_known_beside, job)):
            return False
        run = self._runs[place]
        is_soon = self._starts[place] - self._starts[job[-1]] <= _LONGEST_WAIT_FOR_SETUP
        is_at_once = is_soon and follows_any(_BETWEEN_SETUPS) and not run.undated

        def can_stand_beside(other: int) -> bool:
            # A file's name alone does not show another setup: it may just as well say "after".
            setups = {(one.variants, one.params) for one in (run, self._runs[other])}
            is_other_setup = is_at_once and len(setups) > 1
            return is_other_setup or is_known_beside(other) or not self._overlap(place, other)

        return all(can_stand_beside(other) for other in job if self._runs[other].suite == run.suite)

    def _are_of_one_command(self, one: int, other: int) -> bool:
        command = self._runs[one].command
        return command is not None and command == self._runs[other].command

    def _follows(self, later: int, earlier: int, pause: timedelta) -> bool:
        # Some tools record when a run began, and others when it ended.
        longest = max(self._runs[place].duration_s or 0 for place in (later, earlier))
        waited = self._starts[later] - self._starts[earlier] - pause
        return waited.total_seconds() <= longest

    def _overlap(self, one: int, other: int) -> bool:
        return self._case_sets.overlap(self._runs[one], self._runs[other])
