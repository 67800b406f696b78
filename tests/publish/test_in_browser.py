"""The site in Chromium, under a sub-path of a host as plain as `python -m http.server`."""

import csv
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from datasette_evals.publish import runtime
from tests.publish import support
from tests.publish.support import comment_links, pyodide_folder, run_keys
from tests.support import ROOT, column, deepeval_case, imported, write_deepeval_run

START_MS = 180_000  # Python starts slowly on a busy machine.
CASES = "td.col-case"
# Notes all text that ever enters the document, whether or not it is painted.
WATCH_TEXT = """
  window.textSeen = "";
  new MutationObserver(() => {
    textSeen += [...document.querySelectorAll("body > :not([hidden])")].map((e) => e.textContent);
  }).observe(document, { childList: true, subtree: true, characterData: true });
"""


def write_run(folder, hour):
    """In run N, the case `breaks-N` fails."""
    cases = [
        deepeval_case(f"breaks-{n}", n != hour, tags=["odd" if n % 2 else "even"])
        for n in range(1, 7)
    ]
    cases.append(deepeval_case("steady", actualOutput=f"A pelican, number {hour}"))
    return write_deepeval_run(folder, hour, cases)


def published(*arguments):
    """In a thread, because Playwright's event loop runs in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(support.published, *arguments).result()


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    database = imported(folder / "results.db", *(write_run(folder, hour) for hour in range(4)))
    published(database, folder / "www" / "team" / "cdn")
    with hosted(folder / "www") as root:
        yield SimpleNamespace(
            database=database,
            keys=run_keys(database),
            folder=folder / "www" / "team",
            team=f"{root}/team",
            url=f"{root}/team/cdn",
        )


def keep_to(page, url, cdn=None):
    """Lets nothing leave the machine, and returns the list of requests for other hosts."""
    outside = []

    def answer(route):
        outside.append(route.request.url)
        name = route.request.url.removeprefix(runtime.CDN_URL)
        if cdn and name in runtime.INTEGRITY:
            route.fulfill(body=cdn(name), headers={"access-control-allow-origin": "*"})
        else:
            route.abort()

    page.context.route(lambda target: not target.startswith(url), answer)
    return outside


def content(page):
    return page.locator("main, table.rows-and-columns").text_content()


def test_every_link_in_a_comment_shows_what_the_live_server_shows(host, serve, page, new_page):
    live_url, live = serve(host.database), new_page()
    outside = keep_to(page, host.url)
    links = comment_links(host.database, host.url)
    assert len(links) >= 6

    for link in links:
        page.goto(link)
        live.goto(link.replace(host.url, live_url))
        assert content(page) == content(live), link

    assert outside == [] and page.workers == []


def test_an_address_never_shows_the_answer_to_another(host, page):
    _, second, third, fourth = host.keys
    keep_to(page, host.url)
    page.add_init_script(WATCH_TEXT)
    page.goto(f"{host.url}/results/regressions?head={third}&suite=&base={second}")
    assert page.locator(CASES).inner_text() == "breaks-2"
    assert "breaks-3" not in page.evaluate("textSeen")

    page.fill("[name=base]", third)
    page.fill("[name=head]", fourth)
    page.keyboard.press("Enter")
    page.wait_for_selector(f"{CASES} >> text=breaks-3")
    text_when_the_address_changed = page.evaluate(
        """new Promise((resolve) => {
          const look = () => resolve(document.documentElement.textContent);
          navigation.oncurrententrychange = () => requestAnimationFrame(look);
          history.back();
        })"""
    )
    assert "breaks-3" not in text_when_the_address_changed
    page.wait_for_selector(f"{CASES} >> text=breaks-2")

    page.context.route("**/engine.js", lambda route: None)  # Holds the page in its waiting state.
    page.goto(f"{host.url}/results/-/evals/run/{second}?status=passed")
    page.wait_for_selector("text=Loading…")
    assert "breaks-1" not in page.evaluate("textSeen")


def test_the_overview_and_the_runs_need_no_javascript(host, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(f"{host.url}/results/-/evals")
    page.locator(f"table a[href*='run/{host.keys[-1]}']").first.click()
    assert "breaks-3" in content(page)


def test_a_host_that_adds_no_slash_serves_the_same_page(host, page, monkeypatch):
    find = Quiet.translate_path

    def find_like_a_bucket(handler, path):
        return find(handler, path.replace("/regressions?", "/regressions/index.html?"))

    monkeypatch.setattr(Quiet, "translate_path", find_like_a_bucket)
    keep_to(page, host.url)
    response = page.goto(f"{host.url}/results/regressions?base={host.keys[0]}&head={host.keys[1]}")
    assert response.request.redirected_from is None
    assert page.locator(CASES).inner_text() == "breaks-1"


@pytest.mark.parametrize("source", ["cdn", "own"])
def test_all_of_datasette_works_and_stays_warm(host, page, source):
    pyodide, url = pyodide_folder(), f"{host.team}/{source}"
    if source == "own":
        published(host.database, host.folder / source, "--runtime", pyodide)
    outside = keep_to(page, url, cdn=lambda name: (pyodide / name).read_bytes())
    workers = []
    page.on("worker", lambda worker: workers.append(worker))

    # An address that has no file of its own, in a browser that has never seen the site.
    page.goto(f"{url}/-/page/?_path=/results/runs/2")
    page.wait_for_selector("text=Starting Datasette in your browser")
    page.wait_for_selector(f"td.col-key >> text={host.keys[1]}", timeout=START_MS)

    page.evaluate("url => { location = url }", f"{url}/results/-/evals/")
    page.wait_for_selector("[aria-current=page] >> text=Overview")  # The row's page has a box too.
    page.fill("[type=search]", "pelican")
    page.keyboard.press("Enter")
    page.wait_for_selector("mark >> text=pelican")
    assert page.url == f"{url}/results/-/evals/search/?q=pelican"

    page.evaluate("url => { location = url }", f"{url}/results/flat_results?_facet=status")
    page.locator(".facet-results a[href*='status=failed']").click()
    page.wait_for_url("**status=failed*")
    assert sorted(page.locator(CASES).all_inner_texts()) == ["breaks-1", "breaks-2", "breaks-3"]
    with page.expect_download() as download:
        page.locator(".export-links a[href*='.csv']").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["failed"] * 3
    assert download.value.suggested_filename == "flat_results.csv"

    page.go_back()
    page.wait_for_selector(f"{CASES} >> text=steady")
    page.go_forward()
    page.wait_for_selector(f"{CASES} >> nth=2")
    assert page.locator(CASES).count() == 3

    page.click("header >> text=results")
    page.click(".CodeMirror")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("select sum(failed) * 14 as answer from runs")
    page.keyboard.press("Shift+Enter")
    assert page.locator("td.col-answer").inner_text() == "42"

    page.click("header >> text=results")
    page.click("text=Pass rate over time")
    page.wait_for_selector("svg .mark-line path", state="attached")

    page.go_back()
    page.wait_for_selector(".CodeMirror")
    assert page.url == f"{url}/results/"

    assert len(workers) == 1
    expected = {runtime.CDN_URL + name for name in runtime.INTEGRITY if source == "cdn"}
    assert set(outside) == expected


def test_pages_whose_modules_load_late_show_what_the_live_server_shows(host, serve, page, new_page):
    pyodide, live_url, live = pyodide_folder(), serve(host.database), new_page()
    keep_to(page, host.url, cdn=lambda name: (pyodide / name).read_bytes())
    run, case = host.keys[2], column(host.database, "select key from cases")[1]
    pages = ["?", "/compare?", "/judges?", "/leaderboard?", f"/review?run={run}", f"/run/{run}?"]
    pages += [f"/case?key={case}", f"/result?run={run}&case={case}&diff=1"]
    queries = ["regressions", "pass_rate_trend", "leaderboard", "judge_agreement", "flaky_cases"]
    shown = "document.querySelector('main, .rows-and-columns, .zero-results')?.textContent"
    page.goto(f"{host.url}/results/-/evals/search/?q=pelican")
    page.wait_for_selector("mark", timeout=START_MS)

    for path in [*(f"-/evals{one}" for one in pages), *(f"{name}?" for name in queries)]:
        # No ready-made page has the last parameter.
        assert live.goto(f"{live_url}/results/{path}&fresh=1").ok
        # The last page's text must go. Its body stays, since a chart may still be reading that.
        page.evaluate("document.body.replaceChildren()")
        page.evaluate("url => { location = url }", f"{host.url}/results/{path}&fresh=1")
        page.wait_for_function(f"text => {shown} === text", arg=live.evaluate(shown) or "")
    assert len(page.workers) == 1


@pytest.mark.parametrize("fault", ["blocked", "altered"])
def test_without_its_runtime_the_site_says_so_and_ready_made_pages_work(
    host, page, console_errors, fault
):
    def altered(name):
        return (pyodide_folder() / name).read_bytes() + b"\n" * (name == "pyodide.mjs")

    pyodide_folder()
    keep_to(page, host.url, cdn=altered if fault == "altered" else None)
    page.goto(f"{host.url}/results/-/evals/search?q=pelican")
    page.wait_for_selector("text=blocked, missing or altered")

    page.click("text=Front page")
    page.locator("a[href$='results/-/evals/']").first.click()
    page.locator(f"table a[href*='run/{host.keys[-1]}']").first.click()
    page.wait_for_url(f"**/run/{host.keys[-1]}/")
    assert "breaks-3" in content(page)
    console_errors[:] = [error for error in console_errors if "pyodide" not in error]


def test_datasette_starts_while_a_search_is_being_typed(host, page):
    pyodide = pyodide_folder()
    keep_to(page, host.url, cdn=lambda name: (pyodide / name).read_bytes())
    page.goto(f"{host.url}/results/-/evals/", wait_until="networkidle")
    assert page.workers == []

    with page.expect_worker() as started:
        page.type("[type=search]", "pelican")
    page.keyboard.press("Enter")

    page.wait_for_selector("mark >> text=pelican", timeout=START_MS)
    assert page.workers == [started.value]


def test_a_table_behind_the_shared_folder_is_filtered_and_a_slow_query_is_cancelled(host, page):
    pyodide = pyodide_folder()
    keep_to(page, host.url, cdn=lambda name: (pyodide / name).read_bytes())
    page.goto(f"{host.url}/-/page/?_path=/results/_run_keys")
    page.wait_for_selector("td.col-key", timeout=START_MS)
    assert page.locator("td.col-key").count() == 4

    page.select_option("[name=_filter_column]", "key")
    page.fill("[name=_filter_value]", host.keys[2])
    page.click("[type=submit][value=Apply]")
    page.wait_for_url(f"**/-/page/?_path=/results/_run_keys&*key__exact={host.keys[2]}*")
    assert page.locator("td.col-key").all_inner_texts() == [host.keys[2]]

    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
    go, (busy,) = "url => { location = url }", page.workers
    page.evaluate(go, f"{host.url}/results/?sql={endless.replace('+', '%2B')}")
    page.click("button[name=cancel]")
    assert page.locator("td.col-key").all_inner_texts() == [host.keys[2]]
    assert page.locator("aside [role=status]").count() == 0

    page.evaluate(go, f"{host.url}/results/?sql=select 6 * 7 as answer")
    assert page.locator("td.col-answer").inner_text(timeout=START_MS) == "42"
    for _ in range(100):  # Chromium gives a busy worker two seconds to end by itself.
        page.wait_for_timeout(100 * (busy in page.workers))
    assert busy not in page.workers


def test_a_returning_visitor_sees_the_new_data(host, page, tmp_path):
    site, url = host.folder / "again", f"{host.team}/again"
    # Routing would switch the cache off, so this site is kept from other hosts by its own runtime.
    own_runtime = ("--runtime", pyodide_folder())
    published(host.database, site, *own_runtime)
    for path in site.rglob("*"):
        os.utime(path, (1e9, 1e9))  # A browser trusts its copy of a file that is long unchanged.
    old_run = f"{url}/results/-/evals/run/{host.keys[0]}/"
    for address in (old_run, f"{url}/results/-/evals/", "about:blank"):
        page.goto(address)
    newer = imported(tmp_path / "results.db", host.database, write_run(tmp_path, 5))
    published(newer, site, "--last", 2, *own_runtime)

    cached = page.goto(f"{url}/results/-/evals/", wait_until="commit")

    assert "2001" in cached.headers["last-modified"]
    page.wait_for_selector(f"table a[href*='run/{run_keys(newer)[-1]}']")
    page.goto("about:blank")
    page.goto(old_run, wait_until="commit")
    page.wait_for_selector("text=This run was left out")


@pytest.mark.parametrize("has_node", [True, False])
def test_a_new_tab_gives_the_same_answer_and_a_bad_part_gives_no_answer(
    host, page, console_errors, monkeypatch, has_node
):
    site, url = host.folder / f"parts-{has_node}", f"{host.team}/parts-{has_node}"
    if not has_node:
        monkeypatch.setenv("PATH", "")
    published(host.database, site, "--runtime", pyodide_folder())
    assert bool(support.build_of(site)["snapshot"]) == has_node
    everything = support.every_byte(site)
    assert not [
        path for path in (host.folder, ROOT, sys.prefix + "/") if str(path).encode() in everything
    ]
    warnings = []
    page.context.on("console", lambda message: warnings.append(message.text))
    keep_to(page, url)
    search = f"{url}/results/-/evals/search/?q=pelican"
    page.goto(search)
    page.wait_for_selector("mark >> text=pelican", timeout=START_MS)
    answer = content(page)
    page.evaluate("url => { location = url }", f"{url}/results/?sql=select 1 as answer")
    page.wait_for_selector("td.col-answer")

    tab = page.context.new_page()
    tab.goto(search)
    tab.wait_for_selector("mark >> text=pelican", timeout=START_MS)
    assert content(tab) == answer
    assert warnings == []  # A snapshot that cannot be used leaves one.

    part = site / support.build_of(site)["database"]["parts"][0][0]
    whole = part.read_bytes()
    faults = {"is damaged": lambda: part.write_bytes(whole[:-9]), "status 404": part.unlink}
    for message, spoil in faults.items():
        spoil()
        tab.goto(search)
        tab.wait_for_selector(f"text={message}", timeout=START_MS)
        assert tab.locator("mark").count() == 0
    part.write_bytes(whole)
    tab.click("text=Try again")
    tab.wait_for_selector("mark >> text=pelican", timeout=START_MS)
    console_errors[:] = [error for error in console_errors if part.name not in error]
