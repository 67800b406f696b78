"""The SQL functions behind the queries that set a head against its baseline."""

import heapq
import sqlite3
from collections.abc import Iterator
from typing import Any

from ..analysis.baseline import RunPair
from ..analysis.comparison import Comparison
from ..analysis.gate.regressions import record_words
from ..analysis.lines import lines
from ..analysis.naming import check_suite
from ..analysis.pairing import GROUPS, Group, Pair
from ..analysis.records import CaseRecord
from ..analysis.selection import of_job, select
from ..analysis.snapshot import current_history
from ..errors import WrongUsage

_CHANGED = ("regressed", "fixed", "added", "removed")
_MOST_SCORE_CHANGES = 500


def run_pairs(
    conn: sqlite3.Connection,
    base: str | None,
    head: str | None,
    suite: str | None,
    branch: str | None,
) -> list[RunPair]:
    """With nothing named, each suite's newest job: of any branch, or of this one."""
    history = current_history(conn)
    if base or head:
        selection = select(history, base, head, suite=suite, branch=None if head else branch)
        return selection.pairs if selection else []

    def latest() -> list[RunPair]:
        jobs = {
            line.suite: line.jobs[-1] if branch else history.newest_job(line.suite) or line.jobs[-1]
            for line in lines(history, suite, branch)
        }
        selections = {job: of_job(history, job, suite) for job in set(jobs.values())}
        pairs = [
            p for job, one in selections.items() for p in one.pairs if jobs[p.head.suite] is job
        ]
        return sorted(pairs, key=lambda pair: pair.head.suite)

    check_suite(conn, suite)
    return history.remembered(("latest pairs", suite, branch), latest)


def groups(name: str | None) -> list[Group]:
    if name and name not in GROUPS:
        raise WrongUsage(f"group must be one of {', '.join(GROUPS)}, not {name!r}.")
    return [group for group in GROUPS if group in ([name] if name else _CHANGED)]


def changes(
    conn: sqlite3.Connection,
    base: str | None,
    head: str | None,
    group: str | None,
    suite: str | None = None,
    branch: str | None = None,
) -> list[dict[str, Any]]:
    """The cases of one group, such as `regressed`, or of all that changed, as ids of results."""
    return [
        {
            "base": pair.base and pair.base.result_id,
            "head": pair.head and pair.head.result_id,
            "group": pair.group,
            "flaky": comparison.is_flaky(pair),
            "edited": pair.edited,
            "record": _record(comparison, pair),
            "series": comparison.runs.series[pair.series].series.title,
            "branch": comparison.head.git_branch,
            "why": comparison.why,
        }
        for comparison in _comparisons(conn, base, head, suite, branch)
        for name in groups(group)
        for pair in comparison.cases(name)
    ]


def score_changes(
    conn: sqlite3.Connection,
    base: str | None,
    head: str | None,
    suite: str | None = None,
    branch: str | None = None,
) -> list[dict[str, Any]]:
    moved = [
        (score, comparison.runs.series[score.pair.series].series.title)
        for comparison in _comparisons(conn, base, head, suite, branch)
        for score in comparison.largest_score_changes(_MOST_SCORE_CHANGES)
    ]
    largest = heapq.nlargest(_MOST_SCORE_CHANGES, moved, key=lambda item: abs(item[0].worsening))
    return [
        {
            "base": score.pair.base and score.pair.base.result_id,
            "head": score.pair.latest.result_id,
            "metric": score.metric,
            "base_value": score.base,
            "head_value": score.head,
            "is_worse": score.worsening > 0 if score.has_direction else None,
            "series": series,
        }
        for score, series in sorted(largest, key=lambda item: -item[0].worsening)
    ]


def _comparisons(
    conn: sqlite3.Connection,
    base: str | None,
    head: str | None,
    suite: str | None,
    branch: str | None,
) -> Iterator[Comparison]:
    pairs = run_pairs(conn, base, head, suite, branch)
    return (Comparison.of(runs) for runs in pairs if runs.base)


def _record(comparison: Comparison, pair: Pair) -> str | None:
    if pair.group not in ("regressed", "fixed"):
        return None
    record = CaseRecord(*comparison.past_votes([pair]))
    return record_words(record) if record.verdicts else None
