"""Times every interface, beside its peer where it has one. `make benchmark` sets this up.

    python -m benchmarks --peer-python PYTHON [--only targets,shapes,readers,static,ci]

Needs a POSIX system, about 20 GB in the work folder, and an otherwise idle machine.
"""

import argparse
import compileall
import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from statistics import median

from benchmarks import shapes
from benchmarks.reader_inputs import WRITERS
from benchmarks.reviews import write_reviews
from benchmarks.timing import DATASETTE, IMPORT, Cost, medians, met, print_table, removed, run

HERE = Path(__file__).parent
parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--work", type=Path, default=Path(".benchmark"), help="keeps the inputs")
parser.add_argument("--peer-python", help="of an environment with deepeval and datasette")
parser.add_argument("--promptfoo", help="the promptfoo command")
parser.add_argument("--runtime", type=Path, help="the folder of the pyodide npm package")
parser.add_argument("--only", default="targets,growth,shapes,readers,static,ci")
parser.add_argument("--shapes", default=",".join(shapes.SHAPES))
parser.add_argument("--results", type=int, default=10_000, help="in each reader's smaller input")
parser.add_argument("--rounds", type=int, default=5, help="of each timed import and page")
OPTIONS = parser.parse_args()
WORK = OPTIONS.work.resolve()
ROUNDS = OPTIONS.rounds
TARGET_HEADERS = ["What", "Ours", "Other", "Ratio", "Target", "Met"]
# Our page, the peer's that it is held against, and how many times as fast it is to be.
PAGE_TARGETS = [
    ("overview", "runs_table", 60),
    ("run", "results_table", 60),
    ("search, common word", "search_common", 60),
    ("results table", "results_table", 5),
    ("scores table", "scores_table", 5),
    ("scores facets", "scores_facets", 5),
    ("metric_trend", "metric_trend", 2),
    ("regressions", "regressions", 1),
    ("flaky_cases", "flaky_cases", 1),
    ("case_history of one case", "case_history", 1),
]


def printed_json(*command):
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def fresh_import(files, name="scratch"):
    return run(IMPORT, files, removed(WORK / f"{name}.db"))


@cache
def built(shape):
    """The shape's database, and what importing it cost."""
    database = removed(WORK / f"{shape}.db")
    return database, import_shape(shape, database)


def import_shape(shape, database):
    costs = [run(IMPORT, *one, database) for one in shapes.imports(shapes.folder_of(WORK, shape))]
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


@cache
def pages(shape):
    return printed_json(sys.executable, "-m", "benchmarks.time_pages", built(shape)[0])


def at_least(what, ours, theirs, unit, target):
    ratio = theirs / ours
    figures = (
        f"{ours:,.{2 if unit == 's' else 0}f} {unit}",
        f"{theirs:,.{2 if unit == 's' else 0}f} {unit}",
    )
    return what, *figures, f"{ratio:.1f}x as fast", f"{target}x", met(ratio >= target)


def at_most(what, ours, other, unit, target):
    ratio = ours / other
    figures = (
        f"{ours:,.{3 if unit == 's' else 0}f} {unit}",
        f"{other:,.{3 if unit == 's' else 0}f} {unit}",
    )
    return what, *figures, f"{ratio:.2f}x", f"at most {target}x", met(ratio <= target)


def import_targets():
    folder, peer_db = shapes.folder_of(WORK, "100k"), WORK / "peer.db"
    peer = [OPTIONS.peer_python, HERE / "peer_deepeval.py", folder]
    ours, theirs = medians(
        ROUNDS,
        lambda: fresh_import(folder).seconds,
        lambda: printed_json(*peer, removed(peer_db), "--fts")["seconds"],
    )
    database, cost = built("100k")
    yield at_least("Import, against deepeval's store", ours, theirs, "s", 6)
    sizes = (path.stat().st_size / 1e6 for path in (database, peer_db))
    yield at_most("Its size", *sizes, "MB", 0.45)
    yield at_most(
        "Its memory (three times its largest process's)", 3 * cost.megabytes, 500, "MB", 1
    )
    huge = fresh_import(min(shapes.folder_of(WORK, "huge-runs").iterdir()))
    yield at_most("Memory for one run file of 325 MB", huge.megabytes, 500, "MB", 1)
    (again,) = medians(5, lambda: run(IMPORT, folder, database).seconds)
    yield at_most("The same files again, against the first time", again, ours, "s", 0.05)
    small = min(shapes.folder_of(WORK, "small-runs").iterdir())
    one_file, library = medians(
        15,
        lambda: fresh_import(small).seconds,
        lambda: run(sys.executable, "-c", "import sqlite_utils").seconds,
    )
    yield at_most("One small file, against `import sqlite_utils`", one_file, library, "s", 2)


def growth_targets():
    """These need histories of 1,000,000 results, which take long to write."""
    folder, million, ours = shapes.folder_of(WORK, "100k"), built("1M")[1], built("100k")[1]
    yield at_most(
        "Memory for 1,000 files, against 100", million.megabytes, ours.megabytes, "MB", 1.5
    )
    grown = shutil.copy(built("1M")[0], removed(WORK / "grown.db"))
    os.sync()
    new_runs = sorted(folder.iterdir())[-5:]
    to_full, to_empty = medians(
        len(new_runs),
        lambda: run(IMPORT, new_runs[-1], grown).seconds,
        lambda: fresh_import(new_runs.pop()).seconds,
    )
    removed(grown)
    yield at_most("One run into 1,000,000 results, against none", to_full, to_empty, "s", 2)
    for name in ("run", "compare"):
        what = f"{name.capitalize()} page at 1,000,000, against 100,000"
        yield at_most(what, pages("1M")[name]["ms"], pages("100k")[name]["ms"], "ms", 2)
    built(shapes.HUNDRED), built(shapes.PAIR)
    long, short = medians(
        5,
        *(lambda n=n: evals("compare", built(n)[0]).seconds for n in (shapes.HUNDRED, shapes.PAIR)),
    )
    yield at_most("Comparing 10,000 cases in 100 runs, against 2", long, short, "s", 1.5)


def page_targets():
    """Each side starts afresh in each round, since one slow moment can double a page's time."""
    peer_pages = (OPTIONS.peer_python, HERE / "peer_pages.py", WORK / "peer.db")
    rounds = [(printed_json(*peer_pages), pages.__wrapped__("100k")) for _ in range(ROUNDS)]
    peer = {name: median(theirs[name] for theirs, _ in rounds) for name in rounds[0][0]}
    ours = {
        name: {
            key: median(own[name][key] for _, own in rounds) for key in ("ms", "first_ms", "bytes")
        }
        for name in rounds[0][1]
    }
    for name, peer_name, target in PAGE_TARGETS:
        what = f"Page: {name}, against `{peer_name}`"
        yield at_least(what, ours[name]["ms"], peer[peer_name], "ms", target)
        if name in ("overview", "run"):
            what = "The same, first after an import"
            yield *at_least(what, ours[name]["first_ms"], peer[peer_name], "ms", 0)[:4], "", ""
    own = [figure["bytes"] / 1000 for figure in list(ours.values())[1:8]]
    yield at_most("The largest of our pages, against the limit", max(own), 200, "KB", 1)


def targets():
    print_table("Targets", TARGET_HEADERS, [*import_targets(), *page_targets()])


def growth():
    print_table("Growth", TARGET_HEADERS, list(growth_targets()))


def evals(*arguments):
    return run(DATASETTE, "evals", *arguments, statuses=(0, 1) if "check" in arguments else (0,))


def command_costs(shape):
    database, cost = built(shape)
    costs = {"import": cost, "import again": import_shape(shape, database)}
    costs |= {command: evals(command, database) for command in ("compare", "check", "comment")}
    costs["compare --markdown"] = evals("compare", database, "--markdown")
    costs["check with a policy"] = evals("check", database, "--policy", HERE / "policy.yaml")
    for method in ("check", "failures"):
        script = f"import sys, datasette_evals; datasette_evals.open(sys.argv[1]).{method}()"
        costs[f"Python: {method}()"] = run(sys.executable, "-c", script, database)
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        for name in ("results.csv", "results.jsonl", "results.parquet", "scores.csv"):
            what = name.partition(".")[0]
            costs[f"export {name}"] = evals("export", database, what, "-o", Path(scratch, name))
        site = ["-o", Path(scratch, "site"), "--last", "10"]
        # It refuses, with status 2, what a browser could not hold.
        costs["publish --last 10"] = run(
            DATASETTE, "publish", "static", database, *site, statuses=(0, 2)
        )
        copy = shutil.copy(database, scratch)
        reviews = Path(scratch, "reviews.csv")
        write_reviews(copy, reviews)
        costs["review --add"] = evals("review", copy, "--add", reviews)
        costs["review --save"] = evals("review", copy, "--save", Path(scratch, "saved.csv"))
        oldest = "select key from runs order by sort_key limit 1"
        ((key,),) = sqlite3.connect(copy).execute(oldest).fetchall()
        costs["prune one run"] = evals("prune", copy, "--run", key, "--yes")
    return costs


def every_shape():
    names = OPTIONS.shapes.split(",")
    costs = [command_costs(shape) for shape in names]
    rows = [
        [row, *(f"{c[row].seconds:.2f} ({c[row].megabytes:.0f})" for c in costs)]
        for row in costs[0]
    ]
    print_table("Commands, in seconds (and MB of memory)", ["Command", *names], rows)

    def cell(figure):
        times = f"{figure['first_ms']:,.0f} / {figure['ms']:,.0f}"
        return times + (f" ({figure['fault']})" if figure["fault"] else "")

    rows = [[row, *(cell(pages(shape)[row]) for shape in names)] for row in pages(names[0])]
    print_table("Pages, in milliseconds: first after an import / later", ["Page", *names], rows)


def reader_input(reader, results):
    folder = WORK / f"{reader}-{results}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=WORK) as unfinished:
            WRITERS[reader](Path(unfinished), results)
            shutil.copytree(unfinished, folder)
    return folder


def unpacked_size(path):
    if path.suffix not in (".eval", ".xlsx"):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def readers():
    rows, speeds, sizes = [], {}, (OPTIONS.results, 10 * OPTIONS.results)
    for reader in WRITERS:
        small, large = (reader_input(reader, results) for results in sizes)
        times = fresh_import(small).seconds, fresh_import(large).seconds
        speed = speeds[reader] = sum(map(unpacked_size, large.iterdir())) / 1e6 / times[1]
        ratios = f"{times[1] / times[0]:.1f}x", f"{speed:.0f}", f"{speed / speeds['deepeval']:.2f}x"
        rows.append([reader, *(f"{seconds:.1f} s" for seconds in times), *ratios])
    headers = [
        "Reader",
        f"{sizes[0]:,} results",
        f"{sizes[1]:,}",
        "Growth",
        "MB/s",
        "Of deepeval's",
    ]
    print_table("Readers, through the whole command", headers, rows)
    if OPTIONS.promptfoo:
        (file,) = reader_input("promptfoo", 10_000).iterdir()
        ours, theirs = medians(ROUNDS, lambda: fresh_import(file).seconds, lambda: promptfoo(file))
        row = at_least("10,000 results, against `promptfoo import`", ours, theirs, "s", 5)
        print_table("promptfoo", TARGET_HEADERS, [row])


def promptfoo(file):
    with tempfile.TemporaryDirectory() as home:
        quiet = {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1"}
        environment = os.environ | quiet | {"PROMPTFOO_CONFIG_DIR": home}
        return run(OPTIONS.promptfoo, "import", file, env=environment).seconds


def static():
    from benchmarks.static_site import measure

    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        measure(built("100k")[0], OPTIONS.runtime, Path(scratch), shapes.folder_of(WORK, "100k"))


def ci():
    from benchmarks.ci_job import measure

    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        measure(Path(scratch))


SECTIONS = {
    "ci": ci,
    "targets": targets,
    "growth": growth,
    "shapes": every_shape,
    "readers": readers,
    "static": static,
}
# pip compiles what it installs. A checkout is not compiled if PYTHONDONTWRITEBYTECODE is set.
compileall.compile_dir(HERE.parent / "datasette_evals", quiet=1)
WORK.mkdir(parents=True, exist_ok=True)
print(
    f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
    f"SQLite {sqlite3.sqlite_version}"
)
for section in OPTIONS.only.split(","):
    SECTIONS[section]()
