"""judge-llm's evaluators give figures and no reason; this puts their findings into words."""

from collections.abc import Callable

from ...model import Json, JsonObject, Score
from ..values import flag, mapping, number, rest, score_value, text, texts

# These score 1 or 0, and their `threshold` is a limit in dollars or seconds.
_LIMITS = ("cost", "latency")
# Previews of the conversation, which is stored whole, and what the reason already says.
_REPEATED_DETAILS = ("comparisons", "invocation_results", "tool_matches", "error")


def score(evaluation: JsonObject) -> Score:
    get = evaluation.get
    kind, details = text(get("evaluator_type")) or "", mapping(get("details")) or {}
    ran = get("success") is not False
    reason = _reason(kind, details) if ran else None
    error = text(get("error") or (None if ran else details.get("error") or "It did not run."))
    value, raw_value = score_value(get("score"))
    # It reports success, and averages in a 0 for each turn on which the judge was not reached.
    if kind == "llmjudge" and any("error" in t for t in details.get("invocation_results") or ()):
        value, reason, error = None, None, reason
    return Score(
        metric=text(evaluation["evaluator_name"]) or kind,
        value=value,
        raw_value=raw_value,
        threshold=_threshold(kind, evaluation, details),
        passed=flag(get("passed")),
        reason=reason,
        error=error,
        judge_model=text(details.get("model")),
        details=rest(details, _REPEATED_DETAILS if kind in _REASONS else ()),
    )


def _threshold(kind: str, evaluation: JsonObject, details: JsonObject) -> float | None:
    threshold = number(evaluation.get("threshold"))
    if kind == "llmjudge" and "mismatch" in details and threshold is not None:
        return (threshold - 1) / 4  # Only here is it left on the judge's scale of 1 to 5.
    return None if kind in _LIMITS else threshold


def _reason(kind: str, details: JsonObject) -> str | None:
    if details.get("mismatch") == "conversation_length":
        return f"Expected {details['expected_length']} turns, got {details['actual_length']}."
    if stated := details.get("reason") or details.get("reasoning") or details.get("explanation"):
        return text(stated)
    try:
        return _REASONS[kind](details) or None
    except (KeyError, TypeError, ValueError):
        return None  # A custom evaluator, perhaps one that took a built-in's name.


def _by_turn(turns: list[JsonObject], describe: Callable[[JsonObject], str]) -> str:
    if len(turns) == 1:
        return describe(turns[0])
    return "\n".join(f"Turn {position}: {describe(turn)}" for position, turn in enumerate(turns, 1))


def _judged(turn: JsonObject) -> str:
    if "error" in turn:
        return f"The judge failed: {turn['error']}"
    return text(turn["llm_response"].get("reasoning")) or f"The judge gave {turn['score']:g} of 5."


def _compared(turn: JsonObject) -> str:
    return f"The reply matches the expected one by {turn['score']:.0%} ({turn['metric']})."


def _tools(turn: JsonObject) -> str:
    expected, called = (
        [tool["name"] for tool in turn[k]] for k in ("expected_tools", "actual_tools")
    )
    differ = " Their arguments differ." if expected == called and turn["score"] < 1 else ""
    return f"Expected tools: {_listed(expected)}. Called: {_listed(called)}.{differ}"


def _listed(names: Json) -> str:
    return ", ".join(texts(names)) or "none"


_REASONS: dict[str, Callable[[JsonObject], str]] = {
    "llmjudge": lambda details: _by_turn(details["invocation_results"], _judged),
    "response": lambda details: _by_turn(details["comparisons"], _compared),
    "trajectory": lambda details: _by_turn(details["tool_matches"], _tools),
    "cost": "Cost {actual_cost:.6f} {currency}; the limit is {max_cost:g}.".format_map,
    "latency": (
        "Took {actual_latency_seconds:.2f} s; the limit is {max_latency_seconds:g} s.".format_map
    ),
    "embeddingsimilarity": (
        "The reply's similarity to the expected one is {average_similarity:.2f}.".format_map
    ),
    "subagent": lambda details: (
        f"Expected agents: {_listed(details['all_expected_agents'])}. "
        f"Called: {_listed(details['all_actual_agents'])}."
    ),
}
