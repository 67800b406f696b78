"""The filters that pages share: their SQL, their choices, and their equals on the flat views."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from sqlite3 import Connection
from typing import Any

from ...analysis.naming import check_suite
from ...analysis.themes import HAS_THEME, ONE_OFFS, theme_name
from ...model import STATUSES
from ...sqlfiles import statements
from ...store.json_keys import json_keys
from ...store.views import DOCUMENTS
from . import reviews
from .themes import chosen_theme
from .visit import PageVisit, Problem, bad_parameter, run_or_problem

_SQL = statements(__file__, "sql/filters.sql")
_MOST_CHOICES = 60
_LONGEST_CHOICE = 200
_RUNS_FOR_CHOICES = 300

ON_RUNS = ("suite", "branch", "from", "to")
ON_VARIANTS = ("provider", "variant")
ON_RESULTS = (
    "status",
    "metric",
    "theme",
    "review",
    *ON_VARIANTS,
    "tag",
    "directory",
    "key",
    "value",
)
FAILING = "failing"  # Failed or errored.

_COMPARISONS = {
    "suite": "runs.suite =",
    "branch": "runs.git_branch =",
    "from": "runs.started_at >=",
    "to": "runs.started_at <",
    "run": "runs.key =",
    "variant": "{table}.variant =",
    "provider": "{table}.provider =",
    "status": "results.status =",
    "directory": "cases.directory =",
}
_FLAT_NAMES = {"branch": "git_branch", "from": "started_at__gte", "tag": "tags__arraycontains"}
_FLAT_REVIEW_TESTS = {"reviewed": "review__notnull", "unreviewed": "review__isnull"}


@dataclass
class Filter:
    table: str = "results"  # The one that has the variant and the provider.
    conditions: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    flat: dict[str, str] = field(default_factory=dict)  # As parameters of Datasette's table page.

    @property
    def sql(self) -> str:
        return " and ".join(self.conditions) or "true"

    def add(self, name: str, value: str | None, **flat: str) -> None:
        if value is not None:
            condition = _SQL.get(name) or f"{_COMPARISONS[name]} :{name}"
            self.conditions.append(condition.format(table=self.table))
            self.values[name] = value
            self.flat |= flat or {_FLAT_NAMES.get(name, name): value}


def run_filter(conn: Connection, visit: PageVisit) -> Filter:
    """A condition on `runs`."""
    found = Filter()
    check_suite(conn, visit.get("suite"))
    found.add("suite", visit.get("suite"))
    found.add("branch", visit.get("branch"))
    found.add("from", _day(visit, "from"))
    if last_day := _day(visit, "to"):
        found.add("to", end := f"{last_day}T24", started_at__lt=end)
    if key := visit.get("run"):
        found.add("run", run_or_problem(conn, key).key)
    return found


def variant_filter(visit: PageVisit, table: str) -> Filter:
    found = Filter(table)
    for name in ON_VARIANTS:
        found.add(name, visit.get(name))
    return found


def result_filter(conn: Connection, visit: PageVisit) -> Filter:
    """A condition on `results` and `cases`."""
    found = variant_filter(visit, "results")
    if ":" in (visit.get("run") or "") and not visit.get("variant"):
        found.add("variant", run_or_problem(conn, visit.required("run")).only_variant)
    status = visit.choice("status", (FAILING, *STATUSES))
    if status == FAILING:
        found.add(FAILING, status, status__in="failed,errored")
    else:
        found.add("status", status)
    if metric := visit.get("metric"):
        found.add("metric", metric, metric=metric, passed="0")
    if theme := chosen_theme(conn, visit):
        _add_theme(conn, found, theme)
    review = visit.choice("review", reviews.FILTERS)
    if review in _FLAT_REVIEW_TESTS:
        found.add(str(review), review, **{_FLAT_REVIEW_TESTS[str(review)]: "1"})
    else:
        found.add("review", review)
    found.add("tag", visit.get("tag"))
    found.add("directory", visit.get("directory"))
    if label := visit.get("key"):
        _add_metadata(conn, found, label, visit.get("value"))
    return found


def choices(conn: Connection, newest_runs: Sequence[int], names: Iterable[str]) -> dict[str, Any]:
    """The values to offer for each filter. Any other value still works in the address."""
    runs = {"ids": json.dumps(newest_runs[:_RUNS_FOR_CHOICES])}
    found = {}
    for name in names:
        values = [value for (value,) in conn.execute(_SQL[f"{name}_choices"], runs) if value]
        if name == "key":
            values = [".".join(json.loads(path)) for path in values]
        found[name] = sorted([v for v in values if len(v) <= _LONGEST_CHOICE][:_MOST_CHOICES])
    return found


def _day(visit: PageVisit, name: str) -> str | None:
    typed = visit.get(name)
    try:
        return typed and date.fromisoformat(typed).isoformat()
    except ValueError:
        raise bad_parameter(name, str(typed), "a date such as 2026-01-31") from None


def _add_theme(conn: Connection, found: Filter, key: str) -> None:
    found.conditions.append(HAS_THEME)
    found.values["theme"] = key
    column, test = ("theme", "exact") if "metric" in found.flat else ("themes", "arraycontains")
    test, value = ("isnull", "1") if key == ONE_OFFS else (test, theme_name(conn, key))
    found.flat |= {"status__in": "failed,errored", f"{column}__{test}": value}


def _add_metadata(conn: Connection, found: Filter, label: str, value: str | None) -> None:
    keys = [key for key in json_keys(conn) if key.scope == "meta" and key.label == label]
    if not keys:
        raise Problem(400, "No such metadata", f"No case or result has the key {label!r}.")
    test = "is not null" if value is None else "= :value"
    tests = [f"{key.sql(*DOCUMENTS['meta'])} {test}" for key in keys]
    found.conditions.append(f"({' or '.join(tests)})")
    found.values["value"] = value
    column = keys[0].column
    found.flat |= {f"{column}__notnull": "1"} if value is None else {column: value}
