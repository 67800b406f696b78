"""The pull-request comment, in GitHub-flavoured Markdown.

Users' text goes only into code spans. Escaping is not enough: GitHub links mentions, issue
numbers, hashes and emoji after it has rendered the Markdown, everywhere but in code.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from .. import links
from ..analysis.comparison import Comparison
from ..analysis.evidence import Evidence
from ..analysis.gate import Check, Judged
from ..analysis.pairing import Group
from ..analysis.runs import StoredRun
from ..analysis.themes import causes_of, example
from ..redaction import redacted
from ..text import counted, decimal, one_line
from . import causes, wording

MAX_LENGTH = 65_000  # In bytes, which leaves room under GitHub's 65,536 characters for a marker.
_NAME_LENGTH, _REASON_LENGTH = 120, 400

# Given Markdown and a path below the database's URL, makes a link or leaves the Markdown as it is.
Linker = Callable[[str, str], str]


@dataclass(frozen=True)
class _Detail:
    top: int  # Regressions that are shown unfolded.
    listed: int  # Items of each folded list.
    metrics: int
    findings: int


# The first that fits is used. Each links to no page that the first does not.
_DETAILS = (_Detail(5, 20, 12, 60), _Detail(3, 5, 8, 40), _Detail(1, 0, 3, 20), _Detail(0, 0, 0, 8))


def comment(check: Check, database_url: str | None) -> str:
    def link(markdown: str, path: str) -> str:
        return f"[{markdown}]({database_url}{path})" if database_url else markdown

    ordered = sorted(
        check.judged, key=lambda one: (not one.fails, -one.comparison.counts["regressed"])
    )
    for detail in _DETAILS:
        sections = [_opening(check, detail)]
        sections += ["\n\n".join(_Section(one, detail, link).blocks()) for one in ordered]
        if _length(sections) <= MAX_LENGTH:
            return "\n\n".join(sections)
    while _length(sections) > MAX_LENGTH - 200:
        sections.pop()
    left_out = counted(len(ordered) + 1 - len(sections), "more comparison")
    return "\n\n".join([*sections, f"{left_out} left out, to fit GitHub's limit on a comment."])


def database_url(site_url: str, database: Path) -> str:
    """Where a site shows a database, whose name is encoded as Datasette does it."""
    name = quote_plus(database.stem).replace("~", "%7E").replace(".", "%2E").replace("%", "~")
    return f"{site_url.rstrip('/')}/{name}"


def _opening(check: Check, detail: _Detail) -> str:
    """The verdict, and all that was found in any suite, so that none of it lies below a table."""
    said, lines = check.everything_said(), []
    for finding, judged in said[: detail.findings]:
        title = (
            f"{code(judged.comparison.runs.title)}: " if judged and len(check.judged) > 1 else ""
        )
        lines.append(f"- {'❌ ' if finding.fails else ''}{title}{finding.sentence(code)}")
    if left_out := len(said) - len(lines):
        lines.append(f"- … {counted(left_out, 'more finding')} left out")
    headline = f"### {'🔴' if check.fails else '🟢'} {wording.check_word(check)}"
    return "\n\n".join(filter(None, [headline, "\n".join(lines)]))


def linked_paths(judged: Judged) -> list[str]:
    """Every path, below the database's URL, that a comment on this comparison can link to."""
    paths = []

    def note(markdown: str, path: str) -> str:
        paths.append(path)
        return markdown

    list(_Section(judged, _DETAILS[0], note).blocks())
    return list(dict.fromkeys(paths))


def code(text: str | None, limit: int = _NAME_LENGTH) -> str:
    """A code span that nothing in the text can end."""
    line = one_line(text and redacted(text), limit)
    if not line:
        return "–"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def _length(sections: list[str]) -> int:
    return sum(len(section.encode()) + 2 for section in sections)


@dataclass
class _Section:
    """The part of the comment about one head."""

    judged: Judged
    detail: _Detail
    link: Linker

    @property
    def comparison(self) -> Comparison:
        return self.judged.comparison

    def blocks(self) -> Iterator[str]:
        comparison, runs = self.comparison, self.comparison.runs
        yield f"{self._icon()} **{wording.judged_word(self.judged)}: {code(runs.title)}**"
        yield from [self._counts()] if runs.base else self._first_run()
        yield from self._themes()
        if not runs.base:
            return
        if warning := wording.incomparable_warning(comparison):
            yield f"> **{warning}**"
        yield from self._measures()
        yield from self._regressions()
        yield from self._folded_lists()
        yield (
            f"{self.link('Full comparison', links.compare(**self._names))} of "
            f"{self._runs(runs.head_runs)} with {self._runs(runs.base_runs)}: {comparison.why}."
        )

    @property
    def _names(self) -> dict[str, Any]:
        return {"base": self.comparison.base_name, "head": self.comparison.head.name}

    def _icon(self) -> str:
        if self.judged.fails:
            return "🔴"
        return "⚪" if self.comparison.verdict in (None, "too few cases to tell") else "🟢"

    def _first_run(self) -> Iterator[str]:
        runs, rate = self.comparison.runs, self.comparison.own_rate
        if rate.judged:
            passed = f"{rate.passed:,} of {counted(rate.judged, 'result')} passed"
            failures = links.query("failures", run=",".join(run.name for run in runs.head_runs))
            failed = self.link(f"{rate.judged - rate.passed:,} did not", failures)
            yield f"{passed}, {wording.rate(rate)}; {failed}."
        yield f"There is no baseline for {self._runs(runs.head_runs)}: {runs.why}."

    def _runs(self, runs: Sequence[StoredRun]) -> str:
        *others, run = runs
        label = run.label if run.label != run.suite else None
        about = [code(part) for part in (label, run.git_branch, (run.git_commit or "")[:7]) if part]
        if others and self.detail.listed:
            about.append(f"together with {', '.join(code(other.key) for other in others)}")
        elif others:
            about.append(f"together with {counted(len(others), 'more run')}")
        name = self.link(code(run.name), links.run(run.key))
        return f"{name} ({', '.join(about)})" if about else name

    def _counts(self) -> str:
        comparison, counts, pair = self.comparison, self.comparison.counts, self._names
        parts = []
        if comparison.judged:
            regressed = self.link(
                f"{counts['regressed']:,} regressed", links.query("regressions", **pair)
            )
            parts.append(f"**{regressed}**{wording.regressed_aside(comparison)}")
            parts.append(self.link(f"{counts['fixed']:,} fixed", links.query("fixes", **pair)))
        others: tuple[Group, ...] = ("still_failing", "added", "removed", "no_verdict")
        parts += [
            self.link(
                f"{counts[group]:,} {wording.GROUP_TITLES[group].lower()}",
                links.compare(**pair, group=group),
            )
            for group in others
            if counts[group]
        ]
        if comparison.judged:
            shared = counted(comparison.judged, "shared case")
            parts.append(f"{shared}, {wording.p_value(comparison.p_value)}")
        return " · ".join(filter(None, [*parts, wording.means_detail(comparison)])) or "No cases."

    def _themes(self) -> Iterator[str]:
        if not self.detail.top:
            return
        found = causes_of(self.comparison)
        lines = []
        for theme in causes.noteworthy(found, bool(self.comparison.base))[: self.detail.top]:
            typical = example(self.comparison.conn, theme.failures[0])
            size = self.link(causes.size(theme), links.theme(typical.run_key, theme.key))
            lines.append(
                f"1. {code(theme.name, _REASON_LENGTH)}\\\n   {size}, as in {code(typical.name)}"
            )
        if lines:
            yield "**Why it failed**" if self.judged.fails else "**Why cases failed**"
            yield "\n".join(lines)
            yield from [causes.PARTLY_READ] if found.is_partly_read else []

    def _measures(self) -> Iterator[str]:
        metrics = sorted(self.comparison.metrics, key=lambda metric: metric.verdict != "worse")
        rows = wording.measures(self.comparison, metrics[: self.detail.metrics], code)
        if rows and self.detail.metrics:
            header = [
                ("", "Base", "Head", "Change", "Verdict"),
                ("---", "---:", "---:", "---:", "---"),
            ]
            lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in header + rows]
            yield "\n".join(f"| {line} |" for line in lines)
        if left_out := len(metrics[self.detail.metrics :]):
            yield f"{counted(left_out, 'metric')} left out."

    def _regressions(self) -> Iterator[str]:
        comparison, top = self.comparison, self.detail.top
        cases = comparison.evidence("regressed", top + self.detail.listed)
        if cases[:top]:
            yield "**Regressed**"
            yield "\n".join(self._regression(case, with_result=True) for case in cases[:top])
        if rest := max(0, comparison.counts["regressed"] - top):
            lines = [self._regression(case, with_result=False) for case in cases[top:]]
            yield self._folded("More regressions", lines, rest)
        if comparison.hotspots and self.detail.listed:
            spots = [wording.hotspot(spot, code) for spot in comparison.hotspots]
            yield f"**Where:** {'; '.join(spots)}."

    def _regression(self, case: Evidence, with_result: bool) -> str:
        shown = case.latest
        line = self._case(case, linked=True)
        if score := wording.failed_score(shown):
            line += f": {code(score)}"
        if with_result:
            path = links.result(shown.run_key, shown.case_key, shown.variant, shown.repeat)
            if (details := self.link("details", path)) != "details":
                line += f" · {details}"
        return f"{line}\\\n  {code(shown.reason, _REASON_LENGTH)}" if shown.reason else line

    def _case(self, case: Evidence, linked: bool) -> str:
        name = code(self.comparison.case_title(case.latest))
        if linked:
            shown, head = case.latest, self.comparison.head
            run = replace(head, key=shown.run_key, only_variant=None).name
            name = self.link(name, links.case(shown.case_key, head.suite, run, shown.variant))
        marks = wording.marks(case)
        return f"- {name} ({', '.join(marks)})" if marks else f"- {name}"

    def _folded_lists(self) -> Iterator[str]:
        comparison, listed = self.comparison, self.detail.listed
        groups: tuple[Group, ...] = ("fixed", "removed")
        for group in groups:
            if total := comparison.counts[group]:
                cases = comparison.evidence(group, listed // 2)
                lines = [self._case(case, linked=group == "fixed") for case in cases]
                yield self._folded(wording.GROUP_TITLES[group], lines, total)
        if drops := comparison.score_drops:
            cases = comparison.evidence_of([drop.pair for drop in drops[: listed // 2]])
            lines = [
                f"{self._case(case, linked=False)}: {code(drop.metric)} "
                f"{decimal(drop.base)} → {decimal(drop.head)}"
                for case, drop in zip(cases, drops, strict=False)
            ]
            yield self._folded("Large score drops that did not fail", lines, len(drops))
        if differences := comparison.differences:
            quoted = partial(code, limit=_REASON_LENGTH)
            lines = [
                f"- {code(one.title)}: {wording.difference_change(one, quoted)}"
                for one in differences[:listed]
            ]
            yield self._folded("What differed between the runs", lines, len(differences))

    def _folded(self, title: str, lines: list[str], total: int) -> str:
        if not lines:
            return f"{title}: {total:,} left out."
        left_out = f"\n- … {total - len(lines):,} more left out" if total > len(lines) else ""
        items = "\n".join(lines)
        return f"<details><summary>{title} ({total:,})</summary>\n\n{items}{left_out}\n\n</details>"
