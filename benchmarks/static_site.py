"""Times a static site in Chromium, beside the live server and beside version 0.2.0's site.

    python -m benchmarks.static_site results.db node_modules/pyodide RUN_FILES

RUN_FILES are those that the database was made from. Version 0.2.0, which is taken from git, imports
them itself. The database is not changed. Needs Playwright, and Chromium and Node.js on PATH.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from benchmarks import republishing
from benchmarks.timing import met, print_table

REPEATS = 3
DATASETTE = [sys.executable, "-m", "datasette"]
ON_SCREEN = Path(__file__).with_name("on_screen.js")
RELEASED = "0c7e581"  # Version 0.2.0.
SEARCHES = {"common": "ba", "rare": "zugzwang"}  # Words of make_history.py.
SITES = {"no-snapshot": "Default", "evals": "With a snapshot"}
# The default is the closest to its targets, so it gets a median. Version 0.2.0 takes 30 s a turn.
SEARCH_ORDER = ("no-snapshot", "evals", "no-snapshot", "released", "no-snapshot", "tenth")
FETCHED, MOST_MB = "MB fetched", 30
# Each figure of a first search, with how many times as fast as version 0.2.0 it is to be.
SEARCH_TARGETS = {"New profile": 2, "New tab": 4, "Later visit": 4}
_NO_NODE = {**os.environ, "PATH": ""}
PLAIN_HOST = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1"]
CHROMIUM = {
    "executable_path": shutil.which("chromium") or shutil.which("chromium-browser"),
    "args": ["--disable-background-networking", "--disable-component-update"],
}


def measure(database: Path, runtime: Path | None, scratch: Path, run_files: Path) -> None:
    """`runtime` is the npm package of Pyodide. By default, it is where `make runtime` puts it."""
    runtime = runtime or Path(__file__).parent.parent / ".tools/node_modules/pyodide"
    if not runtime.is_dir():
        sys.exit(f"Pyodide is not in {runtime}. Run: make runtime")
    republishing.measure(database, scratch)
    copy, www, log = scratch / "results.db", scratch / "www", scratch / "static.log"
    shutil.copyfile(database, copy)
    publish = [*DATASETTE, "publish", "static", copy, "--runtime", runtime, "-o"]
    # Without Node.js a site has no snapshot, like one that takes Pyodide from the CDN.
    subprocess.run([*publish, www / "no-snapshot"], check=True, capture_output=True, env=_NO_NODE)
    for earlier, site, options in ("no-snapshot", "evals", []), ("evals", "tenth", ["--last=10"]):
        shutil.copytree(www / earlier, www / site)
        subprocess.run([*publish, www / site, *options], check=True, capture_output=True)
    _publish_as_released(run_files, runtime, scratch, www / "released")
    with (
        _server([*PLAIN_HOST, "-d", www], log) as host,
        _server([*DATASETTE, "serve", copy, "-p", "0"], scratch / "live.log") as live,
        sync_playwright() as playwright,
    ):
        with playwright.chromium.launch(**CHROMIUM) as browser:
            rows = [
                [kind, *_side_by_side(browser, f"{host}/evals{path}", live + path)]
                for kind, path in _comment_paths(copy).items()
            ]
            headers = [
                "Link to",
                "Static",
                "Live",
                "Ratio (at most 2x)",
                "Size (at most 300 KB)",
                "Met",
            ]
            print_table("The links of a comment", headers, rows)
            print(f"\nA query once Datasette runs: {_next_query(browser, f'{host}/evals')} s")
        first_searches(playwright, host, www, log)


def _publish_as_released(run_files: Path, runtime: Path, scratch: Path, site: Path) -> None:
    source = scratch / "released"
    source.mkdir()
    archive = ["git", "-C", Path(__file__).parent.parent, "archive", RELEASED]
    packed = subprocess.run(archive, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", source], input=packed, check=True)
    how = {"check": True, "capture_output": True, "env": {**os.environ, "PYTHONPATH": str(source)}}
    options = ["-o", site.resolve(), "--runtime", runtime.resolve()]
    commands = [
        [Path(sys.executable).with_name("evals-import"), run_files.resolve(), "results.db"],
        [*DATASETTE, "publish", "static", "results.db", *options],
    ]
    for command in commands:
        subprocess.run(command, cwd=source, **how)


@contextmanager
def _server(command: list, log: Path) -> Iterator[str]:
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            while not (found := re.search(r"http://127\.0\.0\.1:\d+", log.read_text("utf-8"))):
                if server.poll() is not None:
                    raise RuntimeError(log.read_text("utf-8"))
                time.sleep(0.05)
            yield found[0]
        finally:
            server.kill()


def _comment_paths(database: Path) -> dict[str, str]:
    """The first link of each kind in the comment on the newest run."""
    command = [*DATASETTE, "evals", "comment", database, "--url", "http://site"]
    comment = subprocess.run(command, check=True, capture_output=True).stdout.decode()
    paths: dict[str, str] = {}
    for path in re.findall(r"\]\(http://site([^)]+)\)", comment):
        paths.setdefault(urlsplit(path).path.replace("/-/evals", "").split("/")[2], path)
    return paths


def _side_by_side(browser: Browser, static_url: str, live_url: str) -> list[str]:
    """Medians over new profiles. The first round only warms up the servers."""
    rounds = [
        (*_first_visit(browser, static_url), *_first_visit(browser, live_url))
        for _ in range(REPEATS + 1)
    ]
    static_ms, static_bytes, live_ms, _ = map(statistics.median, zip(*rounds[1:], strict=True))
    times = [f"{static_ms:.0f} ms", f"{live_ms:.0f} ms", f"{static_ms / live_ms:.2f}x"]
    is_met = static_ms <= 2 * live_ms and static_bytes <= 300_000
    return [*times, f"{static_bytes / 1000:.0f} KB", met(is_met)]


def _first_visit(browser: Browser, url: str) -> tuple[float, int]:
    with browser.new_context() as context:
        page, requests = context.new_page(), []
        page.on("requestfinished", lambda request: requests.append(request))
        page.add_init_script(path=ON_SCREEN)
        page.goto(url)
        milliseconds = page.evaluate("onScreen")
        page.wait_for_timeout(200)  # Whatever the page still loads counts too.
        sizes = [request.sizes() for request in requests]
        return milliseconds, sum(s["responseHeadersSize"] + s["responseBodySize"] for s in sizes)


def first_searches(playwright: Playwright, host: str, folder: Path, log: Path) -> None:
    """`folder` holds the sites, and `log` is its host's."""
    rows = []
    for kind, word in SEARCHES.items():
        rounds = defaultdict(list)
        for site in SEARCH_ORDER:
            url = f"{host}/{site}/results/-/evals/search/?q={word}"
            rounds[site].append(_three_searches(playwright, url, folder, log))
        figures = {
            site: {name: statistics.median(one[name] for one in found) for name in found[0]}
            for site, found in rounds.items()
        }
        for site, title in SITES.items():
            for name, target in SEARCH_TARGETS.items():
                ours, released = figures[site][name], figures["released"][name]
                cells = [f"{ours:.2f} s", f"{released:.2f} s", f"{released / ours:.2f}x as fast"]
                rows.append(
                    [kind, title, name, *cells, f"{target}x", met(released / ours >= target)]
                )
            ours, released = figures[site][FETCHED], figures["released"][FETCHED]
            cells = [f"{ours:.1f}", f"{released:.1f}", "", f"under {MOST_MB}", met(ours < MOST_MB)]
            rows.append([kind, title, FETCHED, *cells])
        whole, tenth = figures["evals"][FETCHED], figures["tenth"][FETCHED]
        cells = [f"{whole:.1f}", f"{tenth:.1f}", f"{whole / tenth:.2f}x", "not growing", ""]
        rows.append([kind, SITES["evals"], f"{FETCHED}, against --last 10", *cells])
    headers = ["Word", "Site", "What", "Ours", "Other", "Ratio", "Target", "Met"]
    print_table("The first search, against version 0.2.0", headers, rows)


def _three_searches(playwright: Playwright, url: str, folder: Path, log: Path) -> dict:
    """In a new profile, then in a new tab, then after the browser has been closed and opened."""

    def search(page: Page) -> float:
        started = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_function("document.querySelector('mark')", timeout=600_000)
        seconds = time.perf_counter() - started
        page.wait_for_timeout(1000)  # The visitor reads.
        page.close()
        return seconds

    logged = len(log.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as profile:
        launch = partial(playwright.chromium.launch_persistent_context, profile, **CHROMIUM)
        with launch() as context:
            figures = {"New profile": search(context.new_page())}
            sent = re.findall(r'"GET /([^? ]+)\S* HTTP/1.1" 200', log.read_text("utf-8")[logged:])
            files = (folder / path for path in sent)
            megabytes = sum(path.stat().st_size for path in files if path.is_file()) / 1e6
            figures["New tab"] = search(context.new_page())
        with launch() as context:
            return figures | {"Later visit": search(context.new_page()), FETCHED: megabytes}


def _next_query(browser: Browser, site: str) -> float:
    def answer(page: Page, number: int) -> float:
        url = f"{site}/results/?sql=select+count(*)+as+n{number}+from+results"
        started = time.perf_counter()
        page.evaluate("url => { location = url }", url)
        page.wait_for_selector(f"td.col-n{number}", timeout=600_000)
        return round(time.perf_counter() - started, 2)

    with browser.new_context() as context:
        page = context.new_page()
        _start, *clicks = [answer(page, number) for number in range(REPEATS + 1)]
        return statistics.median(clicks)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    database, runtime, run_files = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        measure(database, runtime, Path(folder), run_files)
