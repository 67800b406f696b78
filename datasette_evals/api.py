"""The Python API, which the commands call too. docs/python.md describes it."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from . import policy_file
from .analysis.comparison import Comparison
from .analysis.gate import Check
from .analysis.history import History
from .analysis.naming import check_suite
from .analysis.runs import runs_where
from .analysis.selection import latest_measurements, select
from .errors import EvalsError, WrongUsage
from .garbage import without_garbage_collection
from .importing.importer import import_paths
from .importing.options import ImportOptions
from .policy import FILE_NAME, LIMITS, Policy
from .reports import brief, comment, results, terminal
from .store import database
from .store.merge import Outcome

AnyPath: TypeAlias = str | PathLike[str]

_MOST_ROUNDS = 10  # Of accepting findings, since excusing some can bring others to light.


@dataclass(frozen=True)
class ImportResult:
    added: list[results.RunInfo]
    updated: list[results.RunInfo]
    already_there: int
    skipped: dict[str, str]  # Files that hold no runs, and what each is.
    rejected: dict[str, str]  # Files that could not be read, and why.


@dataclass(frozen=True)
class AcceptResult:
    policy: Path
    accepted: list[results.FindingResult]
    check: results.CheckResult  # As it stands afterwards.


class Evals:
    """One database. Each call opens and closes it, so results outlive the call and never change.

    The methods that judge take `base`, `head`, `commit`, `branch` and `suite` to choose runs, the
    path of a `policy`, and any of the policy's limits, such as `min_pass_rate=0.9`.
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path)

    def __repr__(self) -> str:
        return f"datasette_evals.open({str(self.path)!r})"

    def import_runs(self, *paths: AnyPath, **options: Any) -> ImportResult:
        """Takes files, folders and patterns, and the options of `evals-import` by their names."""
        # A worker process would run a calling script again, unless that guards its main code.
        options.setdefault("use_workers", False)
        report = import_paths(
            [fspath(path) for path in paths], self.path, ImportOptions.of(**options)
        )
        with database.reading(self.path) as conn:
            runs = [(report.outcomes.get(run.id), run) for run in runs_where(conn, "true")]
        return ImportResult(
            added=[results.run_info(run) for did, run in runs if did is Outcome.ADDED],
            updated=[results.run_info(run) for did, run in runs if did is Outcome.UPDATED],
            already_there=len(report.run_ids(Outcome.PRESENT)),
            skipped={str(path): what for path, what in report.skipped},
            rejected={str(path): why for path, why in report.rejected},
        )

    def runs(self, suite: str | None = None) -> list[results.RunInfo]:
        """Newest first."""
        with self._reading() as conn:
            check_suite(conn, suite)
            runs = runs_where(conn, "? in ('', suite)", [suite or ""])
            return list(map(results.run_info, runs))

    def failures(
        self, run: str | None = None, suite: str | None = None
    ) -> list[results.CaseResult]:
        """The cases that failed or errored: in the named runs, or else on the main line now."""
        with self._history() as history:
            found: list[results.CaseResult] = []
            for measurement in latest_measurements(history, run, suite):
                comparison = Comparison.alone(history, measurement)
                pairs = comparison.cases("added")
                failing = [pair for pair in pairs if pair.latest.status in ("failed", "errored")]
                found += map(results.case_result, comparison.evidence_of(failing))
            return found

    def compare(self, **options: Any) -> list[results.ComparisonResult]:
        """What changed, for each suite of the job."""
        with self.checking(**options) as check:
            return [results.comparison_result(one.comparison) for one in check.selected]

    def compare_text(self, limit: int = 20, **options: Any) -> str:
        """As `datasette evals compare` prints it, with so many cases of each list."""
        with self.checking(**options) as check:
            return terminal.comparisons(check, limit)

    def brief(self, limit: int = 3, **options: Any) -> str:
        """Markdown that stands alone: each cause, so many examples, and what changed in them."""
        with self.checking(**options) as check:
            return brief.brief(check, limit)

    def check(self, **options: Any) -> results.CheckResult:
        """Whether the job may be merged, and why."""
        with self.checking(**options) as check:
            return _result(check)

    def comment(self, url: str | None = None, **options: Any) -> str:
        """Markdown for a pull request. `url` is the front page of the site that shows this file."""
        with self.checking(**options) as check:
            return comment.comment(check, url and comment.database_url(url, self.path))

    def accept(self, reason: str, **options: Any) -> AcceptResult:
        """Adds what the check fails for to the policy file, which is created if need be."""
        if not reason.strip():
            raise WrongUsage("Give a reason, which reviewers of the change will read.")
        path = Path(options.pop("policy", None) or FILE_NAME)
        with self.checking(policy=path if path.exists() else None, **options) as first:
            on_file = policy_file.find(path) if path.exists() else Policy()
            check = Check(
                first.selection, replace(on_file or Policy(), overrides=first.policy.overrides)
            )
            entries: list[dict[str, Any]] = []
            for _ in range(_MOST_ROUNDS):
                if not (new := check.entries_to_accept(reason.strip())):
                    break
                entries += new
                check = Check(check.selection, check.policy.accepting(new))
            if entries:
                policy_file.add_accepted(path, entries)
            after = _result(check)
        accepted = [one for one in after.findings if one.accepted_because == reason.strip()]
        return AcceptResult(path, accepted if entries else [], after)

    @contextmanager
    def checking(
        self,
        base: str | None = None,
        head: str | None = None,
        *,
        commit: str | None = None,
        branch: str | None = None,
        suite: str | None = None,
        policy: AnyPath | None = None,
        **limits: Any,
    ) -> Iterator[Check]:
        """The gate's own objects, which read the database as they are asked. Not a stable API."""
        if unknown := limits.keys() - LIMITS:
            raise TypeError(
                f"{min(unknown)!r} is not an option. The limits are {', '.join(LIMITS)}."
            )
        at_hand = policy_file.find(Path(policy) if policy else None)
        overrides = {name: limit for name, limit in limits.items() if limit is not None}
        with self._history() as history:
            selection = select(history, base, head, commit=commit, branch=branch, suite=suite)
            if not selection:
                raise EvalsError(
                    f"{self.path} holds no runs, so there is nothing to judge. Import some."
                )
            rules = at_hand or selection.job.policy(history.conn)
            yield Check(selection, replace(rules, overrides=overrides))

    @contextmanager
    def _history(self) -> Iterator[History]:
        with self._reading() as conn, without_garbage_collection():
            yield History(conn)

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        if not self.path.is_file():
            raise WrongUsage(f"{self.path} does not exist. Import some runs into it first.")
        return database.reading(self.path)


def _result(check: Check) -> results.CheckResult:
    return results.check_result(check, terminal.verdict(check))
