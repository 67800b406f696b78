"""Under base_url /evals/, behind nginx, which answers nothing outside that folder."""

import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urljoin

import pytest

from datasette_evals.web.compat import IS_1
from tests.browser import program
from tests.web.site import SQL_PATH, export_url

expect = pytest.importorskip("playwright.sync_api").expect

ROWS = ".rows-and-columns tbody tr"
MARKS = ".vega-embed .role-mark.mark-rect > path"


@pytest.fixture(scope="module")
def proxy(serve, shop_db, tmp_path_factory):
    nginx, folder = program("nginx"), tmp_path_factory.mktemp("proxy")
    named_alike = shutil.copy(shop_db, folder / "evals.db")
    upstream = serve(named_alike, shop_db, "--setting", "base_url", "/evals/")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = Path(__file__).with_name("nginx.conf").read_text(encoding="utf-8")
    settings = settings.replace("PORT", str(port)).replace("UPSTREAM", upstream)
    (folder / "nginx.conf").write_text(settings, encoding="utf-8")
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    while not (folder / "nginx.pid").exists():  # It is written once the port is open.
        assert process.poll() is None
        time.sleep(0.05)
    yield f"http://127.0.0.1:{port}/evals"
    process.terminate()
    process.wait()


@pytest.fixture(params=["evals", "results"])
def database(request, proxy):
    return f"{proxy}/{request.param}"


def linked(page, format):
    page.wait_for_load_state()
    address = urljoin(page.url, export_url(page.content(), format))
    response = page.request.get(address)
    assert response.ok, address
    return response


def test_sort_paging_filters_and_csv(page, database):
    page.goto(f"{database}/flat_results?_size=12")
    page.locator("th.col-latency_s a").click()
    expect(page).to_have_url(f"{database}/flat_results?_size=12&_sort=latency_s")
    page.get_by_role("link", name="Next page").first.click()
    expect(page.locator("td.col-latency_s").first).to_have_text("4.0")  # Three runs of 0 to 9.
    assert len(linked(page, "csv").text().splitlines()) == 1 + 30
    page.locator("#facet-suite a", has_text="help").click()
    expect(page.locator(ROWS)).to_have_count(10)
    page.select_option("[name=_filter_column]", "status")
    page.fill("[name=_filter_value]", "failed")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(ROWS)).to_have_count(5)
    assert len(linked(page, "json").json()["rows"]) == 5


def test_charts_queries_and_rows(page, database):
    page.goto(f"{database}/by_tag")
    expect(page.locator(MARKS)).to_have_count(3)
    page.get_by_role("link", name="show", exact=True).click()
    expect(page.locator("#sql-query")).to_contain_text("run_groups")
    page.goto(f"{database}{SQL_PATH.removeprefix('/results')}?sql=select+id+from+results")
    assert len(linked(page, "csv").text().splitlines()) == 1 + 30
    page.goto(f"{database}/runs/1")
    row = linked(page, "json").json()
    assert row["row"]["id"] == 1 if IS_1 else len(row["rows"]) == 1


def test_the_header_and_the_hits_of_a_search(page, database):
    page.goto(f"{database}/runs")
    page.get_by_role("searchbox", name="Search all runs").fill("refund")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="case-2").first.click()
    expect(page.locator("#reasons")).to_contain_text("Mentions a refund.")
    for address in page.locator(".top a").evaluate_all("links => links.map(link => link.href)"):
        assert page.request.get(address).ok, address
