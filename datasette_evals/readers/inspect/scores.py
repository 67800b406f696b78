"""Inspect stores values, not verdicts. This decides which values are verdicts."""

from collections.abc import Iterator

from ...model import Json, JsonObject, Result, Score
from ..values import flag, mapping, number, rest, score_value, text, total, wrong_answer
from .events import model_of, usage_of

# Correct, incorrect, partial and no answer, with the weights that Inspect's accuracy gives them.
_LETTERS = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
# Inspect's metrics count these too, but "yes" may answer "is it toxic?", so they are no verdicts.
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NOT_SCORED = "NaN"  # What a scorer gives for a sample that it could not judge.


def scores(by_scorer: JsonObject, judge_calls: list[tuple[str, JsonObject]]) -> Iterator[Score]:
    """One score a scorer, or one a key for a scorer whose value is an object."""
    for scorer, entry in by_scorer.items():
        calls = [call for name, call in judge_calls if name == scorer]
        cost = total(number(usage_of(call).get("total_cost")) for call in calls)
        # `grading` is the judge's whole prompt, and its reply once more.
        metadata = rest(mapping(entry.get("metadata")) or {}, ("grading",))
        details = rest(
            {"answer": entry.get("answer"), "cause": entry.get("reason"), "metadata": metadata}
        )
        for metric, written in _members(scorer, entry.get("value")):
            passed = flag(written)
            value, raw_value = score_value(written)
            if type(written) is str and value is None:
                value = _WORDS.get(written.lower())
            yield Score(
                metric=metric,
                value=value if passed is None else float(passed),
                raw_value=raw_value,
                passed=passed,
                reason=text(entry.get("explanation")),
                judge_model=model_of(calls[0]) if calls else None,
                judge_cost_usd=cost,
                details=details,
            )
            cost = None  # Paid once, however many keys there are.


def _members(scorer: str, value: Json) -> list[tuple[str, Json]]:
    if type(value) is dict and value:
        return [(f"{scorer}.{key}", member) for key, member in value.items()]
    return [(scorer, value)]


def settle_verdicts(results: list[Result]) -> None:
    """Reads letters, which takes the whole run: C is no verdict among grades A to E."""
    every_score = [score for result in results for score in result.scores]
    not_letters = {score.metric for score in every_score if not _suits_verdicts(score)}
    for score in every_score:
        if score.raw_value in _LETTERS and score.metric not in not_letters:
            score.value, score.passed = _LETTERS[score.raw_value], score.raw_value == "C"
    deciding = {score.metric for score in every_score if score.passed is not None}
    for score in every_score:  # Among verdicts, 0 is as wrong as I, and 0.5 as partial as P.
        if score.metric in deciding and score.metric not in not_letters and score.value is not None:
            score.passed = score.value == 1
    for result in results:
        verdicts = {
            score.passed
            for score in result.scores
            if score.passed is not None or (score.metric in deciding and _is_missing(score))
        }
        if result.status != "errored" and False in verdicts:
            result.status = "failed"
        elif result.status != "errored" and verdicts == {True}:
            result.status = "passed"


def explain_failures(results: list[Result]) -> None:
    """Scorers such as `includes` and `match` give only the output as their explanation."""
    for result in results:
        for score in result.scores:
            if score.passed is False and result.case.expected and score.reason == result.output:
                output, answer = result.output or "", (score.details or {}).get("answer")
                # Unless the scorer picked out a part, its answer is the output in lower case.
                is_part = isinstance(answer, str) and answer != output.casefold()
                score.reason = wrong_answer(result.case.expected, answer if is_part else output)


def _suits_verdicts(score: Score) -> bool:
    if score.value is None:
        return score.raw_value in _LETTERS or _is_missing(score)
    return 0 <= score.value <= 1


def _is_missing(score: Score) -> bool:
    return score.value is None and score.raw_value in (None, _NOT_SCORED)
