"""The pages under /DATABASE/-/evals."""

from typing import Any

from datasette import hookimpl


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    return []
