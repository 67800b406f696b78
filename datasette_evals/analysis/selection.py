"""What a request asks to compare: a job, or the runs that it names, each with its baseline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..errors import WrongUsage
from ..store.keys import RUN_KEY_LENGTH
from .baseline import RunPair, by_runs, with_baselines, with_bases, with_lost_variants
from .history import History
from .jobs import Job
from .naming import Named, UnknownRun, check_suite, named, named_job
from .runs import StoredRun
from .series import Measurement, continuations, measurements, same_series

# A variant's name can hold a comma too, but no key follows that one.
_BETWEEN_KEYS = re.compile(rf",(?=[0-9a-f]{{{RUN_KEY_LENGTH}}}(?:[@:,]|$))")


@dataclass(frozen=True)
class Selection:
    history: History
    job: Job
    pairs: list[RunPair]
    is_whole_job: bool = False  # With every suite.
    # Series that the baseline had and the job lacks, and whether each was expected.
    absent: dict[Measurement, bool] = field(default_factory=dict)
    set_aside: list[StoredRun] = field(default_factory=list)  # Replaced or empty, so in no pair.
    other_jobs: list[Job] = field(default_factory=list)  # Of the same commit.
    maybe_of_job: list[RunPair] = field(default_factory=list)  # Where no commit is known.


def select(
    history: History,
    base: str | None = None,
    head: str | None = None,
    *,
    commit: str | None = None,
    branch: str | None = None,
    suite: str | None = None,
) -> Selection | None:
    """With nothing named, the newest job. None only if the database has no run."""
    check_suite(history.conn, suite)
    if head and (commit or branch):
        other = "--commit" if commit else "--branch"
        raise WrongUsage(f"--head and {other} both say what to judge. Give only one.")
    if suite and not head and (lacking := _lacking(history, commit, branch, suite)):
        return lacking
    name = named(history, head, suite) if head else None
    if commit or branch:
        name = named_job(history, commit, branch, suite)
    if name and not name.is_job:
        selection = of_runs(history, _one_job(history, name, head))
    elif job := history.job_of(name.runs[0]) if name else history.newest_job(suite):
        selection = of_job(history, job, suite)
        if not (name or suite or base):
            selection = replace(selection, maybe_of_job=_neighbours(history, job))
    else:
        return None
    return _with_named_base(selection, base, name) if base else selection


def _lacking(
    history: History, commit: str | None, branch: str | None, suite: str
) -> Selection | None:
    """The job that is asked for, if it should have run the suite and did not. An older job that
    did must not stand in for it."""
    job = history.newest_job()
    if commit or branch:
        job = history.job_of(named_job(history, commit, branch, None).runs[0])
    if not job or suite in job.by_suite or not job.commit:
        return None
    selection = of_job(history, job, suite)
    return selection if any(selection.absent.values()) else None


def of_job(history: History, job: Job, suite: str | None = None) -> Selection:
    """Accounts for every run of the job, and for every series of the job before."""
    absent = {
        one: is_expected
        for one, is_expected in history.absent(job).items()
        if suite in (None, one.series.suite)
    }
    expected = [one for one, is_expected in absent.items() if is_expected]
    heads = history.measurements(job, suite)
    pairs = [with_lost_variants(with_baselines(history, one), expected) for one in by_runs(heads)]
    counted = {run.id for head in heads for run in head.runs}
    set_aside = []
    for run in job.runs:
        if run.id not in counted and suite in (None, run.suite):
            if _has_stand_in(run, job):
                set_aside.append(run)
            else:
                pairs.append(_empty(history, run))
    listed = {pair.base for runs in pairs for pair in runs.series if not pair.head}
    return Selection(
        history,
        job,
        pairs,
        is_whole_job=suite is None,
        absent={one: is_expected for one, is_expected in absent.items() if one not in listed},
        set_aside=set_aside,
        other_jobs=[one for one in history.jobs_of_commit(job.commit or "") if one is not job],
    )


def with_baseline(history: History, run: StoredRun) -> RunPair:
    """The run's series, with their other shards and attempts, against their baselines."""
    return of_runs(history, [run]).pairs[0]


def latest_runs(history: History, name: str | None, suite: str | None) -> list[StoredRun]:
    """The named runs, or else those of each suite's latest job on the main line."""
    check_suite(history.conn, suite)
    if name and len(keys := _BETWEEN_KEYS.split(name)) > 1:
        return [run for key in keys for run in latest_runs(history, key, suite)]
    if name:
        found = named(history, name, suite)
        job = history.job_of(found.runs[0])
        if found.is_job:
            return [run for run in found.runs if history.job_of(run) is job]
        return _one_job(history, found, name)
    suites = [suite] if suite else sorted({name for job in history.jobs for name in job.by_suite})
    jobs = {
        name: next(reversed(history.main_line(name)), history.newest_job(name)) for name in suites
    }
    return [run for name, job in jobs.items() if job for run in job.by_suite[name]]


def latest_measurements(history: History, name: str | None, suite: str | None) -> list[Measurement]:
    """The series that `latest_runs` are part of."""
    return _holding(history, latest_runs(history, name, suite))


def _has_stand_in(run: StoredRun, job: Job) -> bool:
    """A shard can be empty, and a run that crashed before its first result can be tried again."""
    others = [other for other in job.by_suite[run.suite] if other.total and other is not run]
    return any(run.total or run.complete or other.sort_key > run.sort_key for other in others)


def _empty(history: History, run: StoredRun) -> RunPair:
    return RunPair(history, (), (run,), "the run holds no results")


def _one_job(history: History, name: Named, typed: str | None) -> list[StoredRun]:
    """A label may cover several suites, but only one job of each."""
    jobs = {(run.suite, history.job_of(run)) for run in name.runs}
    if len(jobs) > len({suite for suite, _ in jobs}):
        raise UnknownRun(f"{len(name.runs)} runs have the {name.kind} {typed!r}.", name.runs)
    return name.runs


def _holding(history: History, runs: Sequence[StoredRun]) -> list[Measurement]:
    """The measurements that the runs are part of. A run that was replaced stands alone."""
    found: dict[Measurement, None] = {}
    for run in runs:
        of_suite = history.measurements(history.job_of(run), run.suite)
        own = [
            one
            for one in of_suite
            if any((other.id, other.job_key) == (run.id, run.job_key) for other in one.runs)
        ]
        found |= dict.fromkeys(
            one for one in own or _alone(history, run) if run.stands_for(one.series.variant)
        )
    return list(found)


def _alone(history: History, run: StoredRun) -> list[Measurement]:
    return measurements([replace(run, only_variant=None)], history.case_sets)


def of_runs(history: History, runs: Sequence[StoredRun]) -> Selection:
    """The runs' series, with their other shards and attempts."""
    job = history.job_of(runs[0])
    pairs = [with_baselines(history, heads) for heads in by_runs(_holding(history, runs))]
    if runs[0].only_variant is None and any(
        len(run.variants) > 1 for p in pairs for run in p.base_runs
    ):
        expected = [one for one, is_expected in history.absent(job).items() if is_expected]
        pairs = [with_lost_variants(pair, expected) for pair in pairs]
    return Selection(history, job, pairs + [_empty(history, run) for run in runs if not run.total])


def _neighbours(history: History, job: Job) -> list[RunPair]:
    """The runs just before a job with no commit that it does not go on from."""
    continued = {history.previous(one) for one in history.measurements(job)}
    found = []
    while job.maybe_part_of:
        job = job.maybe_part_of
        own = history.measurements(job)
        heads = [one for one in own if one not in continued]
        found += [with_baselines(history, group) for group in by_runs(heads)]
        continued |= {history.previous(one) for one in own}
    return found


def _with_named_base(selection: Selection, typed: str, head_name: Named | None) -> Selection:
    history = selection.history
    name = named(history, typed)
    which = "run" if len(name.runs) == 1 else f"latest run of the {name.kind}"
    why = f"the {which} that was asked for"
    pairs, used, offered = [], set(), []
    for suite in dict.fromkeys(runs.head.suite for runs in selection.pairs):
        own = [runs for runs in selection.pairs if runs.head.suite == suite]
        heads = [pair.head for runs in own for pair in runs.series if pair.head]
        base_runs = _base_runs(selection, name, typed, suite)
        bases = _holding(history, base_runs)
        if head_name and head_name.runs != base_runs and set(bases) & set(heads):
            # Two attempts or shards of one job are being compared with each other.
            heads, bases = (_each_alone(history, side) for side in (head_name.runs, base_runs))
        found = same_series(heads, bases)
        spare = [base for base in bases if base not in found.values()]
        found |= continuations([head for head in heads if head not in found], spare)
        lost = [base for base in bases if base not in found.values()]
        for group in by_runs(heads):
            reason = why if any(head in found for head in group) else _no_base(name)
            runs = with_bases(history, group, found, reason)
            pairs.append(with_lost_variants(runs, lost) if runs.head.only_variant is None else runs)
        pairs += [runs for runs in own if not runs.series]
        used |= {pair.base for runs in pairs for pair in runs.series}
        offered += bases
    if not offered:
        raise UnknownRun(f"{typed!r} has no other run of the head's suite.", name.runs)
    if selection.is_whole_job and name.is_job:
        offered += history.measurements(history.job_of(name.runs[0]))
    is_of_job = not head_name or head_name.is_job
    # A branch's newest job may hold a nightly suite, which is not expected of every job.
    absent = {
        base: name.kind != "branch" or selection.absent.get(base, True)
        for base in offered
        if base not in used and is_of_job
    }
    return replace(selection, pairs=pairs, absent=absent)


def _no_base(name: Named) -> str:
    return f"the {name.kind} that was asked for has no other run of this series"


def _each_alone(history: History, runs: Sequence[StoredRun]) -> list[Measurement]:
    alone = ((run, one) for run in runs for one in _alone(history, run))
    return [one for run, one in alone if run.stands_for(one.series.variant)]


def _base_runs(selection: Selection, name: Named, typed: str, suite: str) -> list[StoredRun]:
    """Those of the named runs that serve for one suite: its runs in the newest job that has any."""
    history = selection.history
    runs = [run for run in name.runs if not name.is_job or history.job_of(run) is not selection.job]
    candidates = [run for run in runs if run.suite == suite]
    is_renamed = (
        len({run.suite for run in runs}) == 1 == len({p.head.suite for p in selection.pairs})
    )
    if not candidates and is_renamed:
        candidates = runs
    if not name.is_job:
        return _one_job(history, replace(name, runs=candidates), typed)
    usable = [run for run in candidates if run.complete and run.errored * 2 < run.total]
    job = next((history.job_of(run) for run in usable or candidates), None)
    return [run for run in candidates if history.job_of(run) is job]
