"""A comparison as lines for a terminal. Users' text is put on one line, without controls."""

from collections.abc import Iterator

from tabulate import tabulate

from ..analysis.comparison import Comparison
from ..analysis.evidence import Evidence, evidence
from ..analysis.pairing import Group
from ..text import decimal, one_line
from . import wording

_LISTED: tuple[Group, ...] = ("regressed", "fixed", "still_failing", "added", "removed")
_WIDTH = 300


def heading(comparison: Comparison) -> Iterator[str]:
    """The verdict, and which runs it is about."""
    head, base = comparison.head, comparison.base
    yield one_line(f"{wording.run_title(head)}: {wording.verdict_line(comparison)}")
    yield f"  Head  {head.describe()}{'' if head.complete else '  (partial)'}"
    if base:
        yield f"  Base  {base.describe()}"
    yield f"  {'The baseline is' if base else 'There is no baseline:'} {comparison.why}."


def lines(comparison: Comparison, limit: int) -> Iterator[str]:
    yield from heading(comparison)
    if not comparison.base:
        yield f"  Pass rate  {wording.rate(comparison.own_rate)}"
        return
    if rows := wording.measures(comparison, quote=lambda name: one_line(name, 60)):
        headers = ("", "Base", "Head", "Change", "Verdict")
        yield ""
        yield from tabulate(rows, headers, disable_numparse=True).splitlines()
    if warning := wording.incomparable_warning(comparison):
        yield from ("", warning)
    yield from _section("What differed", list(_differences(comparison)))
    yield from _section("Where", [wording.hotspot(spot) for spot in comparison.hotspots])
    for group in _LISTED:
        cases = comparison.evidence(group, limit)
        if cases:
            yield from ("", f"{wording.GROUP_TITLES[group]} ({comparison.counts[group]:,})")
            for case in cases:
                yield from _case(comparison, case)
            yield from _more(comparison.counts[group] - len(cases))
    yield from _score_drops(comparison, limit)


def _section(title: str, items: list[str]) -> Iterator[str]:
    if items:
        yield from ("", title)
        yield from (f"  {one_line(item, _WIDTH)}" for item in items)


def _more(left_out: int) -> Iterator[str]:
    if left_out > 0:
        yield f"  ... and {left_out:,} more; raise --limit to see them"


def _differences(comparison: Comparison) -> Iterator[str]:
    for difference in comparison.differences:
        before, after = difference.base, difference.head
        if difference.kind == "prompt":
            change = wording.short_diff(before, after)
        else:
            change = f"{before or '(none)'} -> {after or '(none)'}"
        yield f"{wording.difference_title(difference)}: {change}"


def _case(comparison: Comparison, case: Evidence) -> Iterator[str]:
    shown, marks = case.latest, wording.marks(case)
    title = comparison.case_title(shown) + (f" ({', '.join(marks)})" if marks else "")
    score = wording.failed_score(shown)
    yield f"  {one_line(f'{title}: {score}' if score else title, _WIDTH)}"
    if case.pair.group == "regressed" and case.base:
        if shown.reason:
            yield f"      Reason: {one_line(shown.reason, _WIDTH)}"
        is_same = case.base.output == shown.output
        diff = "(unchanged)" if is_same else wording.short_diff(case.base.output, shown.output)
        yield f"      Output: {one_line(diff, _WIDTH)}"


def _score_drops(comparison: Comparison, limit: int) -> Iterator[str]:
    drops = comparison.score_drops
    cases = evidence(comparison.conn, [drop.pair for drop in drops[:limit]])
    items = [
        f"{comparison.case_title(case.latest)}: {drop.metric} "
        f"{decimal(drop.base)} -> {decimal(drop.head)}"
        for case, drop in zip(cases, drops, strict=False)
    ]
    yield from _section(f"Large score drops that did not fail ({len(drops):,})", items)
    yield from _more(len(drops) - len(items))
