"""The section that leads a page's failures with their themes. Its template is _themes.html."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

from ... import links
from ...analysis import themes
from ...analysis.comparison import Comparison
from ...analysis.runs import StoredRun
from ...analysis.themes import Causes, Example, Theme
from ...errors import WrongUsage
from .charts import Chart, Point
from .visit import PageVisit, Problem

_MOST_SHOWN, _MOST_CHOICES = 4, 30


@dataclass(frozen=True)
class ShownTheme:
    theme: Theme
    example: Example
    trend: Chart


@dataclass(frozen=True)
class Section:
    causes: Causes
    lines: Sequence[ShownTheme]
    chosen: str | None = None  # The key of the theme that the page is filtered by.
    elsewhere: Sequence[tuple[StoredRun, int]] = ()  # Its count in the other shards and attempts.

    @property
    def choices(self) -> dict[str, str]:
        names = {theme.key: theme.name for theme in self.causes.themes[:_MOST_CHOICES]}
        return names | {themes.ONE_OFFS: "One-offs"}


def chosen_theme(conn: Connection, visit: PageVisit) -> str | None:
    key_or_name = visit.get("theme")
    try:
        return key_or_name and themes.theme_key(conn, key_or_name)
    except WrongUsage as error:
        raise Problem(404, "No such theme", str(error)) from None


def of_comparison(comparison: Comparison) -> Section:
    return _section(comparison.conn, themes.causes_of(comparison), comparison, None)


def of_run(
    conn: Connection, run: StoredRun, comparison: Comparison | None, chosen: str | None
) -> Section:
    causes = themes.causes_of_run(conn, run, comparison.runs.base_runs if comparison else ())
    others = comparison.runs.head_runs if comparison and chosen else ()
    elsewhere = [
        (other, len(found))
        for other in others
        if other.id != run.id and (found := themes.results_of_theme(conn, chosen or "", [other.id]))
    ]
    return replace(_section(conn, causes, comparison, chosen), elsewhere=elsewhere)


def _section(
    conn: Connection, causes: Causes, comparison: Comparison | None, chosen: str | None
) -> Section:
    largest = [theme for theme in causes.themes if theme.count > 1][:_MOST_SHOWN]
    shown = [theme for theme in causes.themes if theme.key == chosen] or largest
    steps = themes.trend(comparison, [theme.key for theme in shown]) if comparison and shown else []
    lines = [
        ShownTheme(theme, themes.example(conn, theme.failures[0]), _chart(theme, steps))
        for theme in shown
    ]
    return Section(causes, lines, chosen)


def _chart(theme: Theme, steps: Sequence[tuple[StoredRun, Counter[str]]]) -> Chart:
    points = [
        Point(place, counts[theme.key], links.theme(run.key, theme.key), run.started_at)
        for place, (run, counts) in enumerate(steps)
    ]
    # The threshold keeps zero on the scale.
    return Chart("Results with this theme", points, len(points), threshold=0)
