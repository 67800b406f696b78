"""Keeps the static site on the branch `gh-pages`, as one commit."""

import shutil
from collections.abc import Callable
from pathlib import Path

from ..errors import EvalsError
from ..publish.output_folder import is_foreign
from .git import GitFailed, Scratch
from .racing import attempts

BRANCH = "gh-pages"


def push_site(git: Scratch, folder: Path, write: Callable[[Path], None], message: str) -> None:
    """`write` reads the history as it is by then, and publishes it over the old site.

    The site is replaced only if nobody else has replaced it since. So the last site to be pushed
    holds the runs of every job. `git` must hold nothing else, as a thin push reads what it has.
    """
    for is_last in attempts():
        old = git.fetch_branch(BRANCH) if git.tips(BRANCH) else ""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        git.run("read-tree", old or "--empty")
        git.run("--work-tree", folder, "checkout-index", "--all")
        if is_foreign(folder):
            raise EvalsError(f"The branch {BRANCH} holds another site, which was left as it is.")
        write(folder)
        git.run("read-tree", "--empty")
        git.run("--work-tree", folder, "add", "--all", "--force")
        commit = git.commit(git.text("write-tree"), None, message)
        try:
            # The commit has no parent. Git then skips the old commit's files only in a thin push.
            git.push({BRANCH: commit}, "--thin", f"--force-with-lease=refs/heads/{BRANCH}:{old}")
            return
        except GitFailed:
            if is_last or git.tips(BRANCH).get(BRANCH, "") == old:  # No other job was in the way.
                raise
