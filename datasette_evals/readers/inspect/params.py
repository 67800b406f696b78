"""What the user set for a log. These are the settings by which Inspect tells two tasks apart."""

import json
from collections.abc import Iterator

from ...digests import digest
from ...model import Json, JsonObject
from ...privacy import may_be_secret
from ..settings import plain_arguments, sampling
from ..values import named

# Besides the sampling settings. Retries, timeouts and caching change no answer.
_GENERATION = (
    "system_message", "stop_seqs", "best_of", "frequency_penalty", "presence_penalty",
    "num_choices", "parallel_tool_calls", "verbosity", "effort", "reasoning_mode",
    "reasoning_tokens", "reasoning_history", "response_schema", "extra_body",
)  # fmt: skip
_LIMITS = (
    "message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit",
)  # fmt: skip
_MODEL_ARGUMENTS = ("revision", "model_path", "enable_thinking")  # The others can hold secrets.
_CONNECTION = ("model_args", "base_url", "extra_headers")


def params(header: JsonObject) -> JsonObject | None:
    spec, plan = header["eval"], header.get("plan") or {}
    config = (spec.get("model_generate_config") or {}) | (plan.get("config") or {})
    task_args = spec.get("task_args") or {}
    arguments = (
        sampling(config)
        | (named(config, _GENERATION) or {})
        | (named(spec.get("config") or {}, _LIMITS) or {})
        | (named(spec.get("model_args") or {}, _MODEL_ARGUMENTS) or {})
        | {f"{role}_model": model for role, model in (spec.get("model_roles") or {}).items()}
        | dict(_solver_settings(plan.get("steps") or [], task_args))
        | task_args
    )
    plain = plain_arguments(arguments)
    nested = {
        name: _summary(value)
        for name, value in arguments.items()
        if value and name not in plain and not may_be_secret(name)
    }
    return plain | nested or None


def _solver_settings(steps: list[JsonObject], task_args: JsonObject) -> Iterator[tuple[str, Json]]:
    names = [str(step.get("solver")) for step in steps]
    if names not in ([], ["generate"]):
        yield "solver", ", ".join(names)
    for position, (name, step) in enumerate(zip(names, steps, strict=True)):
        prefix = f"{name}_{position + 1}" if name in names[:position] else name
        for key, value in (step.get("params_passed", step.get("params")) or {}).items():
            handed_on = key in task_args and task_args[key] == value
            if not handed_on and not may_be_secret(key):
                yield f"{prefix}.{key}", value


def _summary(value: Json) -> str:
    """Nested configuration can hold secrets under any name, so only a digest of it is kept."""
    name = value.get("model") or value.get("name") if isinstance(value, dict) else None
    mark = digest(json.dumps(_without_connection(value), sort_keys=True))[:8]
    return f"{name} #{mark}" if isinstance(name, str) else f"#{mark}"


def _without_connection(value: Json) -> Json:
    """A new key or address changes no answer, so it must not change the digest."""
    if isinstance(value, list):
        return [_without_connection(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_connection(item)
        for key, item in value.items()
        if item is not None and key not in _CONNECTION and not may_be_secret(key)
    }
