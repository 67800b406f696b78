"""What may be copied from a tool's saved configuration. The database gets published."""

import re

from ..model import Json, JsonObject
from .values import named

_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed", "reasoning_effort")
_SECRET_NAME = re.compile(
    r"(?i)secret|passw|credential|api.?key|authoriz|bearer|cookie|(^|[_-])(key|token|auth|pat|dsn)$"
    r"|(?-i:[a-z](Key|Token)$)"
)
_URL = re.compile(r"\b([a-z][a-z0-9+]{1,15}://)(?:[^/\s]*@)?([^?#\s]*)\S*")


def sampling(config: Json) -> JsonObject:
    """The settings that shape a model's replies."""
    return plain_arguments(named(config, _SAMPLING)) if isinstance(config, dict) else {}


def plain_arguments(arguments: Json) -> JsonObject:
    """Arguments that the user named, less credentials and nested configuration."""
    return {
        name: without_credentials(value) if isinstance(value, str) else value
        for name, value in (arguments if isinstance(arguments, dict) else {}).items()
        if value is not None and _is_plain(value) and not is_secret_name(name)
    }


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def without_credentials(address: str) -> str:
    """Drops the user, the password and the query from any URL."""
    return _URL.sub(r"\1\2", address)


def _is_plain(value: Json) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)
