"""One head against its baseline. Canned queries, pages, the comment and the gate all ask this.

Each part is worked out when it is first asked for, so the connection must still be open.
"""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from .differences import Difference, differences
from .evidence import Evidence, Shown, evidence, in_reading_order
from .flakiness import mark_flaky
from .hotspots import Hotspot, hotspots
from .metrics import (
    FEWEST_CASES,
    LARGE_DROP,
    MetricChange,
    ScoreChange,
    UsageChange,
    Verdict,
    metric_changes,
    metric_setups,
    usage_changes,
)
from .pairing import GROUPS, JUDGED, Group, Pair, group_of
from .runs import status_counts
from .selection import RunPair
from .shards import pair_changes, pair_runs
from .statistics import ALPHA, Rate, mcnemar, pass_rate


class Comparison:
    def __init__(self, conn: sqlite3.Connection, runs: RunPair) -> None:
        self.conn = conn
        self.base, self.head, self.why = runs.base, runs.head, runs.why
        self._ordered: dict[Group, list[Pair]] = {}

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every case of either run. With no baseline, all are added."""
        return pair_runs(self.conn, self.base, self.head)

    @cached_property
    def changes(self) -> list[Pair]:
        """At least the pairs whose status changed, or that were added or removed."""
        changes = pair_changes(self.conn, self.base, self.head)
        return self.pairs if changes is None else changes

    @cached_property
    def counts(self) -> dict[Group, int]:
        counts = Counter(pair.group for pair in self.changes)
        if not self.head.has_repeats and self.base:
            listed = Counter(pair.head.status for pair in self.changes if pair.head)
            for status, unchanged in (status_counts(self.conn, self.head) - listed).items():
                counts[group_of(status, status)] += unchanged
        return {group: counts[group] for group in GROUPS}

    def cases(self, group: Group) -> list[Pair]:
        """One group in reading order. Those that flipped know whether they are flaky."""
        if group not in self._ordered:
            is_steady = group in ("still_passing", "still_failing", "no_verdict")
            pairs = [p for p in (self.pairs if is_steady else self.changes) if p.group == group]
            if group in ("regressed", "fixed"):
                mark_flaky(self.conn, self.head, pairs)
            self._ordered[group] = in_reading_order(self.conn, pairs)
        return self._ordered[group]

    def evidence(self, group: Group, limit: int | None = None) -> list[Evidence]:
        return evidence(self.conn, self.cases(group)[:limit])

    def case_title(self, case: Shown) -> str:
        """The case's name, and its variant if the head has several."""
        is_plain = self.head.has_one_variant or not case.variant
        return case.name if is_plain else f"{case.name} [{case.variant}]"

    @property
    def has_scores(self) -> bool:
        return any(setup.scored for setup in metric_setups(self.conn, self.head).values())

    @property
    def flaky_regressions(self) -> int:
        return sum(pair.flaky for pair in self.cases("regressed"))

    @property
    def judged(self) -> int:
        """How many cases have a verdict in both runs. Pass rates are over these."""
        return sum(self.counts[group] for group in GROUPS[:4])

    @property
    def base_rate(self) -> Rate:
        return pass_rate(self.counts["still_passing"] + self.counts["regressed"], self.judged)

    @property
    def head_rate(self) -> Rate:
        return pass_rate(self.counts["still_passing"] + self.counts["fixed"], self.judged)

    @cached_property
    def own_rate(self) -> Rate:
        """The head's pass rate over all its results, as `runs.pass_rate` has it."""
        statuses = status_counts(self.conn, self.head)
        return pass_rate(statuses["passed"], sum(statuses[status] for status in JUDGED))

    @property
    def p_value(self) -> float:
        return mcnemar(self.counts["regressed"], self.counts["fixed"])

    @property
    def flip_verdict(self) -> Verdict:
        """What the cases that have a verdict say."""
        if self.p_value < ALPHA:
            return "worse" if self.counts["regressed"] > self.counts["fixed"] else "better"
        return "no clear change" if self.judged >= FEWEST_CASES else "too few cases to tell"

    @property
    def is_judged_on_means(self) -> bool:
        """Whether most shared cases have only scores."""
        return not self.judged or self.counts["no_verdict"] > self.judged

    @cached_property
    def verdict(self) -> Verdict | None:
        """None with no baseline."""
        if not self.base:
            return None
        words = {self.flip_verdict}
        if self.is_judged_on_means:
            words |= {metric.verdict for metric in self.metrics}
        ranking: tuple[Verdict, ...] = ("worse", "better", "no clear change")
        return next((word for word in ranking if word in words), "too few cases to tell")

    @cached_property
    def metrics(self) -> list[MetricChange]:
        return metric_changes(self.conn, self.base, self.head, self.pairs) if self.base else []

    @cached_property
    def usage(self) -> list[UsageChange]:
        return usage_changes(self.conn, self.pairs)

    @cached_property
    def differences(self) -> list[Difference]:
        return differences(self.conn, self.base, self.head) if self.base else []

    @cached_property
    def hotspots(self) -> list[Hotspot]:
        return hotspots(self.conn, self.pairs)

    def largest_score_changes(self, limit: int) -> list[ScoreChange]:
        """The scores that moved the most, either way, the worst first."""
        sizes = (abs(size) for metric in self.metrics for size in metric.worsenings if size)
        least = min(heapq.nlargest(limit, sizes), default=1)
        moved = self._scores_where(lambda worsening: abs(worsening) >= least)
        return sorted(sorted(moved, key=lambda s: -abs(s.worsening))[:limit], key=_worst_first)

    @cached_property
    def score_drops(self) -> list[ScoreChange]:
        """Large drops in cases that did not fail, the worst first."""
        drops = self._scores_where(lambda worsening: worsening >= LARGE_DROP - 1e-9)
        return [drop for drop in drops if drop.pair.group in ("still_passing", "no_verdict")]

    def _scores_where(self, wanted: Callable[[float], bool]) -> list[ScoreChange]:
        scores = (score for metric in self.metrics for score in metric.scores_where(wanted))
        return sorted(scores, key=_worst_first)


def _worst_first(score: ScoreChange) -> tuple[float, str, str, str]:
    case = score.pair.latest
    return -score.worsening, case.case_key, case.variant or "", score.metric
