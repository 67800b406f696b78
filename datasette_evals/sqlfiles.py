"""Loads SQL from the files that stand beside the code that runs it, and quotes for SQLite."""

import re
from pathlib import Path, PurePath

from .model import JUDGED

_NAME_LINE = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)
_IS_VARIANT = re.compile(r"\{is_variant\((\S+), (.+?)\)\}")


def statements(module_file: str, relative_path: str) -> dict[str, str]:
    """The statements of a file in which each follows a `-- name: NAME` line."""
    source = (Path(module_file).parent / relative_path).read_text(encoding="utf-8")
    _, *parts = _NAME_LINE.split(with_shared_rules(source))
    return {
        name: body.strip().removesuffix(";")
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def with_shared_rules(sql: str) -> str:
    """Writes out the rules that many statements share.

    `{judged}` is what a pass rate is out of, in a row of totals, and `{is_judged}` says the same of
    one result. `{is_variant(column, wanted)}` takes NULL for any variant, and '' for the unnamed.
    """
    sql = sql.replace("{judged}", f"({' + '.join(JUDGED)})")
    sql = sql.replace("{is_judged}", f"status in ({', '.join(map(literal, JUDGED))})")
    return _IS_VARIANT.sub(r"coalesce(\2 = coalesce(\1, ''), true)", sql)


def file_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows network path keeps its host in the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
