"""Measures how well themes match known causes, and how fast they are found.

    python -m benchmarks.themes [--annotated ARCHIVE] [--speed]

Each set of reasons is imported as one run, and its themes are read from `flat_scores`.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
import zipfile
from collections import Counter
from math import comb
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import DATASETTE
from datasette_evals.themes import find_themes
from tests.support import ROOT, column, deepeval_case, imported, write_deepeval_run

MODEL_LABELLED = ROOT / "tests" / "themes" / "reasons"
# No constant was chosen with these in view.
HELD_OUT = {"clinic_questions", "code_assistant", "product_translation", "travel_agent"}


def model_labelled():
    return {p.stem: _lines(p.read_bytes()) for p in sorted(MODEL_LABELLED.glob("*.jsonl"))}


def annotated(path):
    """The authors publish this password. It keeps their data out of training sets."""
    with zipfile.ZipFile(path) as archive:
        return {Path(n).stem: _lines(archive.read(n, pwd=b"judge")) for n in archive.namelist()}


def _lines(content):
    return list(map(json.loads, content.splitlines()))


def write_run(folder, failures, hour=0):
    cases = [
        deepeval_case(f["case"], False, reason=f["reason"], metric=f["metric"], input=f["input"])
        for f in failures
    ]
    return write_deepeval_run(folder, hour, cases)


def themes_of(database):
    """In the order of the file. A one-off is a group of its own."""
    return column(database, "select coalesce(theme, id) from flat_scores order by id")


def _pairs(labels):
    return sum(comb(size, 2) for size in Counter(labels).values())


def adjusted_rand_index(causes, groups):
    both, true, found = _pairs(zip(causes, groups, strict=True)), _pairs(causes), _pairs(groups)
    by_chance = true * found / comb(len(causes), 2)
    return (both - by_chance) / ((true + found) / 2 - by_chance)


class Quality(NamedTuple):
    """The first two are of grouping by pattern, and the others of grouping by meaning."""

    pairs: int
    right_pairs: int
    index: float
    one_offs: int
    one_offs_alone: int
    others: int  # Failures that share their cause with another.
    others_alone: int


def measure(failures):
    causes = [failure["cause"] for failure in failures]
    with tempfile.TemporaryDirectory() as folder:
        database = imported(Path(folder, "results.db"), write_run(Path(folder), failures))
        patterns = themes_of(database)
        find_themes(database)
        themes = themes_of(database)
    alone = {True: [], False: []}  # By whether the failure is a true one-off.
    for cause, theme in zip(causes, themes, strict=True):
        alone[causes.count(cause) == 1].append(themes.count(theme) == 1)
    return Quality(
        _pairs(patterns),
        _pairs(zip(causes, patterns, strict=True)),
        adjusted_rand_index(causes, themes),
        *(count(alone[is_one_off]) for is_one_off in (True, False) for count in (len, sum)),
    )


def together(qualities):
    """The mean index, and the sums of the counts."""
    totals = Quality(*map(sum, zip(*qualities, strict=True)))
    return totals._replace(index=totals.index / len(qualities))


def report_quality(title, sets):
    qualities = {name: measure(failures) for name, failures in sets.items()}
    for name, q in {**qualities, f"**{title}**": together(qualities.values())}.items():
        pairs = f"{q.right_pairs} of {q.pairs}" if q.pairs else "no pairs"
        print(f"| {name} | {pairs} | {q.index:.2f} | {q.one_offs_alone} of {q.one_offs} ", end="")
        print(f"| {q.others_alone} of {q.others} |")


def report_speed(how_many=10_000):
    """Each reason is a real one with a different ending, so that the model must read them all."""
    failures = [failure for of_set in model_labelled().values() for failure in of_set]
    words = sorted({word for f in failures for word in f["reason"].split() if word.isalpha()})
    chance = random.Random(1)
    many = [
        failure | {"case": f"case {n}", "reason": f"{failure['reason']} {' '.join(ending)}."}
        for n, failure in enumerate(chance.choices(failures, k=how_many))
        for ending in [chance.sample(words, 4)]
    ]
    with tempfile.TemporaryDirectory() as folder:
        database = imported(Path(folder, "results.db"), write_run(Path(folder), many))
        for title in ("First", "Again"):
            start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            done = subprocess.run(
                [DATASETTE, "evals", "themes", database], check=True, capture_output=True, text=True
            )
            used = resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
            print(f"{title}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU, ", end="")
            print(f"{used.ru_maxrss / 1024:.0f} MB. {done.stdout.splitlines()[0]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--annotated", type=Path, help="a zip of further sets, in the same form")
    parser.add_argument("--speed", action="store_true", help="time 10,000 different reasons")
    options = parser.parse_args()
    if options.speed:
        report_speed()
    else:
        sets = model_labelled()
        report_quality("Model-labelled, held out", {n: sets.pop(n) for n in sorted(HELD_OUT)})
        report_quality("Model-labelled, tuning", sets)
        if options.annotated:
            report_quality("Annotated, tuning", annotated(options.annotated))
