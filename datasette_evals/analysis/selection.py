"""Turns the names that users give (key, label, commit, branch) into runs to compare."""

import sqlite3
from dataclasses import dataclass, replace
from itertools import islice
from typing import NoReturn

from ..errors import WrongUsage
from ..sqlfiles import statements
from .baseline import choose_baseline
from .jobs import job_of, with_commit_like, without_repeats
from .runs import Run, holds_most, runs_where, same_commit, suites

_SQL = statements(__file__, "sql/selection.sql")
_SHORTEST_PREFIX = 4
_MOST_CANDIDATES = 10


class UnknownRun(WrongUsage):
    """A name means no run, or more than one. `candidates` are what the user may have meant."""

    def __init__(self, problem: str, candidates: list[Run]) -> None:
        self.problem = problem
        self.candidates = candidates[:_MOST_CANDIDATES]
        advice = ["Use the key of one of these runs:"] if candidates else []
        super().__init__("\n".join([problem, *advice, *map(Run.describe, self.candidates)]))


@dataclass(frozen=True)
class RunPair:
    base: Run | None
    head: Run
    why: str  # As `Baseline.why`.


def run_by_key(conn: sqlite3.Connection, key: str) -> Run | None:
    """The run that has this key, or that had it before a fuller form came."""
    runs = list(runs_where(conn, _SQL["by_key"], {"name": key}))
    return next((run for run in runs if run.key == key), runs[-1] if runs else None)


def required_run(conn: sqlite3.Connection, key: str) -> Run:
    return run_by_key(conn, key) or _unknown(conn, "key", key, None)


def select_pairs(
    conn: sqlite3.Connection,
    base: str | None = None,
    head: str | None = None,
    *,
    commit: str | None = None,
    suite: str | None = None,
) -> list[RunPair]:
    """Each head with its baseline. Empty only if the database has no run."""
    check_suite(conn, suite)
    if commit:
        heads = without_repeats(
            conn, _of_commit(conn, commit, suite) or _unknown(conn, "commit", commit, suite)
        )
    else:
        heads = named_runs(conn, head, suite) if head else newest_job(conn, suite)
    if not base:
        return [with_baseline(conn, run) for run in heads]
    return _with_named_base(conn, base, heads)


def select_runs(conn: sqlite3.Connection, run: str | None, suite: str | None) -> list[Run]:
    """The named runs, or else the newest of each suite."""
    check_suite(conn, suite)
    if run:
        return named_runs(conn, run, suite)
    return [run for name in ([suite] if suite else suites(conn)) for run in newest_job(conn, name)]


def newest_job(conn: sqlite3.Connection, suite: str | None = None) -> list[Run]:
    """The runs of the newest run's commit or, with no commit known, the newest run."""
    newest = next(runs_where(conn, _SQL["of_suite" if suite else "any"], {"suite": suite}), None)
    return job_of(conn, newest, suite) if newest else []


def maybe_of_same_job(conn: sqlite3.Connection, head: Run, base: Run | None) -> list[RunPair]:
    """With no commit to tell, the runs since its baseline that the head does not repeat."""
    if head.git_commit:
        return []
    arguments = {"after": base.sort_key if base else "", "head": head.started_at}
    since = without_repeats(conn, list(runs_where(conn, _SQL["without_commit_since"], arguments)))
    return [with_baseline(conn, run) for run in since if run != head]


def with_baseline(conn: sqlite3.Connection, head: Run) -> RunPair:
    baseline = choose_baseline(conn, head)
    return RunPair(baseline.run, head, baseline.why)


def named_runs(conn: sqlite3.Connection, name: str, suite: str | None = None) -> list[Run]:
    kind, runs = _named(conn, name, suite)
    if kind == "branch":
        return job_of(conn, runs[0], suite)
    if kind == "label":
        _refuse_repeated_label(conn, name, runs)
    return without_repeats(conn, runs)


def all_named_runs(conn: sqlite3.Connection, name: str, suite: str | None = None) -> list[Run]:
    """Every run that has the name, not only the newest job's."""
    return _named(conn, name, suite)[1]


def _named(conn: sqlite3.Connection, name: str, suite: str | None) -> tuple[str, list[Run]]:
    """What kind of name this is, and all its runs, newest first."""
    name = name.strip()
    key, colon, variant = name.partition(":")
    if run := run_by_key(conn, key):
        if colon and variant not in run.variants:
            known = [replace(run, only_variant=known) for known in run.variants]
            raise UnknownRun(f"Run {key} has no variant {variant!r}.", known)
        return "key", [replace(run, only_variant=variant) if colon else run]
    arguments = {"name": name, "suite": suite}
    meanings = {
        kind: list(runs_where(conn, f"{_SQL[kind]} and {_SQL['within_suite']}", arguments))
        for kind in ("id", "label", "branch")
    } | {"commit": _of_commit(conn, name, suite)}
    meanings = {kind: runs for kind, runs in meanings.items() if runs}
    if not meanings:
        _unknown(conn, "key, label, commit or branch", name, suite)
    kind, runs = meanings.popitem()
    if any(others != runs for others in meanings.values()):
        newest = [found[0] for found in (*meanings.values(), runs)]
        raise UnknownRun(f"{name!r} is both a {' and a '.join([*meanings, kind])}.", newest)
    return kind, runs


def _of_commit(conn: sqlite3.Connection, prefix: str, suite: str | None) -> list[Run]:
    runs = with_commit_like(conn, prefix, suite)
    exact = [run for run in runs if same_commit(run.git_commit, prefix)]
    if not exact and len(prefix) < _SHORTEST_PREFIX:
        return []
    runs = exact or [run for run in runs if (run.git_commit or "").startswith(prefix)]
    longest = max((run.git_commit or "" for run in runs), key=len, default=None)
    if not all(same_commit(run.git_commit, longest) for run in runs):
        raise UnknownRun(f"More than one commit starts with {prefix!r}.", runs)
    return runs


def _with_named_base(conn: sqlite3.Connection, name: str, heads: list[Run]) -> list[RunPair]:
    kind, runs = _named(conn, name, None)
    why = (
        "the run that was asked for"
        if len(runs) == 1
        else f"the latest run of the {kind} that was asked for"
    )
    pairs = []
    for head in heads:
        others = [run for run in runs if run.name != head.name or kind == "key"]
        candidates = [run for run in others if run.suite == head.suite]
        if not candidates and len(heads) == 1 and len({run.suite for run in others}) == 1:
            candidates = others
        if kind == "label":
            _refuse_repeated_label(conn, name, candidates)
        if candidates:
            pairs.append(RunPair(_best_base(conn, candidates, head), head, why))
        else:
            pairs.append(
                RunPair(None, head, f"the {kind} that was asked for has no other run of this suite")
            )
    if heads and not any(pair.base for pair in pairs):
        raise UnknownRun(f"{name!r} has no other run of the head's suite.", runs)
    return pairs


def _best_base(conn: sqlite3.Connection, newest_first: list[Run], head: Run) -> Run:
    ranked = sorted(newest_first, key=lambda run: (not run.complete, run.variants != head.variants))
    return next((run for run in ranked if holds_most(conn, run, head)), ranked[0])


def _refuse_repeated_label(conn: sqlite3.Connection, label: str, runs: list[Run]) -> None:
    if len(without_repeats(conn, runs)) < len(runs):
        raise UnknownRun(f"{len(runs)} runs have the label {label!r}.", runs)


def check_suite(conn: sqlite3.Connection, suite: str | None) -> None:
    if suite and suite not in (known := suites(conn)):
        listed = ", ".join(known[: _MOST_CANDIDATES * 5]) or "none yet"
        raise UnknownRun(f"No suite is named {suite!r}. The suites are: {listed}.", [])


def _unknown(conn: sqlite3.Connection, kind: str, name: str, suite: str | None) -> NoReturn:
    recent = runs_where(conn, _SQL["within_suite"], {"suite": suite})
    where = f" of {suite}" if suite else ""
    raise UnknownRun(
        f"No run{where} has the {kind} {name!r}.", list(islice(recent, _MOST_CANDIDATES))
    )
