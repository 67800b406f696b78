"""Loads SQL from the files that stand beside the code that runs it."""

import re
from pathlib import Path

_NAME_LINE = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)


def statements(module_file: str, relative_path: str) -> dict[str, str]:
    """The statements of a file in which each follows a `-- name: NAME` line."""
    source = (Path(module_file).parent / relative_path).read_text(encoding="utf-8")
    _, *parts = _NAME_LINE.split(source)
    return {
        name: body.strip().removesuffix(";")
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
