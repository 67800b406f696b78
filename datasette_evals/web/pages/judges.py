"""How far each judge can be trusted, by the reviews of what it judged."""

from sqlite3 import Connection
from typing import Any

from ...analysis import judges
from ...analysis.naming import check_suite
from ...analysis.runs import suites
from ...analysis.selection import latest_runs
from ...analysis.snapshot import current_history
from .reviews import ShownReviews
from .summaries import listed_results
from .visit import Page, PageVisit

_REPORTS, _DISAGREEMENTS = 20, 5


def _judges(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    run, suite = visit.get("run"), visit.get("suite")
    check_suite(conn, suite)
    history = current_history(conn)
    runs = latest_runs(history, run, suite) if run else None
    whole_series = judges.with_shards(history, runs[0]) if runs and not runs[1:] else runs
    if visit.choice("shards", ("all",)):
        runs = whole_series
    reports = visit.pager(_REPORTS).of(judges.reports(history, runs, suite, by_judge_model=True))
    shown = [row for report in reports.items for row in report.disagreements[:_DISAGREEMENTS]]
    reviews = ShownReviews(conn)
    return {
        "runs": runs,
        "whole_series": whole_series,
        "run_names": ",".join(one.name for one in runs) if runs and visit.get("shards") else run,
        "suites": suites(conn),
        "reports": reports,
        "most_disagreements": _DISAGREEMENTS,
        "results": listed_results(conn, {row.result_id for row in shown}),
        "notes": {
            row: [
                review
                for review in reviews.of_result(row.result_id)
                if review.note and review.metric in (None, row.metric)
            ]
            for row in shown
        },
    }


PAGE = Page("judges", _judges, ("run", "shards", "suite", "page"))
