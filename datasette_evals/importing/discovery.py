"""Finds the files behind the command's arguments."""

import glob
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..store.keys import KEY_LENGTH, short_key
from .report import Report

_UNSEARCHED_FOLDERS = {".git", ".hg", "node_modules", "__pycache__", "site-packages"}
_LARGEST_HASHED = 1024**3
_SQLITE_SIDE_FILES = ("", "-wal", "-shm", "-journal")


@dataclass(frozen=True)
class File:
    path: Path
    named: bool  # False if it was only met in a folder.
    origin: str
    size: int
    modified_ns: int
    stamp: str

    @cached_property
    def digest(self) -> str:
        """Of the name too, because a name can give a run its time."""
        if self.size > _LARGEST_HASHED:  # Hashing would delay its refusal, or a quick SQL read.
            return short_key(self.origin, self.stamp)
        hashed = hashlib.sha256(os.fsencode(self.path.name))
        for part in (self.path, Path(f"{self.path}-wal")):
            if part.exists():
                with part.open("rb") as file:
                    while chunk := file.read(1 << 20):
                        hashed.update(chunk)
        return hashed.hexdigest()[:KEY_LENGTH]


def find_files(arguments: Sequence[str], database: Path, report: Report) -> list[File]:
    """Each file once, leaving out the database itself. What is missing goes to the report."""
    own = {f"{database.resolve()}{suffix}" for suffix in _SQLITE_SIDE_FILES}
    files: dict[str, File] = {}
    for argument in arguments:
        for path, named in _paths(argument, report):
            real_path = os.path.realpath(path)
            if real_path in own or (real_path in files and not named):
                continue
            try:
                files[real_path] = _file(path, real_path, named)
            except OSError as error:
                report.reject(path, f"It cannot be read: {error.strerror}.")
    return [files[real_path] for real_path in sorted(files)]


def _paths(argument: str, report: Report) -> Iterator[tuple[Path, bool]]:
    # Windows shells, and quotes in any shell, leave patterns and ~ to the program.
    literal = os.path.lexists(argument)
    pattern = os.path.expanduser(argument)  # noqa: PTH111
    matches = [argument] if literal else glob.glob(pattern, recursive=True)  # noqa: PTH207
    if not matches:
        report.reject(Path(argument), "No file has this name. Check the path or the pattern.")
    for path in map(Path, matches):
        if path.is_dir():
            yield from ((found, False) for found in _walk(path, report))
        elif path.exists() and not path.is_file():
            report.reject(path, "It is not a regular file. Save the run to a file first.")
        else:
            yield path, True


def _walk(top: Path, report: Report) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report.reject(Path(error.filename), f"It cannot be read: {error.strerror}.")

    for folder, subfolders, names in os.walk(top, onerror=unreadable):
        subfolders[:] = [name for name in subfolders if name not in _UNSEARCHED_FOLDERS]
        yield from (path for name in names if (path := Path(folder, name)).is_file())


def _file(path: Path, real_path: str, named: bool) -> File:
    status = path.stat()
    # The change time shows an edit even where an archive or a build tool resets the other.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    log = f"{real_path}-wal"
    if os.access(log, os.F_OK):
        stamp += f" {Path(log).stat().st_mtime_ns}"
    return File(path, named, short_key(real_path), status.st_size, status.st_mtime_ns, stamp)
