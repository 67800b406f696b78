"""Stages groups of files in other processes, while this one merges the groups before them."""

import tempfile
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

from .. import processes
from ..store.stage import Stage
from .batch import ReadFile
from .staging import Staged, Stager

WORKERS = 2  # Staging takes longer than merging, which one process must do alone.
_IF_KILLED = "The runs stored so far are whole; import the largest files one at a time."


def staged_in_order(
    stager: Stager, groups: Sequence[list[ReadFile]]
) -> Generator[Staged, None, None]:
    """Each stage lasts until the next is asked for. Close the generator when done."""
    with (
        tempfile.TemporaryDirectory(prefix="evals-import-") as folder,
        processes.workers(WORKERS, _IF_KILLED, Path(folder), may_fork=True) as pool,
    ):
        paths = [Path(folder, f"{number}.db") for number in range(len(groups))]
        unstarted = deque(zip(groups, paths, strict=True))
        started: deque[Future[Staged]] = deque()
        for path in paths:
            while unstarted and len(started) < 2 * WORKERS:
                started.append(pool.submit(_stage, stager, *unstarted.popleft()))
            yield started.popleft().result()
            path.unlink()


def _stage(stager: Stager, files: list[ReadFile], path: Path) -> Staged:
    with closing(Stage(path)) as stage:
        staged = stager.fill(stage, files)
    staged.batch.uri += "?mode=ro&immutable=1"
    return staged
