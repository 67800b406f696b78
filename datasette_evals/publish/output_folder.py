"""Puts a finished site in the place of the old one, in one step."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import WrongUsage
from ..store.keys import short_key

# Lists the files that publishing wrote, as digests: some paths hold the key of a run left out.
_RECORD = "-/site/written.txt"
_AT_FDCWD, _EXCHANGE = -100, 2


@dataclass(frozen=True)
class Draft:
    site: Path
    scratch: Path


@contextmanager
def replacing(output: Path) -> Iterator[Draft]:
    """What the block writes to `Draft.site` becomes `output`, unless the block fails."""
    # The draft lies beside the site, because a rename cannot cross file systems.
    work = output.with_name(f".{output.name}.publishing")
    with _locked(work):
        _clean_up(work, output)  # An earlier publish may have been killed.
        try:
            _refuse_foreign(output)
            draft = Draft(work / "site", work / "scratch")
            draft.site.mkdir()
            draft.scratch.mkdir()
            yield draft
            written = map(short_key, [_RECORD, *_file_names(draft.site)])
            (draft.site / _RECORD).write_text("\n".join(written), encoding="ascii")
            for name in added_files(output):
                _carry_over(output / name, draft.site / name)
            if not output.exists() or not _exchange(draft.site, output):
                with suppress(FileNotFoundError):
                    output.rename(work / "old")
                draft.site.rename(output)
        finally:
            _clean_up(work, output)


def added_files(output: Path) -> list[str]:
    """What the user has added to a site, such as CNAME or .git."""
    names = _file_names(output)
    written = set((output / _RECORD).read_text(encoding="ascii").split() if names else [])
    return [name for name in names if short_key(name) not in written]


def _file_names(folder: Path) -> list[str]:
    """Empty folders count as files, since .git needs its own."""
    paths = set(folder.rglob("*"))
    leaves = paths - {path.parent for path in paths}
    return sorted(path.relative_to(folder).as_posix() for path in leaves)


def is_foreign(output: Path) -> bool:
    """Whether the folder holds files, and is not a site that was published here."""
    return output.exists() and any(output.iterdir()) and not (output / _RECORD).is_file()


def _refuse_foreign(output: Path) -> None:
    if is_foreign(output):
        raise WrongUsage(
            f"{output} holds files that this command did not write, so it will not be replaced. "
            "Name a folder that is new or empty."
        )


def _carry_over(path: Path, target: Path) -> None:
    if target.is_file():
        raise WrongUsage(f"{path} is in the way of one of the site's own files. Move it away.")
    target.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() and not path.is_symlink():
        target.mkdir(exist_ok=True)
    else:
        shutil.copy2(path, target, follow_symlinks=False)


@contextmanager
def _locked(work: Path) -> Iterator[None]:
    work.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise WrongUsage("Another publish is writing this folder. Wait until it ends.") from None
    try:
        with held:
            yield
    finally:
        with suppress(OSError):  # Another publish has just begun.
            (work / "lock").unlink(missing_ok=True)
            work.rmdir()


def _clean_up(work: Path, output: Path) -> None:
    if (work / "old").exists() and not output.exists():
        (work / "old").rename(output)
    for name in ("site", "scratch", "old"):
        if (work / name).exists():
            shutil.rmtree(work / name)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two folders atomically. Python has no call for it; False where the system has none."""
    if sys.platform == "win32":
        return False
    libc, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):  # Linux
        return not libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(first, second, _EXCHANGE)  # macOS
