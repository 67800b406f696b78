"""The reviews that any page shows beside the tool's verdicts. Templates know this as `reviews`."""

from collections import Counter
from collections.abc import Callable
from sqlite3 import Connection

from ...analysis.pairing import Folded
from ...sqlfiles import statements
from ...store.review_links import OUTCOMES
from .rows import Row, rows

_SQL = statements(__file__, "sql/reviews.sql")

FILTERS = {
    "reviewed": "Reviewed",
    "unreviewed": "Not reviewed",
    "overruled": "Judge overruled",
    "partly-overruled": "A metric overruled",
    "confirmed": "Judge confirmed",
    "disputed": "Reviewers disagree",
    "noted": "Noted, with no verdict",
}


def case_filter(conn: Connection, wanted: str) -> Callable[[Folded], bool]:
    """One of `FILTERS`, as a test of a case. A review of any of its repeats counts."""
    outcomes = dict(map(tuple, conn.execute(_SQL["outcomes"])))

    def keeps(case: Folded) -> bool:
        found = {outcomes[result_id] for result_id in case.result_ids if result_id in outcomes}
        return wanted in (*found, "reviewed" if found else "unreviewed")

    return keeps


class ShownReviews:
    filters = FILTERS

    def __init__(self, conn: Connection) -> None:
        self.conn = conn
        self._exist = bool(conn.execute(_SQL["any"]).fetchone())

    def exist(self) -> bool:
        return self._exist

    def outcome(self, result_id: int) -> str | None:
        found = self._exist and self.conn.execute(_SQL["outcome"], [result_id]).fetchone()
        return str(found[0]) if found else None

    def of_result(self, result_id: int) -> list[Row]:
        """Each reviewer's last word on each metric, the whole result first."""
        return rows(self.conn, _SQL["standing"], {"result": result_id})

    def earlier(self, result_id: int) -> list[Row]:
        """What was said of this result and no longer stands, newest first."""
        return rows(self.conn, _SQL["earlier"], {"result": result_id})

    def tally(self, *run_ids: int) -> Counter[str]:
        """How many results of these runs have each outcome."""
        counts: Counter[str] = Counter()
        for run_id in run_ids:
            counts.update(dict(map(tuple, self.conn.execute(_SQL["tally"], [run_id]))))
        return Counter({outcome: counts[outcome] for outcome in OUTCOMES if outcome in counts})
