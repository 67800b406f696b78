"""What became of each file and each run of one import."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..store.merge import Merged, Outcome

_MOST_NOTABLE_FIRST = (Outcome.ADDED, Outcome.UPDATED, Outcome.PRESENT)


@dataclass
class Report:
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # By the stored run's id.
    pruned: int = 0
    met_anonymous: bool = False  # A run with no id and no time.
    excluded: Counter[str] = field(default_factory=Counter)  # Runs by suite.
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    rejected: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[tuple[Path, str]] = field(default_factory=list)
    unknown_metrics: list[str] = field(default_factory=list)  # Named by an option, in no file read.

    def skip(self, path: Path, what_it_is: str) -> None:
        self.skipped.append((path, what_it_is))

    def reject(self, path: Path, cause: str) -> None:
        self.rejected.append((path, cause))

    def count(self, runs: Iterable[Merged]) -> None:
        """A run that is met in several files counts once."""
        for run in runs:
            if run.run_id is None:
                self.pruned += 1
                continue
            both = (run.outcome, self.outcomes.get(run.run_id, Outcome.PRESENT))
            self.outcomes[run.run_id] = min(both, key=_MOST_NOTABLE_FIRST.index)

    def run_ids(self, outcome: Outcome) -> list[int]:
        return [run_id for run_id, found in self.outcomes.items() if found is outcome]
