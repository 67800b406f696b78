"""Merges runs from the attached database `incoming`: a stage, or another database of ours.

This is the only way that runs get into a database.
"""

import json
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from ..sqlfiles import identifier, statements
from . import database, format, reconcile, review_links, run_jobs, views
from .copying import copy_rows
from .patterns import copy_patterns
from .reconcile import Row, RunCopy

_SQL = statements(__file__, "sql/merge.sql")
_RUN_COLUMNS = [name for name in format.tables()["runs"].columns if name != "id"]
_FACT_COLUMNS = [name for name in format.tables()["_run_facts"].columns if name != "run_id"]


class Outcome(Enum):
    ADDED = "added"
    UPDATED = "updated"
    PRESENT = "already there"
    PRUNED = "pruned"


@dataclass(frozen=True)
class MergeOptions:
    replace: bool = False
    # Values for columns of `runs`. They go to the runs that are added, or that `replace` reads.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    with_vectors: bool = True  # What a sentence model made of the reasons. No page needs it.
    job: Mapping[str, Any] = field(default_factory=dict)  # Values for other columns of `run_jobs`.
    joining: Collection[int] = ()  # Incoming runs that are in this job even if they are stored.
    # New rows get their incoming id plus this, unless stored rows are in the way.
    id_offset: int | None = None


@dataclass(frozen=True)
class Predecessor:
    """The stored run that an incoming run's file held before."""

    run_id: int
    is_same_run: bool  # If not, the new run replaces it only if it holds all its results.


@dataclass
class Merged:
    outcome: Outcome
    run_id: int | None  # In the target; None for a pruned run.
    commit_before: str | None = None  # What an earlier --commit gave it.


def merge(
    conn: sqlite3.Connection,
    run_ids: Collection[int],
    options: MergeOptions,
    predecessors: Mapping[int, Predecessor] | None = None,
) -> dict[int, Merged]:
    """Merges these runs of `incoming`, inside the caller's transaction."""
    merger = _Merger(conn, options)
    for source_id, copy in _copies(conn, "incoming", run_ids).items():
        merger.take(source_id, copy, (predecessors or {}).get(source_id))
    conn.execute(_SQL["adopt_settings"])
    if merger.rows_from:
        copy_rows(conn, merger.rows_from, options.id_offset)
        copy_patterns(conn, with_vectors=options.with_vectors)
        views.refresh(conn)
    review_links.link_runs(conn, {merged.run_id for merged in merger.merged.values()})
    return merger.merged


def copy_runs(source: Path, target: Path, run_ids: Collection[int]) -> None:
    """Copies whole runs, and nothing else, into another database, which is created if need be."""
    with (
        database.writing(target) as conn,
        database.attached(conn, database.read_only_uri(source)),
        database.transaction(conn),
    ):
        merge(conn, run_ids, MergeOptions(replace=True, with_vectors=False))


class _Merger:
    def __init__(self, conn: sqlite3.Connection, options: MergeOptions) -> None:
        self.conn = conn
        self.options = options
        self.merged: dict[int, Merged] = {}
        self.rows_from: dict[int, int] = {}  # The incoming run that gives each stored run its rows.

    def take(self, source_id: int, incoming: RunCopy, predecessor: Predecessor | None) -> None:
        commit = {**self.options.overrides, **incoming.overrides}.get("git_commit")
        incoming.jobs = self._described_jobs(incoming)
        stored = self._sharing_a_key(incoming, commit)
        if stored is None:
            stored = self._replaced(source_id, incoming, predecessor)
        if not stored:
            self.merged[source_id] = self._add(source_id, incoming, commit)
            return
        run_id = self._unite(stored)
        before = stored[run_id]
        replace = self.options.replace
        if reconcile.wins(incoming, before, replace):
            after = reconcile.combine(incoming, before)
            rewritten = replace or incoming.facts["digest"] != before.facts["digest"]
        else:
            after, rewritten = reconcile.combine(before, incoming), False
        after.override(
            {
                **incoming.overrides,
                **before.overrides,
                **(self.options.overrides if replace else {}),
            }
        )
        after.jobs = self._jobs_after(source_id, incoming, before)
        _show_first_job(after)
        if rewritten:
            self.rows_from[run_id] = source_id
        if after != before or len(stored) > 1:
            self._write(run_id, after)
        changed = rewritten or _shown(after) != _shown(before)
        outcome = Outcome.UPDATED if changed else Outcome.PRESENT
        self.merged[source_id] = Merged(outcome, run_id, before.overrides.get("git_commit"))

    def _described_jobs(self, incoming: RunCopy) -> list[Row]:
        """The run's jobs, with what the options say. What another database recorded comes first."""
        if len(incoming.jobs) > 1:
            return incoming.jobs
        overrides = {**self.options.overrides, **incoming.overrides}
        job = incoming.jobs[0] | run_jobs.shown_in_runs(overrides)
        if job["git_commit"] == self.options.overrides.get("git_commit", job["git_commit"]):
            job |= {name: job[name] or cell for name, cell in self.options.job.items()}
        return [job]

    def _jobs_after(self, source_id: int, incoming: RunCopy, before: RunCopy) -> list[Row]:
        """The jobs of a stored run that was met again.

        It joins the new job only on evidence that it is part of it, because a file that keeps
        growing still holds the runs of earlier jobs.
        """
        if self.options.replace and len(before.jobs) == len(incoming.jobs) == 1:
            corrects = run_jobs.shown_in_runs(dict(self.options.overrides))
            if corrects and not reconcile.ran_again(incoming, before):
                return [before.jobs[0] | dict(self.options.job)]
        joins = (
            source_id in self.options.joining
            or len(incoming.jobs) > 1
            or run_jobs.shown_in_runs(incoming.overrides)
            or reconcile.ran_again(incoming, before)
            or reconcile.is_other_table(incoming, before)
        )
        return reconcile.jobs_of_both(before, incoming) if joins else before.jobs

    def _add(self, source_id: int, incoming: RunCopy, commit: str | None) -> Merged:
        arguments = {"keys": json.dumps(sorted(incoming.keys)), "commit": commit}
        pruned = dict(map(tuple, self.conn.execute(_SQL["pruned"], arguments)))
        before: Row = {}
        if pruned:
            if not self.options.replace:
                return Merged(Outcome.PRUNED, None)
            self.conn.execute(_SQL["unprune"], [json.dumps(list(pruned))])
            before = json.loads(pruned[max(pruned)])
        incoming.override({**before, **self.options.overrides, **incoming.overrides})
        _show_first_job(incoming)
        run_id = self._write(self._wanted_id(source_id), incoming)
        self.rows_from[run_id] = source_id
        return Merged(Outcome.ADDED, run_id, before.get("git_commit"))

    def _wanted_id(self, source_id: int) -> int | None:
        if self.options.id_offset is None:
            return None
        wanted = source_id + self.options.id_offset
        taken = self.conn.execute("select 1 from main.runs where id = ?", [wanted]).fetchall()
        return None if taken else wanted

    def _sharing_a_key(self, incoming: RunCopy, commit: str | None) -> dict[int, RunCopy] | None:
        sharing = self.conn.execute(_SQL["sharing_a_key"], [json.dumps(sorted(incoming.keys))])
        if run_ids := [run_id for (run_id,) in sharing]:
            copies = _copies(self.conn, "main", run_ids)
            same = reconcile.same_runs(incoming, list(copies.values()), commit)
            return {run_id: copy for run_id, copy in copies.items() if copy in same}
        return None

    def _replaced(
        self, source_id: int, incoming: RunCopy, predecessor: Predecessor | None
    ) -> dict[int, RunCopy]:
        copies = _copies(self.conn, "main", [predecessor.run_id]) if predecessor else {}
        if not predecessor or not copies:
            return {}
        (copy,) = copies.values()
        # If the options differ, the stored run is another job's that had the same file name.
        if self.options.overrides.items() <= copy.run.items() and len(copy.jobs) == 1:
            ids = {"stored": predecessor.run_id, "incoming": source_id}
            if predecessor.is_same_run or not self.conn.execute(_SQL["lost"], ids).fetchall():
                return copies
        if incoming.run["started_at"] == copy.run["started_at"]:
            incoming.run["sort_key"] = f"{copy.run['sort_key']}+"  # It was written later.
        return {}

    def _unite(self, stored: dict[int, RunCopy]) -> int:
        """A new copy can show that several stored runs are one. Keeps the most complete of them."""
        kept, *others = stored
        for other in others:
            if reconcile.wins(stored[other], stored[kept], replace=False):
                kept, other = other, kept
            overrides = stored[other].overrides | stored[kept].overrides
            jobs = reconcile.jobs_of_both(stored[kept], stored[other])
            stored[kept] = reconcile.combine(stored[kept], stored[other])
            stored[kept].override(overrides)
            stored[kept].jobs = jobs
            self.conn.execute("update main._files set run_id = ? where run_id = ?", [kept, other])
            self.conn.execute("delete from main.runs where id = ?", [other])
            self.rows_from.pop(other, None)
            for merged in self.merged.values():
                merged.run_id = kept if merged.run_id == other else merged.run_id
        return kept

    def _write(self, run_id: int | None, copy: RunCopy) -> int:
        run_id = self._upsert("runs", "id", {"id": run_id} | copy.run)
        self._upsert("_run_facts", "run_id", {"run_id": run_id} | copy.facts)
        run_jobs.write(self.conn, run_id, copy.jobs)
        self.conn.execute(_SQL["add_keys"], [run_id, json.dumps(sorted(copy.keys))])
        return run_id

    def _upsert(self, table: str, key: str, row: Row) -> int:
        """Updates in place, so that the id and any column that a user added survive."""
        names = ", ".join(map(identifier, row))
        updates = ", ".join(f"{name} = excluded.{name}" for name in map(identifier, row))
        sql = _SQL["upsert"].format(table, names, ", ".join("?" * len(row)), key, updates)
        cursor = self.conn.execute(sql, list(row.values()))
        return int(row[key] or cursor.lastrowid or 0)


def _show_first_job(copy: RunCopy) -> None:
    """Brings the run's commit, branch and pull request in step with its jobs."""
    if len(copy.jobs) == 1:
        copy.jobs = [copy.jobs[0] | run_jobs.shown_in_runs(copy.run)]
    else:
        copy.run |= run_jobs.shown_in_runs(copy.jobs[0])


def _shown(copy: RunCopy) -> Row:
    """The values whose change counts as an update. Which file they came from does not count."""
    shown = {name: copy.run[name] for name in copy.run.keys() - {"source_file", "sort_key"}}
    return shown | {"commits": {(job["git_commit"], job["git_branch"]) for job in copy.jobs}}


def _copies(conn: sqlite3.Connection, schema: str, run_ids: Collection[int]) -> dict[int, RunCopy]:
    rows = conn.execute(_SQL["copies"].format(schema=schema), [json.dumps(list(run_ids))])
    jobs = run_jobs.read(conn, schema, run_ids)
    return {
        row["id"]: RunCopy(
            {name: row[name] for name in _RUN_COLUMNS},
            {name: row[name] for name in _FACT_COLUMNS} | {"given": _overrides_as_edited(row)},
            set(json.loads(row["all_keys"])),
            jobs[row["id"]],
        )
        for row in rows
    }


def _overrides_as_edited(row: sqlite3.Row) -> str:
    """If the user has changed a label or suite with SQL, that replaces the option's value."""
    edited = {name: row[name] for name in ("label", "suite")}
    overrides = {name: edited.get(name, cell) for name, cell in json.loads(row["given"]).items()}
    return json.dumps({name: cell for name, cell in overrides.items() if cell}, sort_keys=True)
