"""A comparison as JSON for other programs. Lists are whole, and numbers are not rounded."""

from dataclasses import asdict
from typing import Any

from ..analysis.comparison import Comparison
from ..analysis.evidence import Evidence, evidence
from ..analysis.metrics import MetricChange
from ..analysis.pairing import GROUPS
from ..analysis.runs import Run
from . import wording

_RUN_FIELDS = ("key", "suite", "label", "started_at", "git_commit", "git_branch", "complete")


def document(comparison: Comparison) -> dict[str, Any]:
    drops = comparison.score_drops
    dropped_cases = evidence(comparison.conn, [drop.pair for drop in drops])
    return {
        "suite": comparison.head.suite,
        "verdict": comparison.verdict or "no baseline",
        "summary": wording.verdict_line(comparison),
        "head": _run(comparison.head),
        "base": comparison.base and _run(comparison.base),
        "baseline_reason": comparison.why,
        "pass_rate": {
            "base": asdict(comparison.base_rate),
            "head": asdict(comparison.head_rate if comparison.base else comparison.own_rate),
            "p_value": comparison.p_value,
        },
        "counts": comparison.counts,
        "metrics": [_metric(metric) for metric in comparison.metrics],
        "usage": [asdict(usage) | {"ratio": usage.ratio} for usage in comparison.usage],
        "differences": [
            asdict(difference) | {"breaks_comparison": difference.breaks_comparison}
            for difference in comparison.differences
        ],
        "hotspots": [asdict(spot) for spot in comparison.hotspots],
        **{
            group: [_case(case) for case in comparison.evidence(group)]
            for group in GROUPS
            if group not in ("still_passing", "no_verdict")
        },
        "score_drops": [
            _identity(case) | {"metric": drop.metric, "base": drop.base, "head": drop.head}
            for case, drop in zip(dropped_cases, drops, strict=True)
        ],
    }


def _run(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in _RUN_FIELDS} | {"variant": run.only_variant}


def _metric(metric: MetricChange) -> dict[str, Any]:
    return {
        "metric": metric.metric,
        "verdict": metric.verdict,
        "lower_is_better": metric.lower_is_better,
        "direction_changed": metric.reversed,
        "cases": metric.cases,
        "left_out": metric.left_out,
        "base_mean": metric.base_mean,
        "head_mean": metric.head_mean,
        "change": metric.change and asdict(metric.change),
    }


def _identity(case: Evidence) -> dict[str, Any]:
    shown = case.latest
    return {"case": shown.name, "case_key": shown.case_key, "variant": shown.variant}


def _case(case: Evidence) -> dict[str, Any]:
    pair, base, head = case.pair, case.base, case.head
    described = _identity(case) | {
        "status": head and head.status,
        "base_status": base and base.status,
        "metric": case.latest.metric,
        "reason": case.latest.reason,
        "edited": pair.edited,
    }
    if base and head and pair.group in ("regressed", "fixed"):
        described |= {"flaky": pair.flaky, "output": head.output, "base_output": base.output}
    return described
