"""Times a static site against the live server, side by side in Chromium.

    python benchmarks/static_site.py results.db node_modules/pyodide

The database is not changed. Needs Playwright, and Chromium on PATH.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

from datasette_evals.analysis.runs import run_ids
from datasette_evals.store import database as store
from datasette_evals.store.merge import copy_runs

REPEATS = 7
DATASETTE = [sys.executable, "-m", "datasette"]
ON_SCREEN = Path(__file__).with_name("on_screen.js")


def measure(database: Path, runtime: Path, scratch: Path) -> dict:
    """`runtime` is the npm package of Pyodide. Sizes are in bytes."""
    scratch.mkdir(parents=True, exist_ok=True)
    copy, site = scratch / "results.db", scratch / "www" / "evals"
    with store.reading(database) as conn:
        newest, *earlier = run_ids(conn)
    publish = [*DATASETTE, "publish", "static", copy, "-o", site, "--runtime", runtime]
    copy_runs(database, copy, earlier)
    figures: dict = {"publish_s": _seconds(publish)}
    copy_runs(database, copy, [newest])
    figures["republish_s"] = _seconds(publish)
    sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    figures |= {"files": len(sizes), "site_bytes": sum(sizes), "largest_file_bytes": max(sizes)}

    plain_host = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1"]
    with (
        _server([*plain_host, "-d", site.parent], scratch / "static.log") as host,
        _server([*DATASETTE, "serve", copy, "-p", "0"], scratch / "live.log") as live,
        sync_playwright() as playwright,
    ):
        static = f"{host}/{site.name}"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        for kind, path in _comment_paths(copy).items():
            link = _side_by_side(browser, static + path, live + path)
            figures |= {f"{kind}_link_{name}": figure for name, figure in link.items()}
        return figures | _second_layer(browser, static)


def _seconds(command: list) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return round(time.perf_counter() - started, 2)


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


def _side_by_side(browser: Browser, static_url: str, live_url: str) -> dict:
    """Medians over new profiles. The first round only warms up the servers."""
    rounds = [
        (*_first_visit(browser, static_url), *_first_visit(browser, live_url))
        for _ in range(REPEATS + 1)
    ]
    static_ms, static_bytes, live_ms, live_bytes = map(
        statistics.median, zip(*rounds[1:], strict=True)
    )
    return {
        "static_ms": round(static_ms),
        "live_ms": round(live_ms),
        "ratio": round(static_ms / live_ms, 2),
        "static_bytes": round(static_bytes),
        "live_bytes": round(live_bytes),
    }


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


def _second_layer(browser: Browser, site: str) -> dict:
    def answer(page: Page, number: int) -> float:
        url = f"{site}/results/?sql=select+count(*)+as+n{number}+from+results"
        started = time.perf_counter()
        page.evaluate("url => { location = url }", url)
        page.wait_for_selector(f"td.col-n{number}", timeout=600_000)
        return round(time.perf_counter() - started, 2)

    with browser.new_context() as context:
        page = context.new_page()
        cold = answer(page, 0)
        clicks = [answer(page, number) for number in range(1, REPEATS + 1)]
        page.close()
        return {
            "cold_start_s": cold,  # A new profile.
            "warm_start_s": answer(context.new_page(), 0),  # A new tab, in the same profile.
            "next_query_s": statistics.median(clicks),  # The same tab.
        }


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder)), indent=2))
