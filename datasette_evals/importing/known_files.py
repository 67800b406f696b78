"""What earlier imports remember about the files that this one meets."""

import sqlite3
from dataclasses import replace

from ..store import database, imported_files
from ..store.imported_files import ImportedFile
from .discovery import File


class KnownFiles:
    def __init__(self, conn: sqlite3.Connection) -> None:
        entries = imported_files.entries(conn)
        self._by_path = {entry.path_digest: entry for entry in entries}
        self._by_digest = {entry.digest: entry for entry in entries}
        self._sizes = {int(entry.stamp.split()[0]) for entry in entries}
        self._restamped: list[ImportedFile] = []

    def untouched(self, file: File) -> ImportedFile | None:
        entry = self._by_path.get(file.path_digest)
        return entry if entry and entry.stamp == file.stamp else None

    def unchanged(self, file: File) -> ImportedFile | None:
        """Unlike `untouched`, this reads the bytes, so it knows a file that was copied too."""
        if file.size not in self._sizes:
            return None
        try:
            return self.untouched(file) or self._by_digest.get(file.digest)
        except OSError:  # Reading it will say why.
            return None

    def reading_before(self, file: File) -> str:
        """The options that this file was read with, also where it has changed since."""
        entry = self.unchanged(file) or self._by_path.get(file.path_digest)
        return entry.reading if entry else "{}"

    def only_run_before(self, file: File) -> int | None:
        """The run that this path held, if it held just one."""
        entry = self._by_path.get(file.path_digest)
        return entry.run_ids[0] if entry and len(entry.run_ids) == 1 else None

    def note_skipped(self, file: File, entry: ImportedFile) -> None:
        if not self.untouched(file):
            self._restamped.append(replace(entry, path_digest=file.path_digest, stamp=file.stamp))

    def save(self, conn: sqlite3.Connection) -> None:
        if self._restamped:
            with database.transaction(conn):
                imported_files.record(conn, self._restamped)
