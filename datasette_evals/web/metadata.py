"""Descriptions, labels, sort order and default facets of our tables and views."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from ..store import format
from . import compat
from .catalogue import Contents, is_public
from .facets.choices import DEFAULT_FACETS
from .request_state import state_of

if TYPE_CHECKING:
    from datasette.app import Datasette

VIEW_DESCRIPTIONS = {
    "flat_runs": "One run, with a column for each parameter.",
    "flat_results": "One result with its run and case, and a column for each parameter and "
    "metadata key.",
    "flat_scores": "One score with its result, run and case, and a column for each parameter and "
    "metadata key.",
}
# Each view's columns that have a description, by the table that they come from.
_VIEW_COLUMNS = {
    "flat_runs": {"runs": "pass_rate total unscored complete model cost_usd latency_s duration_s"},
    "flat_results": {
        "results": "status variant repeat latency_s cost_usd judge_cost_usd",
        "cases": "tags source_path directory",
    },
    "flat_scores": {"scores": "value raw_value passed", "results": "status variant repeat"},
}
_RENAMED_COLUMNS = {"run": ("runs", "key"), "case": ("cases", "name"), "case_key": ("cases", "key")}
_LABELS = {"runs": "key", "cases": "name", "spans": "name"}
# The large tables and views stay in the order of import. In any other, a later page or a filter
# on the suite reads every row.
_NEWEST_FIRST = {"runs": "sort_key", "flat_runs": "started_at"}


def table_settings(datasette: Datasette, database: str, found: Contents) -> compat.Settings:
    """A copy, because Datasette merges the user's metadata into it."""
    settings: compat.Settings = {name: {"hidden": True} for name in found.internal_names}
    users = compat.users_table_settings(datasette, database)
    for name, ours in _public_settings().items():
        settings[name] = {**ours, "columns": dict(ours["columns"])}
        if (users.get(name) or {}).get("sort"):  # Datasette refuses to have both.
            settings[name].pop("sort_desc", None)
    return settings


def settings_in_request(datasette: Datasette) -> dict[str, compat.Settings]:
    """For Datasette 0.65, which also labels foreign keys from tables that the actor is denied."""
    state = state_of(datasette)
    by_database = {}
    for database, found in state.contents.items():
        if found.is_ours:
            by_database[database] = settings = table_settings(datasette, database, found)
            for table in () if state.sees_everything else _LABELS:
                settings[table]["label_column"] = "id"
    return by_database


@cache
def _public_settings() -> compat.Settings:
    settings: compat.Settings = {
        name: {"description": table.description, "columns": _described(table.columns)}
        for name, table in format.tables().items()
        if is_public(name)
    }
    for view, description in VIEW_DESCRIPTIONS.items():
        settings[view] = {"description": description, "columns": _view_columns(view)}
    extras: dict[str, dict[str, Any]] = {
        "label_column": _LABELS,
        "sort_desc": _NEWEST_FIRST,
        "facets": DEFAULT_FACETS,
    }
    for key, by_table in extras.items():
        for name, value in by_table.items():
            settings[name][key] = value
    return settings


def _view_columns(view: str) -> dict[str, str]:
    sources = {"run": _RENAMED_COLUMNS["run"]} if view == "flat_runs" else dict(_RENAMED_COLUMNS)
    for table, columns in _VIEW_COLUMNS[view].items():
        sources |= {column: (table, column) for column in columns.split()}
    tables = format.tables()
    return {name: tables[table].columns[column] for name, (table, column) in sources.items()}


def _described(columns: dict[str, str]) -> dict[str, str]:
    return {name: description for name, description in columns.items() if description}
