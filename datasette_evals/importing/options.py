"""What the user asked of one import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from fnmatch import fnmatchcase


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
    columns: Mapping[str, str] = field(default_factory=dict)
    pass_at: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: Sequence[str] = ()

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
        return any(
            suite == pattern or fnmatchcase(suite, pattern) for pattern in self.exclude_suites
        )
