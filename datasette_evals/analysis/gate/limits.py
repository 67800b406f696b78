"""The team's own rules: cases that must pass, floors, and limits on pass rate, cost and latency."""

import json
from collections.abc import Iterator

from ...policy import Rules
from ...sqlfiles import statements
from ...text import counted, decimals_apart, dollars, percent, seconds
from ..comparison import Comparison
from ..metrics import UsageChange, usage_changes
from ..pairing import Pair
from ..runs import plain_rows
from .accepted import Excuses
from .findings import Finding, Subject, of_cases, whole_series

_SQL = statements(__file__, "gate.sql")
_SLACK = 0.05  # Of an accepted cost or latency, which never comes out the same twice.


def must_pass_labels(comparison: Comparison) -> dict[int, set[tuple[str, str]]]:
    """By the id of each of the head's cases, the rules of `must_pass` that name it."""
    wanted = named_by(comparison.rules)
    if not any(kind != "metric" for kind, _ in wanted):
        return {}
    ids = json.dumps([pair.latest.case_id for pair in comparison.pairs])
    return {
        case_id: wanted
        & {("case", name), ("case", key), *(("tag", t) for t in json.loads(tags or "[]"))}
        for case_id, name, key, tags in plain_rows(comparison.conn, _SQL["labels"], [ids])
    }


def named_by(rules: Rules) -> set[tuple[str, str]]:
    """The tags, cases and metrics without which these rules cannot be checked."""
    metrics = (n for n, rule in rules.metrics.items() if {rule.floor, rule.threshold} != {None})
    return {
        *(("tag", tag) for tag in rules.must_pass_tags),
        *(("case", case) for case in rules.must_pass_cases),
        *(("metric", metric) for metric in metrics),
    }


def held_by(comparison: Comparison) -> set[tuple[str, str]]:
    """Those of `named_by` that the head or its baseline has."""
    metrics = {("metric", name) for name, setup in comparison.head_setups.items() if setup.scored}
    return metrics.union(*must_pass_labels(comparison).values())


def of_limits(comparison: Comparison, excuses: Excuses) -> Iterator[Finding]:
    labels = must_pass_labels(comparison)
    pairs = (pair for pair in comparison.pairs if labels.get(pair.latest.case_id)) if labels else ()
    not_passing = [pair for pair in pairs if not pair.head or pair.head.status != "passed"]
    subjects, accepted = excuses.split("must_pass", of_cases(comparison, not_passing))
    yield from accepted
    if subjects:
        message = f"{counted(len(subjects), 'case')} must pass, and did not"
        yield Finding("must_pass", True, message, subjects)
    for finding in (*_of_floors(comparison), *_of_pass_rate(comparison), *_of_usage(comparison)):
        yield from excuses.applied(finding) if finding.subjects else [finding]


def _of_floors(comparison: Comparison) -> Iterator[Finding]:
    subjects = []
    for name, rule in comparison.rules.metrics.items():
        if rule.floor is None:
            continue
        # Each variant is held to the floor, so that a good one cannot carry a bad one.
        for series, setups in comparison.setups_by_series.items():
            if (setup := setups.get(name)) and setup.mean is not None:
                worse_is = 1 if setup.direction == "lower" else -1
                if (setup.mean - rule.floor) * worse_is > 1e-12:
                    note = "{}, against {}".format(*decimals_apart(setup.mean, rule.floor))
                    is_plain = len(comparison.setups_by_series) == 1
                    title = None if is_plain else f"{name} [{series.variant}]"
                    slack = worse_is * 0.01 * setup.scale
                    subjects.append(Subject(name, series, title, note, None, setup.mean, slack))
    if subjects:
        yield Finding("limits", True, "The mean is worse than its floor for", subjects)


def _of_pass_rate(comparison: Comparison) -> Iterator[Finding]:
    least, rate = comparison.rules.min_pass_rate, comparison.own_rate.value
    if least is None:
        return
    if len(comparison.runs.head_runs) > 1:  # An attempt that errored is not held against a later.
        statuses = [pair.head.status for pair in comparison.pairs if pair.head]
        judged = sum(map(statuses.count, ("passed", "failed", "errored")))
        rate = statuses.count("passed") / judged if judged else None
    if rate is None:
        yield Finding(
            "unjudged", True, "The least pass rate cannot be checked: there are no verdicts"
        )
    elif rate < least - 1e-12:
        message = f"The pass rate is {percent(rate)}, under the limit of {percent(least)}"
        yield _over(comparison, "min_pass_rate", message, rate, -0.01)


def _of_usage(comparison: Comparison) -> Iterator[Finding]:
    rules = comparison.rules
    for what, most in (("cost", rules.max_cost), ("latency", rules.max_latency)):
        if most is not None:
            alone = [Pair(pair.head, pair.head, pair.group) for pair in comparison.pairs]
            totals = usage_changes(comparison.conn, alone, comparison.runs.head_runs)
            usage = _usage_of(what, totals)
            shown = dollars if what == "cost" else seconds
            if not usage:
                yield _unrecorded(what)
            elif usage.head > most + 1e-12:
                message = f"{_title(usage)} is {shown(usage.head)}, over the limit of {shown(most)}"
                yield _over(comparison, f"max_{what}", message, usage.head, _SLACK * usage.head)
    for what, most in (("cost", rules.max_cost_increase), ("latency", rules.max_latency_increase)):
        if most is not None and comparison.base:
            if not (usage := _usage_of(what, comparison.usage)):
                yield _unrecorded(what)
            elif usage.ratio is None or usage.ratio > most + 1e-9:
                rise = "from nothing" if usage.ratio is None else f"by {usage.ratio:.1%}"
                message = (
                    f"{_title(usage)} of the shared cases rose {rise}, over the limit of {most:.1%}"
                )
                slack = _SLACK * (1 + (usage.ratio or 0))
                yield _over(comparison, f"max_{what}_increase", message, usage.ratio, slack)


def _usage_of(what: str, usage: list[UsageChange]) -> UsageChange | None:
    by_name = {one.name: one for one in usage}
    if what == "latency":
        return by_name.get("latency_s")
    # Tools such as regtrace record only what the judges cost.
    return by_name.get("cost_usd") or by_name.get("judge_cost_usd")


def _title(usage: UsageChange) -> str:
    titles = {"cost_usd": "The cost", "judge_cost_usd": "The judges' cost"}
    return titles.get(usage.name, "The mean latency")


def _unrecorded(what: str) -> Finding:
    message = f"The limit on {what} cannot be checked: the runs record no {what}"
    return Finding("unjudged", True, message)


def _over(
    comparison: Comparison, rule: str, message: str, value: float | None, slack: float
) -> Finding:
    subject = Subject(rule, whole_series(comparison), value=value, slack=slack)
    return Finding("limits", True, message, [subject])
