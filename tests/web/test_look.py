"""One header, type and palette on every page of an eval database, and on no other page."""

from pathlib import Path

import pytest

from datasette_evals.web.compat import IS_1
from tests.browser import PHONE
from tests.support import query
from tests.web.site import SQL_PATH

expect = pytest.importorskip("playwright.sync_api").expect

PAGES = [
    "/results",
    "/results/flat_results",
    "/results/results/1",
    "/results/by_tag",
    f"{SQL_PATH}?sql=select+*+from+runs",
    "/results/failures?suite=shoq",
    "/results/nothing",
]
LAPTOP = {"width": 1280, "height": 600}
LOOK, UNREADABLE = (
    Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
    for name in ("look", "unreadable")
)


@pytest.fixture(scope="module")
def root(serve, shop_db, tmp_path_factory):
    other = tmp_path_factory.mktemp("other") / "other.db"
    query(other, "create table results as select 'passed' as status")
    return serve(shop_db, other)


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_datasettes_pages_look_like_the_overview(new_page, console_errors, root, scheme, viewport):
    page = new_page(color_scheme=scheme, viewport=viewport)
    page.goto(f"{root}/results/-/evals")
    overview = page.evaluate(LOOK)
    for path in PAGES:
        page.goto(root + path)
        if path.endswith("by_tag"):
            page.wait_for_selector(".vega-embed svg text")
        assert page.evaluate(LOOK) == overview, path
        assert page.evaluate(UNREADABLE) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path
    console_errors[:] = [text for text in console_errors if "status of 40" not in text]


def test_another_database_and_a_front_page_that_lists_it_are_left_alone(
    new_page, console_errors, root
):
    page = new_page(color_scheme="dark")
    for path in ("/", "/other", "/other/results", "/other/results/1"):
        page.goto(root + path)
        expect(page.locator(".sections")).to_have_count(0)
        expect(page.locator("body")).to_have_css("background-color", "rgb(248, 250, 251)")
    if IS_1:  # datasette-vega's own script looks for a table, which a row's page no longer has.
        console_errors[:] = [text for text in console_errors if "parentNode" not in text]


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_flat_view_shows_rows_without_scrolling(new_page, root, viewport):
    page = new_page(viewport=viewport)
    for view in ("flat_runs", "flat_results", "flat_scores"):
        page.goto(f"{root}/results/{view}")
        expect(page.locator("td.col-suite").first).to_be_in_viewport(ratio=1)


def test_facets_unfold_on_a_phone_with_no_script(new_page, root):
    page = new_page(viewport=PHONE, java_script_enabled=False)
    page.goto(f"{root}/results/flat_results")
    expect(page.locator("#facet-suite")).to_be_hidden()
    page.get_by_text("Facets, columns and keys").click()
    page.locator("#facet-suite a", has_text="help").click()
    expect(page.locator(".rows-and-columns tbody tr")).to_have_count(10)
