"""Decides what is stored when a run is met again.

One run can come in several copies, such as a tool's report and the same run in its database.
The result is the same whichever copy comes first.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from ..text import same_commit
from . import run_jobs
from .keys import is_anonymous
from .stage import TimeQuality

Row = dict[str, Any]

_TIME_COLUMNS = ("started_at", "undated", "sort_key")
# The copy that is kept may lack these. It then takes them from the other copy.
_SHARED_COLUMNS = (
    "label", "duration_s", "git_commit", "git_branch", "pr", "trigger", "params", "prompts",
)  # fmt: skip


@dataclass
class RunCopy:
    """One copy of a run: its rows in `runs` and in `_run_facts`, its keys and its jobs."""

    run: Row
    facts: Row
    keys: set[str] = field(default_factory=set)
    jobs: list[Row] = field(default_factory=list)

    @property
    def overrides(self) -> Row:
        """The values that import options, such as --label, set in place of the file's."""
        return dict(json.loads(self.facts["given"]))

    @property
    def is_anonymous(self) -> bool:
        return is_anonymous(self.run["undated"], self.run["tool_id"])

    @property
    def timed_jobs(self) -> list[Row]:
        return [
            job | {"started_at": job["started_at"] or self.run["started_at"]} for job in self.jobs
        ]

    def override(self, overrides: Row) -> None:
        """Applies import options, and remembers them for when another copy replaces this one."""
        self.run |= overrides
        self.facts["given"] = json.dumps(overrides, sort_keys=True)


def same_runs(incoming: RunCopy, candidates: list[RunCopy], commit: str | None) -> list[RunCopy]:
    """Of the stored runs that share a key with `incoming`, those that are the same run."""
    if commit is None:
        anonymous = [copy for copy in candidates if copy.is_anonymous]
        surplus = sorted(anonymous, key=lambda copy: copy.run["sort_key"])[1:]
    else:
        surplus = [
            copy for copy in candidates if copy.is_anonymous and copy.run["git_commit"] != commit
        ]
        if len(candidates) == 1 and not incoming.is_anonymous:
            surplus = []
    return [copy for copy in candidates if copy not in surplus]


def wins(incoming: RunCopy, stored: RunCopy, replace: bool) -> bool:
    """Whether the incoming copy takes the place of the stored one."""
    newer = incoming.facts["modified_ns"] >= stored.facts["modified_ns"]
    if incoming.facts["origin"] == stored.facts["origin"] and newer:
        return True
    if _completeness(incoming) != _completeness(stored):
        return _completeness(incoming) > _completeness(stored)
    if incoming.facts["digest"] == stored.facts["digest"]:
        return _name_rank(incoming) > _name_rank(stored) or (
            replace and _is_same_name(incoming, stored)
        )
    return replace or _recency(incoming) > _recency(stored)


def combine(winner: RunCopy, loser: RunCopy) -> RunCopy:
    """The winner, with the best time of the two and whatever only the loser knows."""
    run, facts = dict(winner.run), dict(winner.facts)
    is_reread = winner.facts["origin"] == loser.facts["origin"]
    for column in _SHARED_COLUMNS:
        if run[column] is None:
            run[column] = loser.run[column]
    if run["details"] != loser.run["details"] and loser.run["details"]:
        details = json.loads(loser.run["details"]) | json.loads(run["details"] or "{}")
        run["details"] = json.dumps(details, ensure_ascii=False, sort_keys=True)
    if _has_better_time(loser, winner, is_reread):
        run |= {column: loser.run[column] for column in _TIME_COLUMNS}
        facts["time_quality"] = loser.facts["time_quality"]
        if winner.is_anonymous and not loser.run["undated"]:
            run["key"] = loser.run["key"]
    facts["command"] = facts["command"] or loser.facts["command"]
    return RunCopy(run, facts, winner.keys | loser.keys, winner.jobs)


def ran_again(incoming: RunCopy, stored: RunCopy) -> bool:
    """Whether a deterministic suite has written the same results again at another time."""
    return bool(
        not incoming.run["undated"]
        and not incoming.run["tool_id"]
        and incoming.facts["time_quality"] == stored.facts["time_quality"]
        and incoming.facts["origin"] != stored.facts["origin"]
        and incoming.run["started_at"] != stored.run["started_at"]
    )


def is_other_table(incoming: RunCopy, stored: RunCopy) -> bool:
    """Two tables of one job can hold exactly the same results, and are still two series."""
    ours = incoming.jobs[0]
    return any(
        same_commit(job["git_commit"], ours["git_commit"]) and run_jobs.are_two_tables(job, ours)
        for job in stored.jobs
    )


def jobs_of_both(stored: RunCopy, incoming: RunCopy) -> list[Row]:
    jobs = [*stored.timed_jobs, *incoming.timed_jobs]
    is_apart = ran_again(incoming, stored) or len(jobs) > 2
    united = run_jobs.united(jobs, ran_again=is_apart)
    if len(united) == 1 and not any(job["started_at"] for job in (*stored.jobs, *incoming.jobs)):
        united[0]["started_at"] = None  # It follows the run's time, which may yet improve.
    return united


def _completeness(copy: RunCopy) -> tuple[int, int, int]:
    return copy.run["complete"], copy.run["total"], copy.facts["fullness"]


def _recency(copy: RunCopy) -> tuple[int, str]:
    return copy.facts["modified_ns"], copy.facts["digest"]


def _name_rank(copy: RunCopy) -> tuple[bool, str]:
    name = copy.run["source_file"] or ""
    return not name.startswith("."), name


def _is_same_name(one: RunCopy, other: RunCopy) -> bool:
    return bool(one.run["source_file"] == other.run["source_file"])


def _has_better_time(loser: RunCopy, winner: RunCopy, is_reread: bool) -> bool:
    quality = loser.facts["time_quality"]
    if quality != winner.facts["time_quality"]:
        return bool(quality > winner.facts["time_quality"])
    if is_reread and quality != TimeQuality.IMPORT:
        return False
    return bool(loser.run["sort_key"] < winner.run["sort_key"])
