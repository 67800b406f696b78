"""Runs git: in the user's checkout to read it, and in a scratch repository for all else."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..errors import EvalsError, WrongUsage

# The settings with which the checkout reaches its remote, such as those of actions/checkout.
_CONNECTION_SETTINGS = re.compile(
    r"(http|credential|url|ssh|protocol)\.|core\.(sshcommand|askpass)$"
    r"|remote\.origin\.(uploadpack|receivepack|proxy)$"
)
# Files are stored byte for byte, and no hook runs, whatever the user's own settings say.
_OWN_SETTINGS = {
    "core.attributesFile": os.devnull,
    "core.hooksPath": os.devnull,
    "core.autocrlf": "false",
    "core.looseCompression": "1",
    "commit.gpgSign": "false",
    "fetch.negotiationAlgorithm": "noop",
    "fetch.unpackLimit": "1",
    "maintenance.auto": "false",
    "gc.auto": "0",
    "user.name": "datasette-evals",
    "user.email": "datasette-evals@users.noreply.invalid",
}
_CREDENTIALS_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")
_MOST_ANCESTORS = 200


class GitFailed(EvalsError):
    """A git command failed. The message is git's own."""


class _Git:
    environment: Mapping[str, str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(
        self, *arguments: str | Path, stdin: bytes = b"", output: IO[bytes] | None = None
    ) -> bytes:
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                env=self.environment,
                input=stdin,
                stdout=output or subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise WrongUsage("This command needs git, which is not installed.") from None
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise GitFailed(_CREDENTIALS_IN_URL.sub("", said))
        return done.stdout or b""

    def text(self, *arguments: str | Path, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).rstrip("\n")

    def text_or_none(self, *arguments: str) -> str | None:
        with suppress(GitFailed):
            return self.text(*arguments) or None
        return None

    def ancestors(self, commit: str) -> list[str]:
        """The commit and those before it, nearest first, as far as this repository has them."""
        options = ["--date-order", f"--max-count={_MOST_ANCESTORS}", "--end-of-options"]
        return (self.text_or_none("rev-list", *options, commit, "--") or "").split()


class Checkout(_Git):
    """The user's repository, which is never changed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.environment = os.environ
        try:
            self.origin = self.text("remote", "get-url", "origin")
            self.folder = Path(self.text("rev-parse", "--show-toplevel"))
        except GitFailed as error:
            raise WrongUsage(
                "Run this in a git checkout that has a remote named origin, where the history is "
                f"kept. Git says: {error}"
            ) from None

    def commit(self, name: str) -> str | None:
        return self.text_or_none("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def branch(self) -> str | None:
        return self.text_or_none("branch", "--show-current")

    def parents(self, commit: str) -> list[str]:
        """Read from the commit itself, because a shallow checkout hides them from `git log`."""
        header = (self.text_or_none("cat-file", "commit", commit) or "").partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def connection_settings(self) -> list[tuple[str, str]]:
        listed = self.text("config", "--list", "--local", "--includes", "-z").split("\0")
        settings = [setting.partition("\n") for setting in listed]
        return [
            (name, value if has_value else "true")
            for name, has_value, value in settings
            if _CONNECTION_SETTINGS.match(name)
        ]


class Scratch(_Git):
    """An empty repository with the checkout's remote, which holds only what it is told to fetch."""

    def __init__(
        self, path: Path, checkout: Checkout, url: str, settings: Mapping[str, str]
    ) -> None:
        super().__init__(checkout.folder)  # A remote's path may be relative to the checkout.
        self.path = path
        every = [
            *checkout.connection_settings(),
            *{**settings, **_OWN_SETTINGS, "remote.origin.url": url}.items(),
        ]
        # Settings go in the environment, so that no token reaches the disk or a command line.
        variables = {k: v for k, v in os.environ.items() if k != "GIT_WORK_TREE"}
        first = int(variables.get("GIT_CONFIG_COUNT") or 0)
        for number, (name, value) in enumerate(every, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        self.environment = variables | {
            "GIT_CONFIG_COUNT": str(first + len(every)),
            "GIT_DIR": str(path),
            "GIT_INDEX_FILE": str(path / "index"),
            "GIT_TERMINAL_PROMPT": "0",
        }
        hashes = checkout.text("rev-parse", "--show-object-format")
        self.run("init", "--bare", "--template=", f"--object-format={hashes}")

    def tips(self, *branches: str) -> dict[str, str]:
        """The remote's newest commit of each of these branches that exists."""
        refs = {f"refs/heads/{branch}": branch for branch in branches}
        listed = map(str.split, self.text("ls-remote", "--heads", "origin", *refs).splitlines())
        return {refs[ref]: commit for commit, ref in listed if ref in refs}

    def default_branch(self) -> str | None:
        listed = self.text("ls-remote", "--symref", "origin", "HEAD")
        found = re.match(r"ref: refs/heads/(\S+)\tHEAD", listed)
        return found[1] if found else None

    def fetch_branch(self, branch: str, *options: str) -> str:
        """Fetches the newest commit alone, and gives its id."""
        self._fetch(["--depth=1", *options], [f"refs/heads/{branch}"])
        return self.text("rev-parse", "FETCH_HEAD")

    def fetch_files(self, blobs: Iterable[str]) -> None:
        """Asks for files by id, as a partial clone does. The server need not allow filters."""
        self._fetch(["--filter=blob:none", "--no-write-fetch-head"], blobs)

    def fetch_ancestors(self, commit: str) -> list[str]:
        with suppress(GitFailed):  # The remote may not have the commit.
            self._fetch([f"--depth={_MOST_ANCESTORS}", "--filter=tree:0"], [commit])
        return self.ancestors(commit)

    def _fetch(self, options: Sequence[str], wanted: Iterable[str]) -> None:
        try:
            stdin = "".join(f"{name}\n" for name in wanted).encode()
            always = ["--quiet", "--no-tags", "--no-recurse-submodules", "--stdin"]
            self.run("fetch", *always, *options, "origin", stdin=stdin)
        finally:
            # A filter leaves a setting with which git would fetch each missing file unasked.
            self.text_or_none("config", "--local", "--remove-section", "remote.origin")

    def missing(self, objects: Iterable[str]) -> list[str]:
        answers = self.text("cat-file", "--batch-check", stdin="\n".join(objects).encode())
        return re.findall(r"^(\w+) missing$", answers, re.MULTILINE)

    def store(self, content: bytes, kind: str = "blob") -> str:
        return self.text("hash-object", "-w", "-t", kind, "--stdin", stdin=content)

    def files(self, commit: str) -> dict[str, str]:
        """Each file's mode and id, such as "100644 8ab686e…", by its path."""
        listed = self.text("ls-tree", "-r", "-z", commit).split("\0")[:-1]
        entries = [(path, about.split()) for about, path in (row.split("\t", 1) for row in listed)]
        return {path: f"{mode} {blob}" for path, (mode, _, blob) in entries}

    def tree(self, files: Mapping[str, str]) -> str:
        """The opposite of `files`. Their contents need not be here."""
        listed = "".join(f"{about}\t{path}\0" for path, about in files.items())
        self.run("read-tree", "--empty")
        self.run("update-index", "-z", "--index-info", stdin=os.fsencode(listed))
        return self.text("write-tree", "--missing-ok")

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        parents = ["-p", parent] if parent else []
        return self.text("commit-tree", tree, *parents, stdin=message.encode())

    def restore_commit(self, content: bytes) -> str:
        """Adds a commit of the remote from a copy, as if it had been fetched with depth 1."""
        commit = self.store(content, "commit")
        with (self.path / "shallow").open("ab") as shallow:
            shallow.write(f"{commit}\n".encode())
        return commit

    def push(self, commits: Mapping[str, str], *options: str) -> None:
        """`commits` holds the new commit of each branch."""
        refs = [f"{commit}:refs/heads/{branch}" for branch, commit in commits.items()]
        # A thin pack would be built from the remote's files, which are not here.
        self.run("push", "--quiet", "--no-thin", "--no-signed", *options, "origin", *refs)
