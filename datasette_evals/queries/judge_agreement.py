"""The SQL functions behind the queries about judges."""

import sqlite3
from dataclasses import asdict
from typing import Any

from ..analysis import judges
from ..analysis.selection import latest_runs
from ..analysis.snapshot import current_history


def judge_rows(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[Any]:
    return [_row(report) for report in _reports(conn, run, suite)]


def disagreements(
    conn: sqlite3.Connection, run: str | None, suite: str | None, metric: str | None
) -> list[Any]:
    return [
        {"result": row.result_id, "metric": row.metric}
        for report in _reports(conn, run, suite)
        if metric in (None, report.metric)
        for row in report.disagreements
    ]


def _reports(
    conn: sqlite3.Connection, run: str | None, suite: str | None
) -> list[judges.JudgeReport]:
    history = current_history(conn)
    return judges.reports(history, latest_runs(history, run, suite) if run else None, suite)


def _row(report: judges.JudgeReport) -> dict[str, Any]:
    row = {
        "suite": report.suite,
        "metric": report.metric,
        "judge_model": ", ".join(report.judge_models) or None,
        "reviewed": report.confusion.total,
        "agreement": report.confusion.agreement.value,
        "kappa": report.confusion.kappa,
        "best_threshold": report.best_threshold and report.best_threshold.value,
        "reviewer_agreement": report.between_reviewers.agreement.value,
        **asdict(report.confusion),
    }
    if correction := report.correction:
        row |= {
            "corrected": correction.estimate.value,
            "low": correction.estimate.low,
            "high": correction.estimate.high,
            "uncorrected": correction.judge_rate,
            "sampled": correction.sampled,
            "sampled_run": ", ".join(run.name for run in correction.runs),
        }
    return row
