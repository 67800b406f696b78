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
    count: int, advice: str, leftovers: Path | None = None, *, may_fork: bool = False
) -> Iterator[ProcessPoolExecutor]:
    """A pool of processes. `advice` ends the error message if one of them is killed.

    If this process is killed, they remove the folder `leftovers`. A fork starts far sooner than a
    new Python, but must not open a database that this process has open.
    """
    others = multiprocessing.active_children()
    method = "fork" if may_fork and _is_safe_to_fork() else "spawn"
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _start, (leftovers,))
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


def _is_safe_to_fork() -> bool:
    """It is on Linux, while no other thread could be holding a lock."""
    return len(list(Path("/proc/self/task").glob("*"))) == 1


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
