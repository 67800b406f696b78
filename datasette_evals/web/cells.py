"""Draws the cells of Datasette's table, row and query pages. It runs for every cell."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from datasette import hookimpl
from jinja2 import Environment, PackageLoader

from .. import links
from ..model import STATUSES
from ..sqlfiles import statements
from ..store import format
from ..text import one_line
from . import compat
from .catalogue import is_public
from .request_state import RequestState, current

DEFAULT_CLIP = 200

_SQL = statements(__file__, "sql/cells.sql")
_KEY = re.compile(r"[0-9a-f]+")
_SHORT_TEXT = 20
_PREVIEW_LENGTH = 60
_LONGEST_JSON_IN_LISTS = 4000


@hookimpl
def render_cell(row: Any, value: Any, column: str, table: str | None, database: str) -> Any:
    state = current.get()
    if value is None or not state or state.database != database:
        return None
    found = state.contents[database]
    if table and found.kinds.get(table) == "table" and table not in found.our_names:
        return None
    draw = _drawers().get(column) if found.is_ours else None
    return (draw and draw(state, row, value, table)) or _plain(state, value)


@cache
def _html() -> Any:
    # Datasette's own environment is asynchronous, which costs too much for each cell.
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    return templates.get_template("_evals_cells.html").module


def _plain(state: RequestState, value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.12g}" if not value.is_integer() else None  # Without a sum's last digits.
    if not isinstance(value, str):
        return None
    # Free SQL has no page on which to read the rest, so Datasette's own limit applies.
    is_list = not state.is_row and (state.is_our_query or is_public(state.name))
    if is_list and len(value) > _clip(state):
        return _html().prose(value[: _clip(state)].rstrip() + "…")
    if (state.is_row or len(value) <= _clip(state)) and (len(value) > _SHORT_TEXT or "\n" in value):
        return _html().prose(value)
    # Datasette would make a link of it, and it may be a model's output.
    return value if value.lstrip().startswith("http") else None


def _clip(state: RequestState) -> int:
    if not state.clip:
        settings = state.datasette.plugin_config(compat.PLUGIN) or {}
        state.clip = int(settings.get("clip_text_at", DEFAULT_CLIP))
    return state.clip


def _link(state: RequestState, path: str, text: Any) -> Any:
    state.database_url = state.database_url or state.datasette.urls.database(state.database)
    return _repeated("link", state.database_url + path, one_line(str(text), _clip(state)))


@lru_cache(maxsize=1024)
def _repeated(macro: str, *arguments: str) -> Any:
    """For the cells that are often the same in many rows."""
    return getattr(_html(), macro)(*arguments)


def _status(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    return _repeated("badge", value) if value in STATUSES else None


def _verdict(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    if table in ("scores", "flat_scores"):
        return _repeated("badge", "passed" if value else "failed")
    return None


def _score(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    threshold = _beside(row, "threshold")
    has_wider_scale = isinstance(threshold, float) and threshold > 1
    if isinstance(value, float) and 0 <= value <= 1 and not has_wider_scale:
        return _html().score(f"{value:.6g}")
    return None


def _run(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    return _link(state, links.run(value), value) if _is_key(value) else None


def _run_id(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    return _run(state, row, compat.label_of(row, "run_id", value), table)


def _own_key(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    if table == "cases":
        return _case_key(state, row, value, table)
    return _run(state, row, value, table) if table == "runs" else None


def _case_key(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    path = _is_key(value) and links.case(value, _beside(row, "suite"))
    return _link(state, path, value) if path else None


def _case(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    """A link to the result if the row names one, else to the case's history."""
    key, run, repeat = (_beside(row, name) for name in ("case_key", "run", "repeat"))
    if not _is_key(key):
        return None
    if run and repeat and "variant" in row.keys():  # noqa: SIM118
        path = links.result(run, key, row["variant"], repeat)
        turn, step = (_beside(row, name) for name in ("turn", "step"))
        if isinstance(turn or step, int):
            path = links.within(path, turn=turn, span=step)
        return _link(state, path, value)
    return _link(state, links.case(key, _beside(row, "suite")), value)


def _case_name(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    key = _beside(row, "key") if table == "cases" and not state.is_row else None
    return _link(state, links.case(key), value) if key else None


def _case_id(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    return _result_id(state, row, row["id"], table) if table == "results" else None


def _result_id(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    async def link() -> Any:
        if found := await _result(state, result_id):
            path = links.result(found["run"], found["case_key"], found["variant"], found["repeat"])
            return _link(state, path, found["case"])
        return None

    result_id = value["value"] if isinstance(value, dict) else value
    return link() if table in format.tables() else None


def _retrieved(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    async def passages() -> Any:
        found = await _result(state, row["id"])
        return _passages(state, found["retrieved"]) if found else None

    return passages() if table == "results" else _passages(state, value)


def _passages(state: RequestState, value: Any) -> Any:
    texts = _parsed(value)
    if not isinstance(texts, list):
        return None
    shown = [str(text) if state.is_row else one_line(str(text), _clip(state)) for text in texts]
    return _html().passages(shown, state.is_row)


async def _result(state: RequestState, result_id: int) -> Any:
    """A result with its run, case and passages. Whoever sees one of our tables may see all."""
    if result_id not in state.results:
        database = state.datasette.get_database(state.database)
        state.results[result_id] = await database.execute_fn(
            lambda conn: conn.execute(_SQL["result"], [result_id]).fetchone()
        )
    return state.results[result_id]


def _json(state: RequestState, row: Any, value: Any, table: str | None) -> Any:
    if not isinstance(value, str) or (len(value) > _LONGEST_JSON_IN_LISTS and not state.is_row):
        return None
    if not isinstance(document := _parsed(value), list | dict):
        return None
    parts = document.items() if isinstance(document, dict) else [(None, part) for part in document]
    preview = ", ".join(
        ("" if key is None else f"{key}: ") + ("…" if isinstance(part, list | dict) else str(part))
        for key, part in parts
    )
    with suppress(RecursionError):
        return _html().folded(document, one_line(preview, _PREVIEW_LENGTH), state.is_row)
    return None


def _parsed(value: Any) -> Any:
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(value)
    return None


def _is_key(value: Any) -> bool:
    return isinstance(value, str) and bool(_KEY.fullmatch(value))


def _beside(row: Any, column: str) -> Any:
    return row[column] if column in row.keys() else None  # noqa: SIM118


@cache
def _drawers() -> dict[str, Callable[[RequestState, Any, Any, str | None], Any]]:
    """By the name of the column. One that returns None leaves the cell as plain text."""
    return {
        **{
            column: _json
            for table in format.tables().values()
            for column, description in table.columns.items()
            if description.startswith("JSON")
        },
        **dict.fromkeys(["status", "was"], _status),
        **dict.fromkeys(["value", "mean", "base_value", "head_value", "pass_rate"], _score),
        **dict.fromkeys(["run", "base_run"], _run),
        "run_id": _run_id,
        "passed": _verdict,
        "key": _own_key,
        "case": _case,
        "case_key": _case_key,
        "name": _case_name,
        "case_id": _case_id,
        "result_id": _result_id,
        "retrieved": _retrieved,
    }
