"""Worker processes that end with the command, however that ends."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path

from .errors import EvalsError


@contextmanager
def workers(
    count: int, advice: str, leftovers: Path | None = None
) -> Iterator[ProcessPoolExecutor]:
    """A pool of processes. `advice` ends the error message if one of them is killed.

    If this process is killed, they remove the folder `leftovers`.
    """
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (leftovers,))
    try:
        yield pool
    except BrokenProcessPool:
        raise EvalsError(
            f"A worker process was stopped, perhaps for want of memory. {advice}"
        ) from None
    finally:
        # After Ctrl-C, a worker may be far from the end of its task.
        for worker in set(multiprocessing.active_children()).difference(others):
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _start(leftovers: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The parent gets the processor first. Otherwise it would end up with a backlog to do alone.
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with_parent, args=[leftovers], daemon=True).start()


def _end_with_parent(leftovers: Path | None) -> None:
    """Cleans up after `kill -9`, which gives the parent no chance to."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    if leftovers:
        shutil.rmtree(leftovers, ignore_errors=True)
    os._exit(1)
