"""The histories that the benchmark times. Each is written once, and kept for the next run."""

import json
import random
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.make_history import METRICS, Prose, make_metric

START = datetime(2026, 1, 5, 9)


def history(runs, cases):
    def write(folder):
        script = Path(__file__).with_name("make_history.py")
        options = ["--runs", str(runs), "--cases", str(cases)]
        subprocess.run([sys.executable, script, folder, *options], check=True)

    return write


def fifty_suites(folder):
    """Ten runs of each, with latency, cost and source files."""
    history(runs=500, cases=200)(folder)
    rng = random.Random(1)
    for number, path in enumerate(sorted(folder.iterdir())):
        run, suite = json.loads(path.read_bytes()), number % 50
        run["testFile"] = f"tests/team_{suite % 7}/test_{suite}.py"
        for case in run["testCases"]:
            case["input"] += f" ({suite})"
            case |= {"completionTime": rng.lognormvariate(0, 0.5), "tokenCost": rng.random() / 100}
        path.write_text(json.dumps(run), encoding="utf-8")


def in_jobs(jobs, files, cases, change):
    """A folder for each job on main, which `imports` gives a commit. `change` edits each file."""

    def write(folder):
        history(runs=jobs * files, cases=cases)(folder)
        for number, path in enumerate(sorted(folder.iterdir())):
            run, job = json.loads(path.read_bytes()), folder / f"{number // files + 1:07x}"
            run["hyperparameters"]["model"] = "model-0"
            for case in run["testCases"]:
                case["input"] += f" ({number % files})"
            change(run, number % files)
            job.mkdir(exist_ok=True)
            moment = START + timedelta(hours=7 * (number // files), seconds=number % files)
            name = f"test_run_{moment:%Y%m%d_%H%M%S}.json"
            (job / name).write_text(json.dumps(run), encoding="utf-8")
            path.unlink()

    return write


def as_shard(run, place):
    for case in run["testCases"]:
        case["name"] += f"-{place}" * bool(place)


def as_suite(run, place):
    run["testFile"] = f"test_{place}.py"


def imports(folder):
    """The arguments of each `evals-import` that a shape takes, less the database."""
    jobs = sorted(path for path in folder.glob("*") if path.is_dir())
    return [[job, "--commit", job.name, "--branch", "main"] for job in jobs] or [[folder]]


def conversations(folder):
    """Ten runs of 100 conversations of 60 turns, and of 100 traces that are 100 spans deep."""
    rng = random.Random(1)
    prose = Prose(rng)
    openings = [prose(20) for _ in range(200)]

    def judged(number):
        passed = rng.random() < 0.9
        metrics = [make_metric(rng, prose, name, passed) for name in METRICS]
        return {"name": f"case-{number:06}", "success": passed, "metricsData": metrics}

    def turns():
        return [{"role": ("user", "assistant")[n % 2], "content": prose(40)} for n in range(60)]

    def span(depth):
        return {
            "uuid": str(depth),
            "parentUuid": str(depth - 1),
            "name": f"step {depth}",
            "type": "llm",
            "startTime": f"{(START + timedelta(seconds=depth)).isoformat()}Z",
            "endTime": f"{(START + timedelta(seconds=200 - depth)).isoformat()}Z",
            "input": prose(30),
            "output": prose(30),
        }

    folder.mkdir()
    for hour in range(10):
        traces = [{"llmSpans": [span(depth) for depth in range(100)]} for _ in range(100)]
        run = {
            "testCases": [
                judged(n) | {"input": openings[n], "actualOutput": prose(60), "trace": trace}
                for n, trace in enumerate(traces)
            ],
            "conversationalTestCases": [
                judged(n) | {"scenario": openings[n], "turns": turns()} for n in range(100, 200)
            ],
        }
        name = f"test_run_{START + timedelta(hours=hour):%Y%m%d_%H%M%S}.json"
        (folder / name).write_text(json.dumps(run), encoding="utf-8")


SHAPES = {
    "1k": history(runs=10, cases=100),
    "100k": history(runs=100, cases=1000),
    "1M": history(runs=1000, cases=1000),
    "small-runs": history(runs=5000, cases=20),
    "huge-runs": history(runs=2, cases=100_000),
    "suites": fifty_suites,
    "conversations": conversations,
    "48-shards": in_jobs(jobs=25, files=48, cases=40, change=as_shard),
    "200-suites": in_jobs(jobs=10, files=200, cases=25, change=as_suite),
}
# For comparing two runs of 10,000 cases, in a short history and in a long one.
PAIR, HUNDRED = "2x10k", "100x10k"
_ALL = SHAPES | {PAIR: history(runs=2, cases=10_000), HUNDRED: history(runs=100, cases=10_000)}


def folder_of(work, name):
    folder, unfinished = work / name, work / f"{name}-unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        _ALL[name](unfinished)
        unfinished.rename(folder)
    return folder
