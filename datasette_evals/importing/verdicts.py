"""Applies --lower-is-better, and --pass-at, which gives verdicts to plain numbers."""

from ..model import Run
from .options import Reading


def apply(run: Run, reading: Reading) -> set[str]:
    """Returns the run's metrics, if any is named. A verdict that the tool gave never changes."""
    if not reading.pass_at and not reading.lower_is_better:
        return set()
    run.lower_is_better.update(reading.lower_is_better)
    pass_at = reading.pass_at
    for result in run.results:
        named = [score for score in result.scores if score.metric in pass_at]
        for score in named:
            if score.passed is None and score.value is not None:
                score.threshold = pass_at[score.metric]
                lower = score.metric in run.lower_is_better
                score.passed = (
                    score.value <= score.threshold if lower else score.value >= score.threshold
                )
        if result.status == "unscored" and named:
            if any(score.passed is False for score in result.scores):
                result.status = "failed"
            elif all(score.passed for score in named):
                result.status = "passed"
    return {score.metric for result in run.results for score in result.scores}
