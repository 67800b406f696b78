"""The cells of a table, before they mean anything."""

from dataclasses import dataclass, field

from ...errors import Unreadable
from ...model import Json


@dataclass
class Grid:
    columns: dict[str, list[Json]]  # By header. A blank cell is None.
    places: list[int]  # Where each row stands in the file.
    delimiter: str | None = None  # None for JSON.
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{'Line' if self.delimiter else 'Row'} {self.places[row]}"

    def fault(self, header: str, row: int, complaint: str) -> Unreadable:
        return Unreadable(
            f"{self.place(row)} has {self.columns[header][row]!r:.60} "
            f"in the column {header!r}, {complaint}"
        )
