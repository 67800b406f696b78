"""The results that a review queue holds, in their order.

A queue is any list that a run's page can show, or the whole run in a random order. With
`shards=all` it also covers the run's other shards and attempts.
"""

from dataclasses import replace
from sqlite3 import Connection
from typing import NamedTuple

from ... import links
from ...analysis.judges import with_shards
from ...analysis.runs import StoredRun
from ...analysis.snapshot import current_history
from ...digests import digest
from ...sqlfiles import statements
from . import filters, listing
from .visit import PageVisit, Problem, run_or_problem

_SQL = statements(__file__, "sql/review.sql")

PARAMETERS = ("run", "shards", "queue", *listing.PARAMETERS)


class QueuedResult(NamedTuple):
    result_id: int
    run_key: str
    place: str  # Its address in the queue, for the parameters `at` and `from`.
    case_key: str
    variant: str | None
    repeat: int
    is_reviewed: bool
    is_sampled: bool
    is_judged: bool


def covered_runs(conn: Connection, visit: PageVisit, run: StoredRun) -> list[StoredRun]:
    if not visit.choice("shards", ("all",)):
        return [run]
    # The run's page names the job in a parameter of its own.
    if (job := visit.get("job")) and not run.job_key:
        run = replace(run_or_problem(conn, f"{run.key}@{job}"), only_variant=run.only_variant)
    return with_shards(current_history(conn), run)


def all_results(
    conn: Connection, visit: PageVisit, runs: list[StoredRun]
) -> dict[int, QueuedResult]:
    found = {}
    for run in runs:
        prefix = f"{run.key}-" if visit.get("shards") else ""
        for result_id, *row in conn.execute(_SQL["results"], [run.id]):
            place = prefix + links.review_place(*row[:3])
            found[result_id] = QueuedResult(result_id, run.key, place, *row)
    return found


def queued(
    conn: Connection, visit: PageVisit, runs: list[StoredRun], results: dict[int, QueuedResult]
) -> list[QueuedResult]:
    """Those of `results` that the queue holds."""
    if visit.choice("queue", ("random",)):
        return _in_random_order(visit, runs[0], results)
    listed = [
        results[place.result_id]
        for run in runs
        for place in listing.Listing(conn, visit, run).results
    ]
    if not runs[1:] or visit.get("status") != filters.FAILING:
        return listed
    # An error is no failure if another attempt answered the case.
    answered = {(one.case_key, one.variant) for one in results.values() if one.is_judged}
    return [one for one in listed if one.is_judged or (one.case_key, one.variant) not in answered]


def _in_random_order(
    visit: PageVisit, run: StoredRun, results: dict[int, QueuedResult]
) -> list[QueuedResult]:
    """The order is the same for everyone, so any stretch from its start is a random sample."""
    if any(map(visit.get, filters.ON_RESULTS)):
        advice = "A random sample is drawn from the whole run. Take the filters off."
        raise Problem(400, "That address has a mistake", advice)
    return sorted(
        (one for one in results.values() if one.is_judged and run.stands_for(one.variant or "")),
        key=lambda one: digest(
            one.run_key, links.review_place(one.case_key, one.variant, one.repeat)
        ),
    )
