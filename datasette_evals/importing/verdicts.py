"""Applies --lower-is-better, and --pass-at, which gives verdicts to plain numbers."""

from collections.abc import Sequence

from ..model import Result, Run
from .options import Reading


class Verdicts:
    def __init__(self, run: Run, reading: Reading) -> None:
        run.lower_is_better.update(reading.lower_is_better)
        self._lower_is_better, self._reading = run.lower_is_better, reading
        self.metrics: set[str] = set()  # The run's metrics, if the options name any.

    def apply(self, results: Sequence[Result]) -> None:
        """A verdict that the tool gave never changes."""
        if self._reading.pass_at or self._reading.lower_is_better:
            for result in results:
                self.metrics.update(score.metric for score in result.scores)
                self._judge(result)

    def _judge(self, result: Result) -> None:
        pass_at = self._reading.pass_at
        named = [score for score in result.scores if score.metric in pass_at]
        for score in named:
            if score.passed is None and score.value is not None:
                score.threshold = pass_at[score.metric]
                lower = score.metric in self._lower_is_better
                score.passed = (
                    score.value <= score.threshold if lower else score.value >= score.threshold
                )
        if result.status == "unscored" and named:
            if any(score.passed is False for score in result.scores):
                result.status = "failed"
            elif all(score.passed for score in named):
                result.status = "passed"
