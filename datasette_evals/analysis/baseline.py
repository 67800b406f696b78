"""Sets a job's series against their baselines, grouped by the runs that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from .history import HISTORY_JOBS, History
from .jobs import Job
from .runs import StoredRun, same_cases
from .series import Measurement, Series


@dataclass(frozen=True)
class SeriesPair:
    """One series on both sides. It has no head if it is missing, and no base if it is new."""

    head: Measurement | None
    base: Measurement | None
    past: tuple[Measurement, ...]  # Newest first. It holds the base, though not always first.

    @property
    def series(self) -> Series:
        side = self.head or self.base
        assert side
        return side.series


@dataclass(frozen=True)
class RunPair:
    """A suite's shards and attempts in one job, with all their variants, against their baseline."""

    history: History
    series: tuple[SeriesPair, ...]
    head_runs: tuple[StoredRun, ...]  # Oldest first.
    # Completes "The baseline is …" or "There is no baseline: …". Holds none of the user's text.
    why: str
    is_base_named: bool = False  # Then no case takes its verdict from another run.

    @property
    def head(self) -> StoredRun:
        """The run whose name stands for them all."""
        return self.head_runs[-1]

    @cached_property
    def base_runs(self) -> tuple[StoredRun, ...]:
        return runs_of([pair.base for pair in self.series if pair.base], self.history)

    @property
    def base(self) -> StoredRun | None:
        return self.base_runs[-1] if self.base_runs else None

    @property
    def job(self) -> Job:
        return self.history.job_of(self.head)

    @property
    def title(self) -> str:
        """The suite, and what tells these runs from the job's others."""
        heads = [pair.series for pair in self.series if pair.head]
        if len(heads) == 1:
            return heads[0].title
        return replace(heads[0], variant="").title if heads else self.head.suite


def runs_of(measurements: Sequence[Measurement], history: History) -> tuple[StoredRun, ...]:
    """Oldest first. A run that stands for only one of its variants says which."""
    variants: dict[StoredRun, list[str]] = {}
    for measurement in measurements:
        for run in measurement.runs:
            variants.setdefault(run, []).append(measurement.series.variant)
    runs = [
        replace(run, only_variant=own[0]) if len(set(own)) == 1 < len(run.variants) else run
        for run, own in variants.items()
    ]
    return tuple(sorted(runs, key=lambda run: (history.job_of(run).started, run.sort_key)))


def by_runs(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    """Groups the series that share a run, as the variants of one file do."""
    by_suite: defaultdict[str, list[tuple[set[str], list[Measurement]]]] = defaultdict(list)
    for measurement in measurements:
        groups = by_suite[measurement.series.suite]
        names, members = {run.name for run in measurement.runs}, [measurement]
        for group in [group for group in groups if not group[0].isdisjoint(names)]:
            groups.remove(group)
            names, members = names | group[0], group[1] + members
        groups.append((names, members))
    return [members for groups in by_suite.values() for _, members in groups]


def with_baselines(history: History, heads: Sequence[Measurement]) -> RunPair:
    """`heads` are of one group of `by_runs`."""
    pairs = []
    for head in heads:
        past = tuple(history.recent_past(head))
        pairs.append(SeriesPair(head, _baseline(history, head, past), past))
    return RunPair(history, tuple(pairs), runs_of(heads, history), _why(history, pairs))


def with_bases(
    history: History,
    heads: Sequence[Measurement],
    bases: Mapping[Measurement, Measurement],
    why: str,
) -> RunPair:
    """Against the measurements that the user named."""
    pairs = [
        SeriesPair(
            head, base, (base, *history.recent_past(base)[: HISTORY_JOBS - 1]) if base else ()
        )
        for head in heads
        for base in [bases.get(head)]
    ]
    return RunPair(history, tuple(pairs), runs_of(heads, history), why, is_base_named=True)


def without_history(runs: RunPair) -> RunPair:
    """For runs whose history a site left out, and whose baseline there might be another."""
    alone = tuple(SeriesPair(pair.head, None, ()) for pair in runs.series if pair.head)
    return replace(runs, series=alone, why="its history was left out of this site")


def with_lost_variants(runs: RunPair, lost: Iterable[Measurement]) -> RunPair:
    """Adds those of the lost series that shared a run with the base. Their cases are removed."""
    ids = {run.id for run in runs.base_runs}
    own = [one for one in lost if any(run.id in ids for run in one.runs)]
    return replace(runs, series=(*runs.series, *(SeriesPair(None, one, (one,)) for one in own)))


def unfinished_runs(history: History, measurement: Measurement) -> list[StoredRun]:
    """The runs that stopped early, less those whose cases another attempt went through."""
    finished = [run for run in measurement.runs if run.complete]
    partial = [run for run in measurement.runs if not run.complete]
    if not finished or not partial:
        return partial
    covered = history.case_sets.of(finished)
    return [run for run in partial if not history.case_sets.of([run]) <= covered]


def _baseline(
    history: History, head: Measurement, past: Sequence[Measurement]
) -> Measurement | None:
    """The latest that ran whole and holds most of the head's cases, or else holds the most."""
    whole = [one for one in past if not one.is_outage and not unfinished_runs(history, one)]
    with_verdicts = (one for one in past if any(run.errored < run.total for run in one.runs))
    best, most = None, -1.0
    for earlier in whole or with_verdicts:
        if (share := _share_held(history, earlier, head)) > 0.5:
            return earlier
        if share > most:
            best, most = earlier, share
    return best


def _share_held(history: History, holder: Measurement, head: Measurement) -> float:
    if same_cases(holder.runs, head.runs):
        return 1
    ours, theirs = history.case_sets.of(head.runs), history.case_sets.of(holder.runs)
    known = {part for case in theirs for part in case if part}
    return sum(not known.isdisjoint(case) for case in ours) / len(ours)


def _why(history: History, pairs: Sequence[SeriesPair]) -> str:
    pair = next((pair for pair in pairs if pair.base), None)
    if not pair or not pair.base or not pair.head:
        if any(pair.past for pair in pairs):
            return "its earlier runs hold nothing but errors"
        return "no earlier job has this series"
    job, base_job = history.job_of(pair.head.latest), history.job_of(pair.base.latest)
    where = " on the main branch" if history.is_on_main(base_job) else ""
    if base_job is history.base_job(job):
        why = f"the run of the commit{where} that this one was built on"
    else:
        why = f"the series' latest earlier run{where}"
    if pair.base is not pair.past[0]:
        why += " that ran whole and holds most of these cases"
    if pair.base.series.suite != pair.head.series.suite:
        return f"{why}, from the suite's earlier name"
    if pair.base.series.variant != pair.head.series.variant:
        return f"{why}, with the variant that this one replaces"
    return why
