"""Applies --pass-at, which gives verdicts to scores that have only a number."""

from collections.abc import Mapping

from ..model import Run


def judge(run: Run, pass_at: Mapping[str, float]) -> set[str]:
    """Returns the metrics that it found. A verdict that the tool gave is never changed."""
    found: set[str] = set()
    for result in run.results:
        named = [score for score in result.scores if score.metric in pass_at]
        found.update(score.metric for score in named)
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
    return found
