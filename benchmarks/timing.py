"""Times whole commands, and prints Markdown tables."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

BIN = Path(sys.executable).parent
IMPORT, DATASETTE = BIN / "evals-import", BIN / "datasette"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # The peak of resident memory, in the largest of its processes.


def run(*command, statuses=(0,), env=None):
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def medians(rounds, *measures):
    """Takes turns, so that a slow spell of the machine falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def removed(database):
    for suffix in ("", "-wal", "-shm"):
        Path(f"{database}{suffix}").unlink(missing_ok=True)
    return database


def met(is_met):
    return "yes" if is_met else "NO"


def print_table(title, headers, rows):
    print(
        f"\n### {title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}", flush=True
    )
