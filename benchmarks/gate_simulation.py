"""How often `datasette evals check` fails on a noisy suite, unchanged and after a real drop.

    python -m benchmarks.gate_simulation --trials 1000

The noise is make_history.py's: 3% of cases flip with a chance of 0.3 a run, the rest with 0.002.
Runs go through the real store, baseline choice and gate; only the files are left out.
"""

import argparse
import random
import tempfile
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

from datasette_evals.analysis import gate
from datasette_evals.analysis.comparison import Comparison
from datasette_evals.analysis.selection import select_pairs
from datasette_evals.model import Case, Result, Run
from datasette_evals.store import database
from datasette_evals.store.merge import MergeOptions, merge
from datasette_evals.store.stage import Origin, Stage, TimeQuality

HISTORY = 20
HEADS = 10  # Tried against each history.
DROP = 0.05
START = datetime(2026, 1, 1, tzinfo=timezone.utc)


class NoisySuite:
    def __init__(self, rng, size, repeats):
        self.rng, self.repeats = rng, repeats
        self.cases = [Case(f"case-{number}", f"input {number}") for number in range(size)]
        self.chances = [0.3 if rng.random() < 0.03 else 0.002 for _ in range(size)]
        self.passing = [rng.random() < 0.85 for _ in range(size)]

    def step(self, passing):
        flips = zip(passing, self.chances, strict=True)
        return [passed != (self.rng.random() < chance) for passed, chance in flips]

    def run(self, passing, branch, broken=()):
        """Further repeats stray from the first as one run does from the run before."""
        draws = [passing] + [self.step(passing) for _ in range(self.repeats - 1)]
        results = [
            Result(case, "passed" if draw[number] and number not in broken else "failed")
            for draw in draws
            for number, case in enumerate(self.cases)
        ]
        return Run("simulation", results, git_branch=branch)

    def main_run(self):
        self.passing = self.step(self.passing)
        return self.run(self.passing, "main")

    def pull_request(self, drop):
        passing = self.step(self.passing)
        candidates = [number for number, passed in enumerate(passing) if passed]
        # 5 points of 50 cases is two and a half: two or three, equally often.
        how_many = int(drop * len(passing) + self.rng.random())
        return self.run(passing, "feature", set(self.rng.sample(candidates, how_many)))


def failures(suite, drop):
    runs = [suite.main_run() for _ in range(HISTORY)]
    runs += [suite.pull_request(drop) for _ in range(HEADS)]
    with (
        tempfile.TemporaryDirectory() as folder,
        database.writing(Path(folder, "results.db")) as conn,
        closing(Stage()) as stage,
    ):
        ids = [stage.add(run, origin(number)) for number, run in enumerate(runs)]
        stage.finish()
        with database.attached(conn, stage.uri), database.transaction(conn):
            merge(conn, ids, MergeOptions())
        return sum(is_red(conn, f"run{number}") for number in range(HISTORY, len(runs)))


def origin(number):
    moment = START + timedelta(hours=number)
    return Origin("run", "", 0, moment, TimeQuality.CONTENT, [f"run{number}"])


def is_red(conn, key):
    (runs,) = select_pairs(conn, head=key)
    return any(finding.fails for finding in gate.judge(Comparison(conn, runs), gate.Limits()))


def failure_rate(size, repeats, drop, trials, seed=1):
    rng = random.Random(seed)
    histories = trials // HEADS
    red = sum(failures(NoisySuite(rng, size, repeats), drop) for _ in range(histories))
    return red / (histories * HEADS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("| cases | repeats | fails when unchanged | catches a 5-point drop |")
    print("| ---: | ---: | ---: | ---: |")
    for size in (50, 200, 1000):
        for repeats in (1, 3):
            rates = (f"{failure_rate(size, repeats, drop, trials):.1%}" for drop in (0, DROP))
            print(f"| {size:,} | {repeats} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
