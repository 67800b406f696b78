"""Pages about a job that ran in shards, one of which is all that a run's page lists."""

import pytest

from datasette_evals.web.pages.charts import Chart, Point
from tests.pages.reading import EVALS, follow, listed, read, text, texts
from tests.reviews.support import add
from tests.support import deepeval_case, imported, write_deepeval_run
from tests.web.site import Site


@pytest.fixture
def site(tmp_path, db):
    """The second commit breaks cases 0 to 4: three in one shard and two in the other."""
    for job, commit in enumerate(("aaaaaaa", "bbbbbbb")):
        for shard in (0, 1):
            cases = [
                deepeval_case(f"c{n}", not job or n > 4, reason="The answer is off topic.")
                for n in range(shard, 12, 2)
            ]
            write_deepeval_run(tmp_path / commit, 2 * job + shard, cases)
        imported(db, tmp_path / commit, "--commit", commit, "--branch", "main")
    add(db, [("bbbbbbb", f"c{n}", "", False, "", "ana") for n in range(5)])
    return Site(db)


def test_a_theme_leads_to_its_results_in_every_shard(site):
    comparison = read(site, f"{EVALS}/compare")
    assert texts(comparison, ".theme .size") == ["5"]
    first = follow(site, comparison, "The answer is off topic")
    second = read(site, first.select_one("#elsewhere a")["href"])
    assert text(first, "#elsewhere a").startswith(f"{len(listed(second))} more results")
    assert sorted(listed(first) + listed(second)) == ["c0", "c1", "c2", "c3", "c4"]


def test_a_job_of_several_models_leads_each_comparison_with_its_causes(tmp_path):
    reasons = {"small": "The answer is off topic.", "large": "The answer stops half way."}
    for job, commit in enumerate(("aaaaaaa", "bbbbbbb")):
        for hour, (model, reason) in enumerate(reasons.items(), 2 * job):
            cases = [deepeval_case(f"c{n}", not job or n > hour, reason=reason) for n in range(9)]
            write_deepeval_run(tmp_path / commit, hour, cases, hyperparameters={"model": model})
        imported(tmp_path / "results.db", tmp_path / commit, "--commit", commit, "--branch", "main")
    page = read(Site(tmp_path / "results.db"), f"{EVALS}/compare")
    assert texts(page, ".theme h3") == ["The answer stops half way", "The answer is off topic"]
    assert texts(page, ".theme .size") == ["4", "3"]


def test_the_overview_counts_the_shards_reviews_together(site):
    assert texts(read(site, EVALS), "#suites .chip.review") == ["5 confirmed"]


def test_an_outage_does_not_flatten_a_trend():
    rates = [(0.7, False), (0.05, True), (0.9, False)]
    chart = Chart("", [Point(n, rate, "", "", aside) for n, (rate, aside) in enumerate(rates)], 3)
    assert (chart.low, chart.high, chart.y(0.05)) == (0.7, 0.9, 100)
