"""The leaderboard's page."""

import pytest

from tests.browser import PHONE
from tests.pages.reading import EVALS, follow, link, read, text, texts
from tests.reviews.support import add, run_keys

PAGE = f"{EVALS}/leaderboard"
# Each model passes the cases below a number, at a cost.
MODELS = {"<i>large</i>": (18, 0.01), "small": (17, 0.001), "poor": (5, 0.002)}


@pytest.fixture
def site(table_site):
    lines = [
        f"c{n:02},Question {n},{model} says {n},{model},{n < passes},{cost},{n / 100}"
        for model, (passes, cost) in MODELS.items()
        for n in range(20)
    ]
    return table_site("\n".join(["id,input,output,model,passed,cost_usd,toxicity", *lines]))


def test_it_names_the_best_and_the_cheapest_that_is_not_clearly_behind(site):
    page = follow(site, read(site, EVALS), "Leaderboard")
    assert texts(page, ".banner b") == ["<i>large</i>", "small"]
    assert "$1.00 against $10.00" in text(page, ".banner")
    assert texts(page, ".standing .verdict") == ["Best", "Not clearly behind", "Behind"]
    assert texts(page, ".dot.frontier .centred") == ["2", "1"]
    large, small, poor = (circle.attrs for circle in page.select(".dot circle")[::-1])
    assert sorted((large, small, poor), key=lambda dot: float(dot["cx"][:-1])) == [
        small,
        poor,
        large,
    ]
    assert sorted((poor, small, large), key=lambda dot: float(dot["cy"][:-1])) == [
        large,
        small,
        poor,
    ]
    assert not page.select("i")
    assert follow(site, page, "lost 13, won 0").select_one("#regressed")


def test_answers_stand_side_by_side_and_can_be_narrowed_to_where_they_differ(site):
    page = follow(site, read(site, PAGE), "Only where they differ")
    assert texts(page, "#cases a.name") == [f"c{n:02}" for n in range(5, 18)]
    assert texts(page, "#cases tbody tr:first-child .why") == [f"{m} says 5" for m in MODELS]
    fewer = read(site, page.select(".remove a")[2]["href"])
    assert texts(fewer, "#cases a.name") == ["c17"]
    assert texts(follow(site, fewer, "poor"), "#ranking a.name") == list(MODELS)


def test_equal_scores_tie(site):
    page = follow(site, read(site, PAGE), "toxicity")
    assert texts(page, ".standing .verdict") == ["Best"] * 3


@pytest.mark.parametrize(
    ("query", "status", "advice"),
    [
        ("metric=none", 400, "They share: "),
        ("against=size", 400, "one of cost"),
        ("suite=none", 404, "No suite is named"),
        ("run=none", 404, "No run has the key"),
        ("page=9", 404, "no page 9"),
    ],
)
def test_a_wrong_address_gets_advice(site, query, status, advice):
    response = site.get(f"{PAGE}?{query}")
    assert (response.status_code, advice in response.text) == (status, True)


def test_every_suite_of_the_samples_has_a_leaderboard(samples):
    suites = [option["value"] for option in read(samples, PAGE).select("[name=suite] option")][1:]
    assert len(suites) > 10
    for suite in suites:
        assert read(samples, PAGE, suite=suite).select_one(".banner, .empty")


def test_the_links_to_the_queries_keep_the_chosen_series(site):
    fewer = read(site, read(site, PAGE).select(".remove a")[0]["href"])
    rows = site.get(link(fewer.select_one("#ranking"), "JSON") + "&_shape=array").json()
    assert [(row["variant"], row["pass_rate"]) for row in rows] == [("small", 0.85), ("poor", 0.25)]
    assert site.get(link(fewer, "case_health")).status_code == 200


def test_many_series_with_long_names_stay_apart_and_the_page_stays_small(table_site):
    heavy = "<x-evil>é&語 " * 100
    lines = [
        f"{n} {heavy},{heavy},{heavy[:200]} v{model},{(n + model) % 3 > 0},{model},{heavy}"
        for model in range(20)
        for n in range(10)
    ]
    site = table_site("\n".join(["input,output,model,passed,cost_usd,reason", *lines]))
    page = read(site, PAGE)
    assert len(set(texts(page, "#ranking a.name"))) == 20
    assert not page.select("x-evil")
    assert len(site.get(PAGE).content) < 200_000


def test_a_review_stands_beside_its_answer(table_site, tmp_path):
    site = table_site("id,input,output,model,passed\nc,Q,A,small,0\nc,Q,B,large,1")
    (run,) = run_keys(tmp_path / "results.db")
    add(
        tmp_path / "results.db",
        [(run, "c", "small", "pass")],
        header=("run", "case", "variant", "verdict"),
    )
    assert texts(read(site, PAGE), "#cases td.failed .chip.review") == ["overruled"]
    for review, cases in (("overruled", 1), ("confirmed", 0)):
        assert len(read(site, PAGE, review=review).select("#cases tbody tr")) == cases


@pytest.mark.parametrize("screen", [{}, {"viewport": PHONE}])
def test_from_the_leaderboard_to_an_answer_in_a_browser(site, tmp_path, serve, new_page, screen):
    page = new_page(**screen)
    page.goto(serve(tmp_path / "results.db") + PAGE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_label("Leave out poor").click()
    page.get_by_text("Only where they differ").click()
    page.wait_for_url("**only=differing**")
    page.locator("#cases .status.failed").click()
    page.wait_for_url("**/result?**")
    assert "small says 17" in page.locator("main").inner_text()
