"""Times reviews and export, as ratios of CPU time taken side by side.

    python -m benchmarks.reviews DATABASE

The database, such as one of 100 runs from make_history.py, is copied and left as it is. Export is
held against the sqlite3 shell, which must be on PATH.
"""

import csv
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from datasette.app import Datasette
from datasette.utils.testing import TestClient

from benchmarks.timing import DATASETTE, medians, print_table
from datasette_evals.store.merge import copy_runs

ROUNDS = 5
NEWEST = "select id, key from runs order by sort_key desc limit 1"
SCORES = "select run, case_key, variant, repeat, metric, passed from flat_scores where run = ?"


def cpu_seconds(*command, output=subprocess.DEVNULL):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, check=True)
    return used() - before


def own_cpu_seconds(work):
    before = time.process_time()
    work()
    return time.process_time() - before


def row(what, ours, other):
    return what, f"{ours:.3f} s", f"{other:.3f} s", f"{ours / other:.2f}x"


def export_row(database, scratch):
    def shell():
        with (scratch / "shell.csv").open("wb") as file:
            view = "select * from flat_results"
            return cpu_seconds("sqlite3", "-csv", "-header", database, view, output=file)

    def ours():
        return cpu_seconds(DATASETTE, "evals", "export", database, "-o", scratch / "ours.csv")

    return row("`export` as CSV, against the sqlite3 shell", *medians(ROUNDS, ours, shell))


def write_reviews(database, file):
    """Every score of the newest run is reviewed, and one review in ten overrules it."""
    with closing(sqlite3.connect(database)) as conn, file.open("w", newline="") as text:
        ((run_id, key),) = conn.execute(NEWEST)
        scores = conn.execute(SCORES, [key]).fetchall()
        csv.writer(text).writerows(
            [("run", "case", "variant", "repeat", "metric", "verdict")]
            + [(*s[:-1], bool(s[-1]) != (n % 10 == 0)) for n, s in enumerate(scores)]
        )
    return run_id, key, scores


def review_rows(database, scratch):
    reviewed, file = shutil.copy(database, scratch / "reviewed.db"), scratch / "reviews.csv"
    run_id, key, scores = write_reviews(database, file)
    add = (DATASETTE, "evals", "review", reviewed, "--add", file, "--random")
    start = cpu_seconds(DATASETTE, "--version")
    yield row(f"`--add` of {len(scores):,} reviews, against `--version`", cpu_seconds(*add), start)
    yield row("The same file again", cpu_seconds(*add), start)

    plain = shutil.copy(database, scratch / "plain.db")
    copy_runs(database, scratch / "one.db", [run_id])
    replace = [
        lambda target=target: own_cpu_seconds(lambda: copy_runs(scratch / "one.db", target, [1]))
        for target in (reviewed, plain)
    ]
    yield row("Storing that run again, against no reviews", *medians(ROUNDS, *replace))

    client = TestClient(Datasette([str(reviewed), str(plain)]))

    def page(path):
        def load():
            assert client.get(path).status == 200, path

        return lambda: own_cpu_seconds(load)

    for name in (f"run/{key}", f"review?run={key}&review=overruled", "review", "judges"):
        costs = medians(
            ROUNDS, page(f"/reviewed/-/evals/{name}"), page(f"/plain/-/evals/run/{key}")
        )
        yield row(f"`{name.replace(key, 'KEY')}`, against the run with no reviews", *costs)


def main(database):
    with tempfile.TemporaryDirectory() as folder:
        rows = [*review_rows(database, Path(folder)), export_row(database, Path(folder))]
    print_table("Reviews and export", ["What", "Ours", "Other", "Ratio"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
