"""What the user asked of one import."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Reading:
    """The options that change what a file says. They are remembered for when it is read again."""

    columns: Mapping[str, str] = field(default_factory=dict)
    pass_at: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: Sequence[str] = ()

    def as_json(self) -> str:
        return json.dumps({name: given for name, given in vars(self).items() if given})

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
    main_branch: str | None = None
    timezone: tzinfo | None = None
    started_at: datetime | None = None
    reading: Reading = Reading()

    @property
    def given(self) -> dict[str, str | int]:
        """The options that are values for columns of `runs`."""
        columns = {
            "suite": self.suite,
            "label": self.label,
            "git_commit": self.commit,
            "git_branch": self.branch,
            "pr": self.pr,
        }
        return {name: value for name, value in columns.items() if value}

    def excludes(self, suite: str) -> bool:
        """By the tool's name for the suite, or by --suite's."""
        return any(
            name == pattern or fnmatchcase(name, pattern)
            for pattern in self.exclude_suites
            for name in (suite, self.suite or suite)
        )
