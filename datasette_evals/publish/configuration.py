"""Reads the metadata and templates that a site may hold."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from datasette.utils import BadMetadataError, actor_matches_allow, parse_metadata

from ..distribution import NAME as PLUGIN
from ..errors import WrongUsage

_RULES = ("allow", "allow_sql")
_READING_ACTIONS = (
    "view-instance", "view-database", "view-database-download", "view-table", "view-query",
    "execute-sql",
)  # fmt: skip
_TEMPLATE_SUFFIXES = {".html", ".css", ".js", ".svg"}


def public_metadata(path: Path | None, database: str, title: str | None) -> dict[str, Any]:
    """What the file says about this database, less other plugins' settings and secrets."""
    metadata = _read(path) if path else {}
    databases = _mapping(metadata.get("databases"), "databases")
    metadata["databases"] = {database: _mapping(databases.get(database), database)}
    for place, block in _blocks(metadata, database):
        ours = _mapping(_mapping(block.pop("plugins", None), "plugins").get(PLUGIN), PLUGIN)
        # `$env` and `$file` stand for secrets, which a browser could not look up.
        if plain := {name: value for name, value in ours.items() if not isinstance(value, dict)}:
            block["plugins"] = {PLUGIN: plain}
        for rule, allowed in _popped_rules(block).items():
            if not _admits_everyone(allowed):
                raise WrongUsage(
                    f"{path} has the rule `{rule}` for {place}, and a static host cannot enforce "
                    "one: every visitor gets the whole database. Serve it with Datasette instead, "
                    "or publish it with metadata that has no such rule."
                )
    return metadata | ({"title": title} if title else {})


def templates(folder: Path | None) -> dict[str, str]:
    """Templates and what they can include. Anything else in the folder stays private."""
    found = {}
    for path in sorted(folder.rglob("*")) if folder else []:
        name = path.relative_to(folder or "").as_posix()
        if path.suffix in _TEMPLATE_SUFFIXES and path.is_file() and "/." not in f"/{name}":
            found[name] = _text(path)
    return found


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WrongUsage(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        parsed = parse_metadata(_text(path))
    except BadMetadataError:
        raise WrongUsage(f"{path} is neither JSON nor YAML. Check its syntax.") from None
    # The browser gets it as JSON. Going through JSON here turns YAML's dates into text, and gives
    # each of its aliases a copy of its own.
    return _mapping(json.loads(json.dumps(parsed, default=str)), "the top level")


def _mapping(value: Any, place: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise WrongUsage(f"In the metadata, {place} must hold keys with values.")
    return value or {}


def _blocks(metadata: dict[str, Any], database: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each part of the metadata that can hold rules or plugins' settings."""
    for place, block in (("the instance", metadata), (database, metadata["databases"][database])):
        yield place, block
        for kind in ("tables", "queries"):
            items = _mapping(block.get(kind), kind).items()
            yield from ((name, item) for name, item in items if isinstance(item, dict))


def _popped_rules(block: dict[str, Any]) -> dict[str, Any]:
    """Who may read. `permissions` is Datasette 1.0's form, which the same file may serve."""
    permissions = _mapping(block.pop("permissions", None), "permissions")
    return {rule: block.pop(rule, None) for rule in _RULES} | {
        action: allowed for action, allowed in permissions.items() if action in _READING_ACTIONS
    }


def _admits_everyone(rule: Any) -> bool:
    return isinstance(rule, dict | bool | None) and actor_matches_allow(None, rule)
