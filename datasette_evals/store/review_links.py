"""Works out which reviews stand for which results, and what they add up to.

Whatever adds reviews or rewrites results calls this, so that pages and views only have to join.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from ..sqlfiles import statements
from . import reviews
from .answers import Answer, answers, has_same_output, output_key
from .reviews import Review

_SQL = statements(__file__, "sql/review_links.sql")
_RESULTS_AT_ONCE = 2000

# What reviewers make of the tool's verdict on a result. If they overrule a metric but not the
# result, it is partly overruled.
OUTCOMES = ("disputed", "overruled", "partly-overruled", "confirmed", "noted")


class _Link(NamedTuple):
    review_id: int
    review: Review
    is_own: bool  # Made on this very result.


def add(conn: sqlite3.Connection, new: Collection[Review], anonymous: bool = False) -> int:
    """Stores reviews, inside the caller's transaction, and returns how many were new."""
    count = reviews.insert(conn, new, anonymous)
    if count:
        link_cases(conn, {review.case_key for review in new})
    return count


def link_cases(conn: sqlite3.Connection, case_keys: Iterable[str]) -> None:
    _link(conn, "of_cases", case_keys)


def link_runs(conn: sqlite3.Connection, run_ids: Iterable[int | None]) -> None:
    if conn.execute(_SQL["any_review"]).fetchone():
        _link(conn, "of_runs", run_ids)


def _link(conn: sqlite3.Connection, results: str, listed: Iterable[object]) -> None:
    """Links some results anew. `results` names the SQL condition that `listed` is passed to."""
    condition, values = _SQL[results], [json.dumps(list(listed))]
    for table in ("_result_reviews", "_review_outcomes"):
        conn.execute(_SQL["clear"].format(table=table, condition=condition), values)
    # Most results of a reviewed case have an output that nobody reviewed. They are skipped here,
    # before the slower reading of their whole answers.
    reviewed_outputs = set(map(tuple, conn.execute(_SQL["reviewed_outputs"])))
    reviewed_outputs.update(
        (case_key, output_key(output))
        for case_key, output in conn.execute(_SQL["redacted_outputs"])
    )
    remaining = (
        (result_id, run_keys)
        for result_id, run_keys, case_key, output in conn.execute(
            _SQL["candidates"].format(condition=condition), values
        )
        if not output or (case_key, output_key(output)) in reviewed_outputs
    )
    while run_keys := dict(islice(remaining, _RESULTS_AT_ONCE)):
        found = answers(conn, run_keys)
        by_case = defaultdict(list)
        for item in reviews.of_cases(conn, {answer.case_key for answer in found}).items():
            by_case[item[1].case_key].append(item)
        links, outcomes, completed = [], [], {}
        for answer in found:
            known_as = run_keys[answer.result_id].split()
            matching = list(_matching(answer, known_as, by_case[answer.case_key]))
            for review_id, review, _ in matching:
                if review.answer_key == answer.key and not review.is_whole_copy_of(answer):
                    texts = (answer.suite, answer.case, answer.input, answer.expected)
                    completed[review_id] = (*texts, answer.output, review_id)
            standing = _standing(matching)
            links += [(answer.result_id, link.review_id, not link.is_own) for link in standing]
            outcomes += _outcomes(answer, standing)
        conn.executemany(_SQL["add_link"], links)
        conn.executemany(_SQL["add_outcome"], outcomes)
        # A review from a CSV file has only the start of each text, so the rest is filled in.
        conn.executemany(_SQL["complete_texts"], completed.values())


def _matching(
    answer: Answer, run_keys: list[str], of_case: list[tuple[int, Review]]
) -> Iterator[_Link]:
    for review_id, review in of_case:
        is_here = review.run in run_keys and review.place[2:] == (answer.variant, answer.repeat)
        # A later release may redact more of an output, which changes the answer's key.
        is_copy = bool(review.output) and review.output == answer.output
        if is_here and (is_copy or has_same_output(review.answer_key, answer.key)):
            yield _Link(review_id, review, True)
        elif (
            review.answer_key == answer.key
            and not answer.is_empty
            and review.metric in answer.verdicts
        ):
            yield _Link(review_id, review, False)


def _standing(matching: list[_Link]) -> list[_Link]:
    """Each reviewer's last word on each metric. One on this result outranks one carried over."""
    ranked = sorted(matching, key=lambda link: (link.is_own, link.review.age))
    last = {(link.review.reviewer, link.review.metric): link for link in ranked}
    return [link for link in ranked if link in last.values() and not link.review.is_withdrawal]


def _outcomes(answer: Answer, standing: list[_Link]) -> list[dict[str, Any]]:
    by_metric: dict[str | None, dict[str, _Link]] = defaultdict(dict)
    for link in standing:
        by_metric[link.review.metric][link.review.reviewer] = link
        if link.review.metric is None and link.review.verdict and answer.only_metric:
            by_metric[answer.only_metric][link.review.reviewer] = link
    rows = [_outcome(answer, metric, links.values()) for metric, links in by_metric.items()]
    overall = _overall(answer, rows)
    return [row | {"overall": overall} for row in rows]


def _overall(answer: Answer, rows: list[dict[str, Any]]) -> str:
    outcomes = {row["outcome"] for row in rows}
    verdicts = {row["metric"]: row["verdict"] for row in rows}
    whole = verdicts.get(None) or _implied_verdict(answer, verdicts)
    of_whole = _against(answer.verdicts[None], whole)
    if "disputed" in outcomes:
        return "disputed"
    return "partly-overruled" if "overruled" in outcomes and of_whole != "overruled" else of_whole


def _implied_verdict(answer: Answer, verdicts: dict[str | None, str | None]) -> str | None:
    """One failing metric fails a result. It passes once reviewers pass every metric in doubt."""
    if "failed" in verdicts.values():
        return "failed"
    metrics = {metric: said for metric, said in answer.verdicts.items() if metric and said}
    in_doubt = [metric for metric, said in metrics.items() if said == "failed"] or list(metrics)
    return "passed" if in_doubt and all(map(verdicts.get, in_doubt)) else None


def _against(tool_verdict: str | None, verdict: str | None) -> str:
    if not (tool_verdict and verdict):
        return "noted"
    return "confirmed" if verdict == tool_verdict else "overruled"


def _outcome(answer: Answer, metric: str | None, links: Collection[_Link]) -> dict[str, Any]:
    votes = [link.review.verdict for link in links]
    passes, fails = votes.count("passed"), votes.count("failed")
    verdict = None if passes == fails else "passed" if passes > fails else "failed"
    tool_verdict = answer.verdicts.get(metric)
    return {
        "result_id": answer.result_id,
        "metric": metric,
        "tool_verdict": tool_verdict,
        "verdict": verdict,
        "passes": passes,
        "fails": fails,
        "outcome": "disputed" if passes and fails else _against(tool_verdict, verdict),
        "random": any(link.is_own and link.review.random for link in links),
        "carried": not any(link.is_own for link in links),
        "review_id": max(links, key=lambda link: link.review.age).review_id,
    }
