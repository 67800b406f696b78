"""Stages groups of files in other processes, while this one merges the groups before them."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from pathlib import Path

from ..errors import EvalsError
from ..store.stage import Stage
from .batch import ReadFile
from .staging import Staged, Stager

WORKERS = 2  # Staging takes about twice as long as merging, which one process does alone.


def staged_in_order(
    stager: Stager, groups: Sequence[list[ReadFile]]
) -> Generator[Staged, None, None]:
    """Each stage lasts until the next is asked for. Close the generator when done."""
    with tempfile.TemporaryDirectory(prefix="evals-import-") as folder:
        spawning = multiprocessing.get_context("spawn")
        others = multiprocessing.active_children()
        pool = ProcessPoolExecutor(WORKERS, spawning, _start_worker, (folder,))
        paths = [Path(folder, f"{number}.db") for number in range(len(groups))]
        unstarted = deque(zip(groups, paths, strict=True))
        started: deque[Future[Staged]] = deque()
        try:
            for path in paths:
                while unstarted and len(started) < 2 * WORKERS:
                    started.append(pool.submit(_stage, stager, *unstarted.popleft()))
                yield started.popleft().result()
                path.unlink()
        except BrokenProcessPool:
            raise EvalsError(
                "A process that was reading files was stopped, perhaps for want of memory. The "
                "runs stored so far are whole; import the largest files one at a time."
            ) from None
        finally:
            # After Ctrl-C, a worker may be far from the end of a large file.
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.terminate()
            pool.shutdown(cancel_futures=True)


def _stage(stager: Stager, files: list[ReadFile], path: Path) -> Staged:
    with closing(Stage()) as stage:
        staged = stager.fill(stage, files)
        staged.batch.uri = stage.save(path)
    return staged


def _start_worker(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):  # Merging goes first, or it is left with a queue and an idle core.
        os.nice(10)
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()


def _end_with_parent(folder: str) -> None:
    """Cleans up after `kill -9`, which gives the parent no chance to."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
