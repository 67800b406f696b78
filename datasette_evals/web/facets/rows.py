"""Where a facet counts: in the summaries written at import if they can answer, else in the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...sqlfiles import identifier, statements, with_shared_rules
from ...store import format

SQL = statements(__file__, "rows.sql")

_BY_STATUS = ("status = 'passed'", with_shared_rules("{is_judged}"))
_BY_VERDICT = ("passed is 1", "passed is not null")
_BY_TOTALS = ("passed", with_shared_rules("{judged}"))
# How many of what a row stands for passed, and how many had a verdict.
_OUTCOMES = {
    **dict.fromkeys(["results", "flat_results"], _BY_STATUS),
    **dict.fromkeys(["scores", "flat_scores"], _BY_VERDICT),
    **dict.fromkeys(["runs", "flat_runs", "run_variants", "run_groups"], _BY_TOTALS),
    "run_metrics": ("passed", "passed + failed"),
}
_STATUS_COLUMNS = {"run_id", "variant", "provider", "model", "status"}
_SUMMARIES = {
    "results": {"by_status": _STATUS_COLUMNS},
    "scores": {"by_metric": {"metric", "passed"}},
    "flat_results": {
        "by_status": _STATUS_COLUMNS,
        "by_directory": {"run_id", "directory"},
        "by_tag": {"run_id", "tags"},
    },
    "flat_scores": {"by_metric": {"run_id", "variant", "provider", "metric", "passed"}},
}
# The columns whose numbers are binned, with the others by which a run's bins are kept apart.
_BINNED = {
    "results.latency_s": _STATUS_COLUMNS,
    "results.cost_usd": _STATUS_COLUMNS,
    "scores.value": {"run_id", "variant", "provider", "metric", "passed"},
    "spans.duration_s": {"type"},
}
_RUN_COLUMNS = {"run", "suite", "label", "started_at", "tool", "git_commit", "git_branch"}


@dataclass(frozen=True)
class SelectedRows:
    """The rows that a table page's filters select."""

    table: str
    where: str  # With the keyword, or empty.
    filtered_on: frozenset[str] | None  # None if more than plain filters applies, such as search.

    @property
    def key(self) -> str:
        return "rowid" if self.table in format.tables() else "id"

    @property
    def cheap_end(self) -> str:
        """The last rows are the newest, but a filtered view may have to sort to find them."""
        return "first" if self.where and self.table not in format.tables() else "last"

    def scan(self, column: str) -> str:
        return SQL["scan"].format(
            column=identifier(column), **self._outcomes, table=self.table, where=self.where
        )

    def ids(self, most: int) -> str:
        """The query for so many of them, from the cheap end."""
        order = f"order by {self.key} desc" if self.cheap_end == "last" else ""
        return SQL["ids"].format(rows=self, order=order, limit=most)

    def scan_of(self, column: str, ids: str, most: int) -> str:
        """As `scan`, for the first so many of these ids."""
        where = SQL["among"].format(key=self.key, ids=ids, limit=most)
        return replace(self, where=where).scan(column)

    def summary(self, column: str, kind: str) -> str | None:
        sources = (
            self._filtered(SQL[name], columns, column)
            for name, columns in _SUMMARIES.get(self.table, {}).items()
            if self._fits(name, column, kind)
        )
        return next(filter(None, sources), None)

    def stored_bins(self, column: str) -> str | None:
        """A source whose values are those of `_run_bins.bins`."""
        measure = f"{self.table.removeprefix('flat_')}.{column}"
        # A filter on the number itself could cut through a stored range.
        if measure not in _BINNED or column in (self.filtered_on or ()):
            return None
        summary = SQL["by_bins"].format(column=column, measure=measure, **self._outcomes)
        return self._filtered(summary, {column, *_BINNED[measure]}, column)

    def _filtered(self, summary: str, columns: set[str], column: str) -> str | None:
        """None unless the summary's columns and the runs' are all that the page filters on."""
        of_runs = {column, *(self.filtered_on or ())} - columns
        if self.filtered_on is None or not self._runs_have(of_runs):
            return None
        summary = _with_runs(summary, of_runs)
        return SQL["summary"].format(column=identifier(column), summary=summary, rows=self)

    @property
    def _outcomes(self) -> dict[str, str]:
        passed, judged = _OUTCOMES.get(self.table, ("0", "0"))
        return {"n_passed": passed, "n_judged": judged}

    def _fits(self, summary: str, column: str, kind: str) -> bool:
        """A result is in no group or in several, so those summaries can only count groups."""
        if summary == "by_tag":
            return (column, kind) == ("tags", "array") and "tags" not in (self.filtered_on or ())
        return summary != "by_directory" or column == "directory"

    def _runs_have(self, columns: set[str]) -> bool:
        return all(
            self.table.startswith("flat_") and (name in _RUN_COLUMNS or name.startswith("param_"))
            for name in columns
        )


def _with_runs(summary: str, columns: Iterable[str]) -> str:
    listed = ", ".join(f"flat_runs.{identifier(column)}" for column in sorted(columns))
    return SQL["with_runs"].format(summary=summary, columns=listed) if listed else summary
