"""Digests all that the pages about one run are drawn from, to tell whether they have changed.

A run's page, its comparisons and its results show its job, and the earlier jobs that the check
reads for it. They show nothing of later jobs, except in the form that chooses runs to compare.
If such a page comes to read more, add that here: tests/publish/test_republishing.py notices.
"""

import hashlib
import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

from ..analysis.baseline import with_baselines
from ..analysis.history import HISTORY_JOBS, History
from ..analysis.jobs import Job
from ..analysis.runs import StoredRun, plain_rows, suites
from ..analysis.series import Measurement
from ..sqlfiles import identifier, statements
from ..store import format
from .site_database import LARGE_TABLES

_SQL = statements(__file__, "page_inputs.sql")
_READ_BY_RUN = ("runs", "_patterns", *format.OWNED_BY_RUN, *LARGE_TABLES)


class PageInputs:
    def __init__(self, history: History, run_versions: Mapping[str, int], settings: str) -> None:
        """`run_versions` is `SiteDatabase`'s. `settings` holds the metadata and the templates."""
        self._history, self._run_versions = history, run_versions
        self._jobs_of_run = defaultdict(list)
        for job in history.jobs:
            for run in job.runs:
                self._jobs_of_run[run.id].append(job)
        self._of_job, self._of_rows = cache(self._digest_job), cache(self._digest_rows)
        self._of_themes = cache(lambda run_id: _digest(self._rows(_SQL["themes"], run_id)))
        self._common = _digest(settings, *self._read_by_all())

    def of_run(self, run: StoredRun) -> str | None:
        """None for the newest job, which is judged together with runs that may be part of it."""
        jobs = self._jobs_of_run[run.id]
        if self._history.newest_job() in jobs:
            return None
        return _digest(self._common, *map(self._of_job, jobs))

    def _read_by_all(self) -> Iterator[object]:
        history = self._history
        yield suites(history.conn), history.has_main
        for statement in ("settings", "views", "reviewed_runs"):
            yield self._rows(_SQL[statement])
        for table in format.tables():
            if table not in ("_settings", *_READ_BY_RUN):
                yield self._rows(f"select * from {identifier(table)}")

    def _digest_job(self, job: Job) -> str:
        history = self._history
        heads, absent = history.measurements(job), history.absent(job)
        pasts = [history.recent_past(head) for head in heads]
        bases = [pair.base for pair in with_baselines(history, heads).series if pair.base]
        read = {job, *history.jobs_of_commit(job.commit or "")}
        read.update(history.job_of(one.latest) for past in (*pasts, absent) for one in past)
        for suite in (None, *job.by_suite):
            read.update(islice(history.earlier_jobs(job, suite), HISTORY_JOBS))
        read.update(filter(None, [history.base_job(job)]), self._since_accepted(job))
        return _digest(
            [self._describe(one) for one in history.jobs if one in read],
            [one.runs[0].name for one in history.line_of(job) if one in read],
            [_names([head, *past]) for head, past in zip(heads, pasts, strict=True)],
            (_names(absent), list(absent.values())),
            [run.name in history.unjudged for run in job.runs],
            # A new run can turn an old one-off into a theme. Only head and base show that.
            [self._of_themes(run.id) for one in (*heads, *bases) for run in one.runs],
        )

    def _since_accepted(self, job: Job) -> list[Job]:
        """To tell whether an accepted change has lapsed, the check judges earlier jobs too."""
        baselines = {change.baseline for change in job.policy(self._history.conn).accepted}
        earlier = list(self._history.earlier_jobs(job)) if baselines else []
        return earlier if any(run.name in baselines for one in earlier for run in one.runs) else []

    def _describe(self, job: Job) -> object:
        runs = [(repr(run), self._of_rows(run.id)) for run in job.runs]
        return job.commit, self._history.is_on_main(job), runs

    def _digest_rows(self, run_id: int) -> str:
        queries = [_SQL[name] for name in ("run", "namesakes", "patterns")]
        queries += [
            _SQL[f"owned_by_{how.owner}"].format(table=identifier(table))
            for table, how in format.OWNED_BY_RUN.items()
            if table not in LARGE_TABLES
        ]
        return _digest(
            self._run_versions[str(run_id)], *(self._rows(sql, run_id) for sql in queries)
        )

    def _rows(self, sql: str, *values: object) -> list[object]:
        return plain_rows(self._history.conn, sql, values).fetchall()


def _names(measurements: Iterable[Measurement]) -> list[object]:
    return [(repr(one.series), [run.name for run in one.runs]) for one in measurements]


def _digest(*values: object) -> str:
    # Unlike later versions of this format, the second gives equal values the same bytes.
    return hashlib.sha256(marshal.dumps(values, 2)).hexdigest()[:20]  # type: ignore[arg-type]
