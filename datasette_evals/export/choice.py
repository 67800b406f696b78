"""Which results of the chosen runs are exported."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.runs import StoredRun
from ..analysis.themes import HAS_THEME, theme_key
from ..sqlfiles import statements

_SQL = statements(__file__, "export.sql")
FAILING = "failing"  # Failed or errored.


@dataclass(frozen=True)
class ResultChoice:
    statuses: Sequence[str] = ()
    theme: str | None = None  # A key or a name.
    reviewed: bool = False
    outcome: str | None = None  # Of the reviews.

    def condition(self, conn: sqlite3.Connection) -> tuple[str, dict[str, object]]:
        """A condition on `results`, with its parameters. Empty if every result is chosen."""
        tests = {
            "instr(:statuses, results.status)": self.statuses,
            HAS_THEME: self.theme,
            _SQL["is_reviewed"]: self.reviewed or self.outcome,
        }
        values = {
            "statuses": " ".join(self.statuses).replace(FAILING, "failed errored"),
            "theme": self.theme and theme_key(conn, self.theme),
            "outcome": self.outcome,
        }
        return " and ".join(f"({test})" for test, is_on in tests.items() if is_on), dict(values)

    def result_ids(self, conn: sqlite3.Connection, runs: Sequence[StoredRun]) -> Iterator[int]:
        condition, values = self.condition(conn)
        sql = _SQL["chosen_results"].format(condition=condition or "true")
        return (
            result_id
            for run in runs
            for (result_id,) in conn.execute(
                sql, values | {"run": run.id, "variant": run.only_variant}
            )
        )
