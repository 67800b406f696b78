"""Charts and facets in Chromium, under a base URL. Any console error fails a test."""

import pytest

from datasette_evals.queries import canned_queries
from datasette_evals.web.compat import IS_1
from tests.browser import PHONE
from tests.support import deepeval_case, imported, write_deepeval_run

expect = pytest.importorskip("playwright.sync_api").expect

CHART = ".vega-embed svg.marks"
MARKS = f"{CHART} .role-mark:is(.mark-rect, .mark-symbol) > path"
MARKUP = '<img src="/missing" onerror="throw 1">'


@pytest.fixture(scope="module")
def root(serve, shop_db, core_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "core.db").write_bytes(core_db.read_bytes())
    run = write_deepeval_run(folder, 0, [deepeval_case("a", tags=[MARKUP])])
    databases = shop_db, folder / "core.db", imported(folder / "markup.db", run)
    return serve(*databases, "--setting", "base_url", "/team/") + "/team"


def test_every_chart_is_drawn_at_a_readable_size(page, root):
    for name in [name for name, query in canned_queries().items() if query.fragment]:
        page.goto(f"{root}/core/{name}")
        expect(page.locator(MARKS).first).to_be_attached()
        assert page.locator(CHART).bounding_box()["width"] > 800, name


def test_chart_follows_the_form_and_leaves_the_way_back(page, root):
    page.goto(f"{root}/results")
    page.get_by_role("link", name="Pass rate over time").first.click()
    expect(page.locator(MARKS)).to_have_count(1)
    page.get_by_label("suite", exact=True).fill("shop")
    page.get_by_role("button", name="Run SQL").click()
    expect(page.locator(MARKS)).to_have_count(2)
    page.go_back()
    page.go_back()
    expect(page).to_have_url(f"{root}/results")


def test_visitors_own_chart_is_kept(page, root):
    page.goto(f"{root}/results/by_tag#g.mark=circle&g.x_column=tag&g.y_column=total")
    expect(page.locator(f"{CHART} .role-mark.mark-symbol > path")).to_have_count(3)


def test_tooltip_shows_markup_as_text(page, root):
    page.goto(f"{root}/markup/by_tag")
    page.locator(MARKS).hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)


def test_chart_script_loads_only_when_a_chart_is_wanted(page, root):
    scripts = []
    page.on("request", lambda request: scripts.append(request.url))
    for path in ("", "results", "results/-/evals", "results/failures", "results/run_groups"):
        page.goto(f"{root}/{path}")
    assert not [url for url in scripts if "datasette_vega" in url and url.endswith(".js")]
    page.get_by_role("button", name="Show charting options").click()
    page.locator("select[name=y_column]").select_option("total")
    page.get_by_role("radio", name="Bar").check()
    expect(page.locator(MARKS).first).to_be_attached()


@pytest.mark.parametrize("javascript", [True, False])
def test_click_on_a_bar_filters(new_page, root, javascript):
    page = new_page(java_script_enabled=javascript)
    rows = page.locator(".rows-and-columns tbody tr")
    page.goto(f"{root}/results/flat_scores")
    page.locator("#facet-suite a", has_text="shop").click()
    expect(rows).to_have_count(20)
    page.get_by_role("link", name="0.5 to under 0.55: 2, 50.0% passed").click()
    expect(rows).to_have_count(2)
    page.locator("#facet-value").get_by_role("link", name="clear filter").click()
    expect(rows).to_have_count(20)


def test_pages_fit_a_phone(new_page, root):
    page = new_page(viewport=PHONE)
    for path in ("", "core", "core/flat_results", "core/results/1", "core/metric_trend"):
        page.goto(f"{root}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    expect(page.locator(MARKS).first).to_be_attached()
    assert 300 < page.locator(CHART).bounding_box()["width"] <= PHONE["width"]


@pytest.mark.parametrize("axes", [("x", "y"), ("y", "x")])
@pytest.mark.parametrize("measure, mark", [("pass_rate", "symbol"), ("passed", "rect")])
def test_a_chart_stacks_counts_but_never_rates(page, root, axes, measure, mark):
    """The suite shop has two runs, which share one place in this chart."""
    place, amount = axes
    chart = f"g.mark=bar&g.{place}_column=suite&g.{place}_type=ordinal"
    chart += f"&g.{amount}_column={measure}&g.{amount}_type=quantitative&g.color_column=run"
    page.goto(f"{root}/results/flat_runs#{chart}")
    expect(page.locator(f"{CHART} .role-mark.mark-{mark} > path")).to_have_count(3)
    ticks = page.locator(f"{CHART} .role-axis-label text").all_text_contents()
    highest = max(float(tick) for tick in ticks if tick[0].isdigit())
    assert highest == 0.5 if measure == "pass_rate" else highest >= 5 + 4


@pytest.mark.skipif(not IS_1, reason="Datasette 0.65 has no such dialog")
def test_the_export_dialog_of_a_later_page_downloads_every_row_and_says_so(page, root):
    page.goto(f"{root}/results/flat_results?_size=5&_next=5")
    page.get_by_role("button", name="Export data").click()
    expect(page.locator("#export-json-rows")).to_have_text("5 rows on this page")
    for note in ("#export-tsv-rows", "#export-csv-rows", "#export-page-note"):
        expect(page.locator(note)).to_be_hidden()
    with page.expect_download() as download:
        page.locator("[data-export-format=tsv]").get_by_role("button", name="Download").click()
    assert len(download.value.path().read_bytes().splitlines()) == 1 + 30


def test_a_field_is_tied_to_its_list_of_values(page, root):
    page.goto(f"{root}/results/failures")
    field = page.get_by_label("suite", exact=True)
    assert field.evaluate("field => [...field.list.options].map(o => o.value)") == ["help", "shop"]
