"""What may be copied from a tool's saved configuration. The database gets published."""

from ..model import Json, JsonObject
from ..privacy import may_be_secret, without_credentials
from .values import named

_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed", "reasoning_effort")


def sampling(config: Json) -> JsonObject:
    """The settings that shape a model's replies."""
    return plain_arguments(named(config, _SAMPLING)) if isinstance(config, dict) else {}


def plain_arguments(arguments: Json) -> JsonObject:
    """Arguments that the user named, less credentials and nested configuration."""
    return {
        name: without_credentials(value) if isinstance(value, str) else value
        for name, value in (arguments if isinstance(arguments, dict) else {}).items()
        if value is not None and _is_plain(value) and not may_be_secret(name)
    }


def _is_plain(value: Json) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)
