"""Applies redaction to every text column of the schema."""

from functools import cache
from typing import Any

from ..redaction import ColumnRule, Redactor
from . import format

# What the store makes itself. Every other text column is redacted, a new one included.
OWN_DIGESTS = {
    "runs": {"key"},
    "cases": {"key", "input_key", "version"},
    "results": {"retrieved", "attachments"},
    "passages": {"key"},
    "attachments": {"key"},
    "_run_facts": {"command", "case_set", "digest", "origin"},
    "reviews": {"key", "run", "case_key", "answer_key"},
    "_run_bins": {"bins"},
    "_run_keys": {"key"},
    "_files": {"origin", "stamp", "digest"},
    "_pruned": {"key"},
    "_failures": {"case_key", "pattern"},
    "_patterns": {"key", "theme"},
    "_pattern_vectors": {"pattern", "source"},
}
# What a program wrote rather than a person or a model. Its local folders explain nothing.
_STRICT = ("error", "params", "metadata", "details")


@cache
def columns_of(table: str) -> dict[str, ColumnRule]:
    """The columns that are redacted, and how."""
    declared = format.tables()[table]
    return {
        name: ColumnRule(
            is_json=declared.columns[name].startswith("JSON"),
            # A case's details are its reference documents.
            is_strict=name in _STRICT and (table, name) != ("cases", "details"),
            is_compared=name == "params",
        )
        for name in declared.text_columns
        if name not in OWN_DIGESTS.get(table, ())
    }


def redact(redactor: Redactor, table: str, columns: dict[str, list[Any]]) -> None:
    for name, how in columns_of(table).items():
        if found := redactor.changes(columns.get(name, ()), how):
            columns[name] = [found.get(cell, cell) for cell in columns[name]]
