"""One case along a line of jobs: its verdicts, its scores and its changes, series by series."""

import json
from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from ... import links
from ...analysis.case_history import CaseHistory, CaseSightings, Step, holds, record_of
from ...analysis.inner_changes import inner_changes
from ...analysis.lines import Line, line_of, line_through, open_branches
from ...analysis.runs import StoredRun
from ...analysis.snapshot import current_history
from ...sqlfiles import statements
from . import reviews
from .charts import Chart, Point
from .display import day
from .rows import Row, grouped, rows
from .summaries import listed_results
from .visit import Page, PageVisit, Problem, bad_parameter, run_or_problem

_SQL = statements(__file__, "sql/case.sql")
_JOBS, _MOST_CHARTS, _MOST_TABS, _MOST_BRANCHES = 30, 6, 20, 5


def _case(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    history, key = current_history(conn), visit.required("key")
    sightings = CaseSightings(history, key)
    run = run_or_problem(conn, visit.required("run")) if visit.get("run") else None
    suite = run.suite if run else visit.get("suite") or next(iter(sightings.suites), "")
    if suite not in sightings.suites:
        where = f" in the suite {suite!r}" if suite else ""
        raise Problem(404, "No such case", f"No run{where} has a case with the key {key!r}.")
    variant = visit.get("variant") or (run.only_variant if run else None)
    run = replace(run, only_variant=variant) if run else None
    line, every = _histories(sightings, suite, visit.get("branch"), run)
    chosen, steps = _chosen(every, run, variant)
    record = record_of(steps)
    since = None if record.failing_since is None else steps[record.failing_since]
    last_pass = next((step for step in steps if step.case.status == "passed"), None)
    review = visit.choice("review", reviews.FILTERS)
    keeps = reviews.case_filter(conn, review) if review else None
    places = [place for place, step in enumerate(steps) if not keeps or keeps(step.case)]
    pager = visit.pager(_JOBS)
    listed = pager.of([steps[place] for place in places])
    drawn = steps[:_JOBS] if review else listed.items  # A line with runs left out would mislead.
    # Each run is set against the last before it that answered, since an error says nothing.
    earlier = [
        next((old for old in steps[place + 1 :] if old.case.status != "errored"), None)
        for place in pager.of(places).items
    ]
    needed = [steps[0], *listed.items, *drawn, *filter(None, [last_pass, since, *earlier])]
    results = listed_results(conn, (step.case.result_id for step in needed))
    as_asked_for = next((step for step in steps if step.case.case_key == key), steps[0])
    return {
        "case": rows(conn, _SQL["case"], {"id": as_asked_for.case.case_id})[0],
        "suite": suite,
        "suites": sightings.suites[:_MOST_TABS],
        "line": line,
        "has_main": history.has_main,
        "branches": _branches(sightings, line),
        "histories": every[:_MOST_TABS],
        "chosen": chosen,
        "record": record,
        "since": since,
        "last_pass": last_pass,
        "latest": steps[0],
        "listed": listed,
        "drawn_steps": drawn,
        "earlier": earlier,
        "inside": [
            inner_changes(conn, before.case.result_id, step.case.result_id)
            if before and step.case.status != "errored"
            else None
            for step, before in zip(listed.items, earlier, strict=True)
        ],
        "results": results,
        "charts": _charts(conn, drawn[::-1], results),
    }


def _histories(
    sightings: CaseSightings, suite: str, branch: str | None, run: StoredRun | None
) -> tuple[Line, list[CaseHistory]]:
    """Along the line that was asked for. A case that main has yet to run is shown where it ran."""
    history = sightings.history
    line = line_through(history, run) if run and not branch else line_of(history, suite, branch)
    found = sightings.along(line, run) if line else []
    if not found and not branch:
        runs = (one for job in reversed(history.jobs) for one in job.by_suite.get(suite, ()))
        line = line_through(history, next(one for one in runs if one.id in sightings.run_ids))
        found = sightings.along(line)
    if not line or not found:
        where = f"The branch {branch!r} has not run it" if branch else "Later runs replaced it"
        raise Problem(404, "This case has no history here", f"{where} in the suite {suite!r}.")
    return line, found


def _chosen(
    every: Sequence[CaseHistory], run: StoredRun | None, variant: str | None
) -> tuple[CaseHistory, list[Step]]:
    """The series that was asked for, or else a failing one of those that ran last."""
    job_of = every[0].sightings.history.job_of
    last = job_of(every[0].strand[0].latest)
    ranked = sorted(
        every,
        key=lambda one: (
            job_of(one.strand[0].latest) is not last,
            one.latest.case.status == "passed",
        ),
    )
    meant = [one for one in ranked if run and holds(one.anchor, run)]
    if meant or variant is None:
        return (meant or ranked)[0], (meant or ranked)[0].steps
    for one in sorted(ranked, key=lambda one: one.strand[0].series.variant != variant):
        if steps := [step for step in one.steps if step.case.variant == variant]:
            return one, steps
    known = dict.fromkeys(m.series.variant for one in every for m in one.strand if m.series.variant)
    raise bad_parameter("variant", variant, f"one of {', '.join(known)}" if known else "left out")


def _branches(sightings: CaseSightings, line: Line) -> list[str]:
    """The line's own branch, and the open ones that have run the case."""
    names = [
        job.branch
        for job in open_branches(line.history, line.suite)
        if any(run.id in sightings.run_ids for run in job.by_suite[line.suite])
    ]
    return list(dict.fromkeys(filter(None, [line.branch, *names[:_MOST_BRANCHES]])))


def _charts(conn: Connection, oldest_first: Sequence[Step], shown: dict[int, Row]) -> list[Chart]:
    """Each metric's mean over the repeats of each run."""
    places = {
        result: place for place, step in enumerate(oldest_first) for result in step.case.result_ids
    }
    scores = rows(conn, _SQL["scores"], {"ids": json.dumps(list(places))})
    for score in scores:
        score.place = places[score.result_id]
    scores.sort(key=lambda score: score.place)
    charts = []
    for metric, of_metric in sorted(grouped(scores, "metric").items())[:_MOST_CHARTS]:
        numbers = [score for score in of_metric if score.value is not None]
        points = []
        for place, repeats in grouped(numbers, "place").items():
            result = shown[oldest_first[place].case.result_id]
            path = links.result(result.run, result.case_key, result.variant, result.repeat)
            mean = sum(score.value / len(repeats) for score in repeats)
            points.append(
                Point(place, mean, path, day(oldest_first[place].measurement.latest.started_at))
            )
        if points:
            left_out = len(of_metric) - len(numbers)
            note = f"{left_out:,} left out" if left_out else ""
            threshold = numbers[-1].threshold
            charts.append(Chart(metric, points, len(oldest_first), note=note, threshold=threshold))
    return charts if len(oldest_first) > 1 else []


PAGE = Page("case", _case, ("key", "suite", "run", "variant", "branch", "review", "page"))
