"""What the user asked of one import."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone, tzinfo
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from typing import Any

from .. import policy_file
from ..redaction import redacted


@dataclass(frozen=True)
class Reading:
    """The options that change what a file says. They are remembered for when it is read again."""

    columns: Mapping[str, str] = field(default_factory=dict)
    pass_at: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: Sequence[str] = ()

    def as_json(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value})

    def over(self, remembered: str) -> "Reading":
        return Reading(**json.loads(remembered) | json.loads(self.as_json()))


@dataclass(frozen=True)
class ImportOptions:
    replace: bool = False
    suite: str | None = None
    exclude_suites: Sequence[str] = ()
    label: str | None = None
    commit: str | None = None
    branch: str | None = None
    pr: int | None = None
    base_commit: str | None = None
    policy: str | None = None  # JSON.
    main_branch: str | None = None
    timezone: tzinfo | None = None
    started_at: datetime | None = None
    reading: Reading = Reading()
    id_offset: int | None = None  # As in `MergeOptions`.
    use_workers: bool = True
    now: datetime = field(default_factory=lambda: datetime.now(timezone.utc))

    @classmethod
    def of(
        cls,
        *,
        policy: str | PathLike[str] | None = None,
        columns: Mapping[str, str] | None = None,
        pass_at: Mapping[str, float] | None = None,
        lower_is_better: Sequence[str] = (),
        **others: Any,
    ) -> "ImportOptions":
        """From options as `evals-import` names them. The policy is read from its file."""
        rules = policy_file.find(Path(policy) if policy else None)
        reading = Reading(
            {**(rules.columns if rules else {}), **(columns or {})}, pass_at or {}, lower_is_better
        )
        return cls(**others, policy=redacted(rules.as_json()) if rules else None, reading=reading)

    @property
    def overrides(self) -> dict[str, str | int]:
        """The options that set columns of `runs`, in place of what the files say."""
        columns = {
            "suite": self.suite,
            "label": self.label and redacted(self.label),
            "git_commit": self.commit,
            "git_branch": self.branch,
            "pr": self.pr,
        }
        return {name: value for name, value in columns.items() if value}

    @property
    def job(self) -> dict[str, str]:
        """The options that are values for the other columns of `run_jobs`."""
        columns = {"base_commit": self.base_commit, "policy": self.policy}
        if self.commit:
            columns["imported_at"] = f"{self.now:%Y-%m-%dT%H:%M:%S.%fZ}"
        if self.commit and self.started_at:
            zone = self.started_at.tzinfo or self.timezone or timezone.utc
            moment = self.started_at.replace(tzinfo=zone).astimezone(timezone.utc)
            columns["started_at"] = f"{moment:%Y-%m-%dT%H:%M:%SZ}"
        return {name: value for name, value in columns.items() if value}

    def excludes(self, suite: str) -> bool:
        """By the tool's name for the suite, or by --suite's."""
        return any(
            name == pattern or fnmatchcase(name, pattern)
            for pattern in self.exclude_suites
            for name in (suite, self.suite or suite)
        )
