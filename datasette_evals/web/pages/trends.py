"""One series' totals in each job of its line, and the charts of them."""

import json
from collections.abc import Callable, Sequence

from ... import links
from ...analysis.baseline import unfinished_runs
from ...analysis.history import History
from ...analysis.lines import counted_runs
from ...analysis.metric_setups import metric_setups
from ...analysis.runs import StoredRun
from ...analysis.series import Measurement
from ...analysis.statistics import rate_of
from ...sqlfiles import statements
from ...text import counted, dollars, percent, seconds
from .charts import Chart, Point
from .display import clip, day
from .filters import Filter
from .rows import Row, grouped, rows

_SQL = statements(__file__, "sql/trends.sql")
_AMOUNTS: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "cost_usd": ("Cost", dollars),
    "judge_cost_usd": ("Judge cost", dollars),
    "latency_s": ("Mean latency", seconds),
}


class Trend:
    def __init__(self, history: History, newest_first: Sequence[Measurement], only: Filter) -> None:
        """`only` is a condition on `totals`."""
        self._history, self._only = history, only
        self._measurements = newest_first[::-1]
        self._runs = [counted_runs(history, one.runs) for one in self._measurements]
        self.totals = self._rows("totals")  # Oldest first.
        for total in self.totals:
            one = total.measurement = self._measurements[total.place]
            total.run = max(self._runs[total.place][::-1], key=lambda run: run.failed + run.errored)
            total.rate = rate_of(total)
            total.is_partial = bool(unfinished_runs(history, one))
            total.is_aside = total.is_partial or one.is_outage
        self._by_place = {total.place: total for total in self.totals}

    def pass_rate(self, with_interval: bool = True) -> Chart:
        points = [
            self._point(t.place, t.rate.value, (t.rate.low, t.rate.high) if with_interval else None)
            for t in self.totals
            if t.rate.judged
        ]
        return Chart("Pass rate", points, len(self._measurements), percent)

    def metrics(self) -> list[Chart]:
        conn, newest = self._history.conn, self._measurements[-1]
        rules = self._history.job_of(newest.latest).policy(conn).rules(newest.series.suite)
        setups = metric_setups(conn, [newest], rules)
        charts = []
        for metric, means in grouped(self._rows("metrics"), "metric").items():
            left_out = sum(mean.left_out for mean in means)
            is_lower = metric in setups and setups[metric].direction == "lower"
            notes = ["lower is better"] if is_lower else []
            notes += [f"{counted(left_out, 'score')} left out"] if left_out else []
            if points := [self._point(m.place, m.mean) for m in means if m.mean is not None]:
                charts.append(Chart(metric, points, len(self._measurements), note="; ".join(notes)))
        return sorted(charts, key=lambda chart: -chart.points[-1].place)

    def amounts(self) -> list[Chart]:
        charts = []
        for column, (title, shown) in _AMOUNTS.items():
            known = [total for total in self.totals if getattr(total, column) is not None]
            if points := [self._point(total.place, getattr(total, column)) for total in known]:
                charts.append(Chart(title, points, len(self._measurements), shown))
        return charts

    def _rows(self, name: str) -> list[Row]:
        parts = [
            {"place": place, "run": run.id, "variant": one.series.variant}
            for place, one in enumerate(self._measurements)
            for run in self._runs[place]
        ]
        sql = _SQL[name].format(parts=_SQL["parts"], variants=self._only.sql)
        return rows(self._history.conn, sql, {"parts": json.dumps(parts), **self._only.values})

    def _point(
        self, place: int, value: float, interval: tuple[float, float] | None = None
    ) -> Point:
        total = self._by_place[place]
        run = total.run
        note = f"{day(run.started_at)} {(run.git_commit or '')[:7]} {clip(run.git_branch, 24)}"
        path = measurement_path(total.measurement, run)
        return Point(place, value, path, " ".join(note.split()), total.is_aside, interval)


def measurement_path(measurement: Measurement, run: StoredRun) -> str:
    """The page of one of its runs, which links to the others."""
    variant = measurement.series.variant if len(run.variants) > 1 else None
    return links.with_query(links.run(run.key), variant=variant, job=run.job_key)
