"""The history: one database a job on the branch `eval-history`, and an index of them.

Fetching that branch's newest commit would bring every file, unless the server allows filters. So
the index, on a branch of its own, lists the files and holds a copy of that commit. With it, a job
adds its file and fetches the few that it needs, and the rest never travel. The index is only a
cache: whatever it lacks is read from the history again.
"""

import json
import re
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path

from ..errors import EvalsError, Unreadable
from .describing import jobs_in
from .git import GitFailed, Scratch
from .job import SavedJob
from .racing import attempts

BRANCH, INDEX_BRANCH = "eval-history", "eval-history-index"
PART_BYTES = 100_000_000  # GitHub refuses a file over 100 MiB.
_PART = re.compile(r"\.part\d+$")
_INDEX, _TIP = "index-1.json", "history-commit"
_MOST_NAMED = 3


class HistoryBranch:
    def __init__(self, git: Scratch, folder: Path) -> None:
        self._git, self._folder = git, folder
        self._tips: dict[str, str] = {}
        self._files: dict[str, str] = {}  # As `Scratch.files` gives them.
        self._jobs: dict[str, list[SavedJob]] = {}  # By file. A file in parts is one file here.
        self._numbers: dict[str, int] = {}  # Counts the files as they come, deleted ones too.
        self._last_number = 0
        self._unreadable: dict[str, str] = {}  # The cause, by file.
        self.index_refusal: str | None = None  # Set if the remote took a job but not the index.
        folder.mkdir()

    @property
    def jobs(self) -> list[SavedJob]:
        return [job for jobs in self._jobs.values() for job in jobs]

    def number_of(self, name: str) -> int:
        """The file's own number, which never changes. One that is not saved gets the next."""
        return self._numbers.get(name, self._last_number + 1)

    def refresh(self) -> None:
        """Learns what the remote holds now."""
        tips = self._git.tips(BRANCH, INDEX_BRANCH)
        if tips == self._tips:
            return
        indexed_tip = None
        if INDEX_BRANCH in tips:
            tips[INDEX_BRANCH] = self._git.fetch_branch(INDEX_BRANCH)
            indexed_tip = self._read_index(tips[INDEX_BRANCH])
        if indexed_tip != tips.get(BRANCH) and (newer := self._git.tips(BRANCH)):
            # Another job may have pushed both branches since they were listed.
            is_indexed = newer[BRANCH] == indexed_tip
            tips |= newer if is_indexed else {BRANCH: self._fetch_listing()}
        self._tips = tips
        self._take(self._git.files(tips[BRANCH]) if BRANCH in tips else {})

    def refuse_unreadable(self) -> None:
        """If an unreadable file were skipped, a broken change could pass as a first run."""
        if self._unreadable:
            raise unreadable_history(self._unreadable)

    def add(self, database: Path, commit: str) -> str:
        """Pushes a job's database as a new file, and gives its name."""
        today = datetime.now(timezone.utc).date()
        name = f"{today}-{re.sub(r'[^0-9A-Za-z]', '', commit)[:7]}-{secrets.token_hex(4)}.db"
        parts, jobs = self._store(database, name), jobs_in(database, name)
        for is_last in attempts():
            try:
                self._push(name, parts, jobs, commit)
                break
            except GitFailed as error:
                before = self._tips
                self.refresh()
                moved = {branch for branch, tip in self._tips.items() if tip != before.get(branch)}
                if parts.keys() <= self._files.keys():
                    self.index_refusal = None if INDEX_BRANCH in moved else str(error)
                    break
                if is_last or BRANCH not in moved:  # No other job was in the way.
                    raise
        return name

    def fetch(self, names: Collection[str]) -> None:
        """Brings these files in one request."""
        blobs = _blobs_by_file(self._files)
        if missing := self._git.missing(blob for name in names for blob in blobs[name]):
            try:
                self._git.fetch_files(missing)
            except GitFailed:  # A server that speaks only git's older protocol sends all or none.
                self._git.fetch_branch(BRANCH)

    @contextmanager
    def file(self, name: str) -> Iterator[Path]:
        """A file that has been fetched, alone in a folder."""
        parts = [path for path in self._files if path.startswith(name)]
        blobs = _blobs_by_file({path: self._files[path] for path in parts})[name]
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            path = Path(folder, Path(name).name)
            with path.open("wb") as file:
                for blob in blobs:
                    self._git.run("cat-file", "blob", blob, output=file)
            yield path

    def _fetch_listing(self) -> str:
        return self._git.fetch_branch(BRANCH, "--filter=blob:none")

    def _read_index(self, commit: str) -> str | None:
        """Gives the commit of the history that the index describes, unless it is damaged."""
        with suppress(GitFailed, ValueError, LookupError, TypeError):
            index = json.loads(self._git.run("cat-file", "blob", f"{commit}:{_INDEX}"))
            jobs = {
                name: [SavedJob(name, *job) for job in listed]
                for name, listed in index["jobs"].items()
            }
            tree = self._git.tree(index["files"])
            tip = self._git.run("cat-file", "blob", f"{commit}:{_TIP}")
            if tip.startswith(f"tree {tree}".encode()):
                self._numbers, self._last_number = index["numbers"], index["last_number"]
                self._files, self._jobs = index["files"], jobs
                return self._git.restore_commit(tip)
        return None

    def _take(self, files: dict[str, str]) -> None:
        """Reads the files that are new or changed, and forgets those that were deleted."""
        before, self._files = _blobs_by_file(self._files), files
        now = _blobs_by_file(files)
        self._jobs = {
            name: jobs
            for name, jobs in self._jobs.items()
            if name in now and now[name] == before.get(name)
        }
        self._numbers = {name: self._numbers[name] for name in self._jobs}
        self._unreadable = {}
        self.fetch(new := sorted(now.keys() - self._jobs.keys()))
        for name in new:
            self._numbers[name] = self._last_number = self._last_number + 1
            with self.file(name) as path:
                try:
                    self._jobs[name] = jobs_in(path, name)
                except Unreadable as error:
                    self._unreadable[name] = str(error)

    def _store(self, database: Path, name: str) -> dict[str, str]:
        with database.open("rb") as file:
            blobs = [self._git.store(part) for part in iter(lambda: file.read(PART_BYTES), b"")]
        names = [f"{name}.part{n:03}" for n in range(1, len(blobs) + 1)] if blobs[1:] else [name]
        return {name: f"100644 {blob}" for name, blob in zip(names, blobs, strict=True)}

    def _push(self, name: str, parts: dict[str, str], jobs: list[SavedJob], commit: str) -> None:
        git, files, number = self._git, self._files | parts, self._last_number + 1
        tip = git.commit(git.tree(files), self._tips.get(BRANCH), f"Add the runs of {commit}")
        described = {
            "files": files,
            "jobs": {
                file: [list(vars(job).values())[1:] for job in found]
                for file, found in (self._jobs | {name: jobs}).items()
            },
            "numbers": self._numbers | {name: number},
            "last_number": number,
        }
        contents = {
            _INDEX: json.dumps(described).encode(),
            _TIP: git.run("cat-file", "commit", tip),
        }
        tree = git.tree({name: f"100644 {git.store(data)}" for name, data in contents.items()})
        index = git.commit(tree, self._tips.get(INDEX_BRANCH), f"Index {BRANCH} at {tip}")
        git.push({BRANCH: tip, INDEX_BRANCH: index})
        self._tips, self._files = {BRANCH: tip, INDEX_BRANCH: index}, files
        self._jobs[name] = jobs
        self._numbers[name] = self._last_number = number


def unreadable_history(causes: dict[str, str]) -> EvalsError:
    named = [f"{name}: {cause}" for name, cause in sorted(causes.items())[:_MOST_NAMED]]
    more = [f"And {len(causes) - len(named):,} more."] if len(causes) > len(named) else []
    advice = f"Replace or delete such files in an ordinary commit to {BRANCH}."
    return EvalsError("\n".join([f"The branch {BRANCH} cannot be read.", *named, *more, advice]))


def _blobs_by_file(files: dict[str, str]) -> dict[str, list[str]]:
    blobs = defaultdict(list)
    for path, about in sorted(files.items()):
        blobs[_PART.sub("", path)].append(about.split()[1])
    return blobs
