"""One promptfoo result. Provider settings recur inside it, so only named fields are copied."""

from ...model import Case, JsonObject, Result, Status
from ...privacy import may_be_secret, variable_line
from ..values import count, number, scaled, text, texts, verdict
from . import assertions, metrics

_PROVIDER_ERROR = 2  # A `failureReason`; 1 is an assertion that failed.
_RUNTIME_VARS = ("__", "_conversation", "sessionId")


def result_of(row: JsonObject, test: JsonObject, case: Case) -> Result:
    get = row.get
    response = get("response") or {}
    usage = get("tokenUsage") or response.get("tokenUsage") or {}
    status = _status(row, response)
    prompt, repeat = rendered_prompt(row), count(get("repeatIndex"))
    details = {
        "score": None if status == "errored" else get("score"),
        "threshold": (get("testCase") or {}).get("threshold"),
        "judge_tokens": count((usage.get("assertions") or {}).get("total")) or None,
        "cached": response.get("cached") or None,
        "finishReason": response.get("finishReason"),
        "guardrails": response.get("guardrails"),
    }
    # promptfoo writes 0 for a cost, a latency or a count that the provider did not report.
    return Result(
        case=case,
        status=status,
        output=text(response.get("output")),
        repeat=None if repeat is None else repeat + 1,
        prompt=None if prompt == case.input else prompt or None,  # "" if the provider threw.
        error=text(get("error") or response.get("error")) if status == "errored" else None,
        latency_s=scaled(get("latencyMs"), 1000) or None,
        cost_usd=number(get("cost")) or number(response.get("cost")),
        input_tokens=count(usage.get("prompt")) or None,
        output_tokens=count(usage.get("completion")) or None,
        total_tokens=count(usage.get("total")) or None,
        details={key: value for key, value in details.items() if value is not None} or None,
        scores=metrics.scores(row, test, failed=status == "failed"),
    )


def _status(row: JsonObject, response: JsonObject) -> Status:
    if "failureReason" in row:
        errored = row["failureReason"] == _PROVIDER_ERROR
    else:  # `error` says nothing: a failed assertion sets it too.
        errored = not row["success"] and (not response or bool(response.get("error")))
    return "errored" if errored else verdict(row["success"])


def case_of(row: JsonObject, test: JsonObject) -> Case:
    # Red-team tests carry their plugin's and their strategy's configuration here.
    metadata = {
        key: value
        for key, value in (test.get("metadata") or {}).items()
        if not (key.startswith("_") or key.endswith("Config") or may_be_secret(key))
    }
    return Case(
        name=text(test.get("description")) or None,
        input=input_of(test.get("vars") or row.get("vars")),
        expected=assertions.expected(test.get("assert")),
        tags=texts(metadata.pop("tags", None)),
        metadata=metadata or None,
    )


def input_of(variables: JsonObject | None) -> str | None:
    """An only variable as it is; several as `name: value` lines in the order of their names."""
    own = [item for item in (variables or {}).items() if not item[0].startswith(_RUNTIME_VARS)]
    if len(own) == 1:
        return text(own[0][1])
    return "\n".join(variable_line(name, str(text(value))) for name, value in sorted(own)) or None


def rendered_prompt(row: JsonObject) -> str | None:
    prompt = row.get("prompt")
    return text(prompt.get("raw") if isinstance(prompt, dict) else prompt)
