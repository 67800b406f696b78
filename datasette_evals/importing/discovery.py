"""Finds the files behind the command's arguments."""

import glob
import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..store.keys import KEY_LENGTH, short_key

_UNSEARCHED_FOLDERS = {".git", ".hg", "node_modules", "__pycache__", "site-packages"}
_LARGEST_HASHED = 1024**3
_SQLITE_SIDE_FILES = ("", "-wal", "-shm", "-journal")

Reject = Callable[[Path, str], None]  # Takes a path, and why it cannot be imported.


@dataclass(frozen=True)
class File:
    path: Path
    named: bool  # False if it was only met in a folder.
    path_digest: str
    size: int
    modified_ns: int
    stamp: str
    folder: str | None = None  # What tells it from other files of the same name.

    @cached_property
    def digest(self) -> str:
        """Of the name too, because a name can give a run its time."""
        if self.size > _LARGEST_HASHED:  # Hashing would delay its refusal, or a quick SQL read.
            return short_key(self.path_digest, self.stamp)
        hashed = hashlib.sha256(os.fsencode(self.path.name))
        for part in (self.path, Path(f"{self.path}-wal")):
            if part.exists():
                with part.open("rb") as file:
                    while chunk := file.read(1 << 16):
                        hashed.update(chunk)
        return hashed.hexdigest()[:KEY_LENGTH]


def find_files(arguments: Sequence[str], database: Path, reject: Reject) -> list[File]:
    """Each file once, leaving out the database itself. `reject` is told what is missing."""
    own = {f"{database.resolve()}{suffix}" for suffix in _SQLITE_SIDE_FILES}
    files: dict[str, File] = {}
    for argument in arguments:
        for path, named in _paths(argument, reject):
            real_path = os.path.realpath(path)
            if real_path in own or (real_path in files and not named):
                continue
            try:
                files[real_path] = _file(path, real_path, named)
            except OSError as error:
                reject(path, f"It cannot be read: {error.strerror}.")
    folders = _telling_folders(list(files))
    return [replace(files[path], folder=folders.get(path)) for path in sorted(files)]


def _telling_folders(real_paths: list[str]) -> dict[str, str]:
    """For files that share a name, the part of the folder's path in which they differ."""
    by_name = defaultdict(list)
    for path in map(Path, real_paths):
        by_name[path.anchor, path.name].append(path)
    return {
        str(path): path.parent.relative_to(common).as_posix()
        for paths in by_name.values()
        if len(paths) > 1 and (common := os.path.commonpath(paths))
        for path in paths
    }


def _paths(argument: str, reject: Reject) -> Iterator[tuple[Path, bool]]:
    # Windows shells, and quotes in any shell, leave patterns and ~ to the program.
    literal = os.path.lexists(argument)
    pattern = os.path.expanduser(argument)  # noqa: PTH111
    matches = [argument] if literal else glob.glob(pattern, recursive=True)  # noqa: PTH207
    if not matches:
        reject(Path(argument), "No file has this name. Check the path or the pattern.")
    for path in map(Path, matches):
        if path.is_dir():
            yield from ((found, False) for found in _walk(path, reject))
        elif path.exists() and not path.is_file():
            reject(path, "It is not a regular file. Save the run to a file first.")
        else:
            yield path, True


def _walk(top: Path, reject: Reject) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        reject(Path(error.filename), f"It cannot be read: {error.strerror}.")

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
