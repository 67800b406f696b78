"""The check's verdict, and a head against its baseline, or a summary of each that a job ran."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from ... import links
from ...analysis.baseline import by_runs, runs_of
from ...analysis.comparison import Comparison
from ...analysis.gate import Check, Judged
from ...analysis.inner_changes import inner_changes
from ...analysis.pairing import GROUPS, Folded, Pair
from ...analysis.selection import Selection, select
from ...analysis.snapshot import Snapshot, current_history
from . import reviews, themes
from .rows import Row
from .summaries import listed_results
from .verdicts import Budget, Part, notes_on, verdict_of, whole_job
from .visit import Page, Pager, PageVisit, Problem, Slice

_HEADS, _CASES, _MOST_CHOICES = 10, 25, 60
_HEADS_WITH_THEMES = 4  # The worst ones, on a page of several comparisons.
_DROPS = "score_drops"
_EXPLAINED = ("regressed", "fixed", _DROPS)  # The groups that say what changed inside a result.
# The groups that the summary shows, and how many cases of each.
_PREVIEWS = {"regressed": 20, _DROPS: 5, "fixed": 5, "still_failing": 5, "added": 5, "removed": 5}
_PREVIEWS_BY_REVIEW = _PREVIEWS | {"still_passing": 5, "no_verdict": 5}

Keeps = Callable[[Folded], bool] | None


def _compare(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    history = current_history(conn)
    group = visit.choice("group", (*GROUPS, _DROPS))
    review = visit.choice("review", reviews.FILTERS)
    keeps = reviews.case_filter(conn, review) if review else None
    if not (selection := _selection(history, visit)):
        return {}
    check = Check(selection)
    verdict = verdict_of(history, check)
    is_named = any(pair.is_base_named for pair in selection.pairs)
    context = {"job": selection.job, "verdict": verdict, "is_base_named": is_named}
    if not is_named:  # The job's own verdict says nothing about another base.
        whole = verdict if selection.is_whole_job else Budget(history).verdict(selection.job)
        context["whole"] = whole
    if len(verdict.parts) != 1:
        ranked = sorted(zip(verdict.parts, check.judged, strict=True), key=_worst_first)
        heads = visit.pager(_HEADS).of(ranked)
        notes = [notes_on(history, judged) for _, judged in heads.items]
        regressions = [_regressions(judged.comparison, keeps) for _, judged in heads.items]
        causes = [
            _themes(judged.comparison) if part.counts["regressed"] and not keeps else None
            for part, judged in heads.items[:_HEADS_WITH_THEMES]
        ]
        return context | {
            "heads": heads,
            "notes": notes,
            "regressions": regressions,
            "causes": causes,
        }
    (judged,) = check.judged
    comparison = judged.comparison
    if not comparison.base:
        sections = []
    elif group:
        sections = [_section(comparison, group, visit.pager(_CASES), keeps)]
    else:
        sections = [
            _section(comparison, name, Pager(visit, "page", 1, size), keeps)
            for name, size in (_PREVIEWS_BY_REVIEW if review else _PREVIEWS).items()
        ]
    return context | {
        "notes": notes_on(history, judged),
        "comparison": comparison,
        "group": group,
        "sections": [section for section in sections if section.listed.items or group],
        "themes": None if group else _themes(comparison),
        **_choices(history, visit, comparison),
    }


def _selection(history: Snapshot, visit: PageVisit) -> Selection | None:
    base, head = visit.get("base"), visit.get("head")
    names = {name: visit.get(name) for name in ("commit", "branch", "suite")}
    if head and (names["commit"] or names["branch"]):
        advice = "head names what to compare, and so do commit and branch. Give only one."
        raise Problem(400, "That address has a mistake", advice)
    if not (usual := select(history, None, head, **names)):
        return None
    if visit.choice("scope", ("job",)):
        return whole_job(history, usual.job)
    if base and (asked := select(history, base, head, **names)):
        # A link names its base so that it lasts. That base is usually the head's own baseline.
        sides = [[(p.head_runs, p.base_runs) for p in one.pairs] for one in (asked, usual)]
        if sides[0] != sides[1]:
            return asked
    if len(usual.pairs) == 1 and set(usual.pairs[0].head_runs) >= set(usual.job.runs):
        whole = whole_job(history, usual.job)  # The job ran nothing else, so it is judged once.
        return usual if whole.maybe_of_job else whole
    return usual


def _themes(comparison: Comparison) -> themes.Section:
    recent = comparison.history.recent
    return recent.get(("themes", comparison.runs), 0, lambda: themes.of_comparison(comparison))


def _worst_first(item: tuple[Part, Judged]) -> tuple[bool, int]:
    return not item[0].fails, -item[0].counts["regressed"]


def _cases(comparison: Comparison, group: Any, keeps: Keeps) -> Sequence[Pair]:
    pairs = comparison.cases(group)
    return [pair for pair in pairs if keeps(pair.latest)] if keeps else pairs


def _regressions(comparison: Comparison, keeps: Keeps) -> Row:
    pairs = _cases(comparison, "regressed", keeps) if comparison.counts["regressed"] else []
    return Row(total=len(pairs), first=comparison.evidence_of(pairs[:3]) if pairs else [])


def _section(comparison: Comparison, group: Any, pager: Pager, keeps: Keeps) -> Row:
    listed: Slice[Any]
    if group == _DROPS:
        listed = pager.of([d for d in comparison.score_drops if not keeps or keeps(d.pair.latest)])
        pairs = [drop.pair for drop in listed.items]
    else:
        listed = pager.of(_cases(comparison, group, keeps))
        pairs = list(listed.items)
    results = listed_results(comparison.conn, (pair.latest.result_id for pair in pairs))
    inside = [
        inner_changes(comparison.conn, pair.base.result_id, pair.head.result_id)
        for pair in pairs
        if pair.base and pair.head and group in _EXPLAINED
    ]
    cases = comparison.evidence_of(pairs)
    return Row(group=group, listed=listed, cases=cases, results=results, inside=inside)


def _choices(history: Snapshot, visit: PageVisit, comparison: Comparison) -> dict[str, Any]:
    """What to offer in place of the base or the head, each with a label: a page of jobs' runs."""
    head = comparison.head
    jobs = [job for job in reversed(history.jobs) if head.suite in job.by_suite]
    each = len(by_runs(history.measurements(jobs[0], head.suite)))
    listed = visit.pager(max(1, _MOST_CHOICES // max(1, each)), "runs").of(jobs)
    series = comparison.runs.series
    sides = [pair.base for pair in series if pair.base], [pair.head for pair in series if pair.head]
    groups = [
        group for job in listed.items for group in by_runs(history.measurements(job, head.suite))
    ]
    offered = [(head, "")] + [
        (
            runs_of(group, history)[-1],
            group[0].series.setup_label if group[1:] else group[0].series.label,
        )
        for group in (*sides, *groups)
        if group
    ]
    names = head.variants[:_MOST_CHOICES] if head.variants[1:] else ()
    offered += [(replace(head, only_variant=name), name) for name in names]
    found = {run.name: (run, label) for run, label in offered}.values()
    choices = sorted(found, key=lambda item: history.job_of(item[0]).started, reverse=True)
    return {"choices": choices, "listed_jobs": listed}


def _choices_alone(conn: Connection, visit: PageVisit) -> dict[str, Any]:
    history, visit = current_history(conn), replace(visit, path=links.compare(None, None))
    selection = _selection(history, visit)
    judged = Check(selection).judged if selection else []
    if len(judged) != 1:
        raise Problem(404, "Nothing to choose", "Only the page of one comparison has this form.")
    comparison = judged[0].comparison
    return {"visit": visit, "comparison": comparison, **_choices(history, visit, comparison)}


PAGE = Page(
    "compare",
    _compare,
    ("base", "head", "commit", "branch", "suite", "scope", "group", "review", "runs", "page"),
)
CHOICES = Page("choices", _choices_alone, PAGE.parameters)
