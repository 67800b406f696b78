"""What each column of a table is, as far as it has been decided."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ....model import Status
from .. import cells
from ..grid import VARIANT, Grid
from ..kinds import Kind, kind
from ..layouts.paths import inside
from ..vocabulary import MISSING


@dataclass
class ScoreRole:
    name: str
    decides: bool = False  # Its true and false are verdicts.
    parts: dict[str, str] = field(default_factory=dict)  # Its reason, threshold and verdict.


@dataclass
class Roles:
    grid: Grid
    kinds: dict[str, Kind]
    free: dict[str, Kind]  # The columns that have no role yet.
    fields: dict[str, str] = field(default_factory=dict)  # The header of each field.
    mapped: set[str] = field(default_factory=set)  # The fields that a mapping gave.
    told: set[str] = field(default_factory=set)  # The headers that a mapping named.
    guessed: set[str] = field(default_factory=set)  # Those that have no usual header.
    variants: list[str] = field(default_factory=list)  # Together, they name a row's variant.
    scores: dict[str, ScoreRole] = field(default_factory=dict)
    check_lists: list[str] = field(default_factory=list)  # Each cell is a list of scores.
    call_state: str | None = None  # Says whether the call returned, and not whether it was right.
    metadata: list[str] = field(default_factory=list)
    rivals: dict[str, list[str]] = field(default_factory=dict)  # Equal claims to a field.
    unmatched: list[str] = field(default_factory=list)  # The user's paths that match no column.

    @classmethod
    def of(cls, grid: Grid) -> "Roles":
        kinds = {header: kind(column) for header, column in grid.columns.items()}
        return cls(grid, kinds, dict(kinds))

    @property
    def headers(self) -> list[str]:
        """The headers to show the user."""
        return [header for header in self.grid.columns if header != VARIANT]

    @property
    def has_checks(self) -> bool:
        """Whether some score has verdicts."""
        return any(score.decides or "passed" in score.parts for score in self.scores.values())

    def said(self, header: str) -> set[str]:
        """The different words in a column."""
        return set(map(cells.word, set(map(str, self.grid.columns[header])))) - MISSING

    def verdicts(self, header: str) -> list[Status | None]:
        """None stands for a cell that is no verdict."""
        return list(map(cells.status, self.grid.columns[header]))

    def variety(self, *headers: str) -> int:
        """How many different rows these columns have."""
        return len(set(zip(*(map(str, self.grid.columns[h]) for h in headers), strict=True)))

    def is_mostly_blank(self, header: str) -> bool:
        return 2 * self.grid.columns[header].count(None) >= len(self.grid.places)

    def having(self, *kinds: Kind) -> Iterator[str]:
        """The free columns of these kinds. They may be taken meanwhile."""
        return (header for header in list(self.free) if self.free.get(header) in kinds)

    def take(self, header: str) -> str:
        """The object around a nested value, and the values inside an object, go with it."""
        self.free = {
            other: found
            for other, found in self.free.items()
            if other != header
            and not (inside(other, header) and self.free.get(header, "object") == "object")
            and not (inside(header, other) and found == "object")
        }
        return header

    def assign(self, name: str, header: str, *, guessed: bool = False) -> None:
        self.fields[name] = self.take(header)
        if guessed:
            self.guessed.add(name)

    def most_varied(self) -> str:
        """The column that is likeliest to tell cases apart."""
        texts = [header for header, kind in self.kinds.items() if kind == "text"] or [*self.kinds]
        others = [header for header in texts if header != self.fields.get("output")] or texts
        return max(others, key=self.variety)
