"""Queues and the corrected pass rate of a series that ran as several shards and attempts."""

import random

import pytest

from datasette_evals.analysis import agreement
from tests.pages.reading import EVALS, follow, link, read, text, texts
from tests.reviews.support import add, run_keys
from tests.support import ask, deepeval_case, imported, write_deepeval_run
from tests.web.site import Site

COMMIT = "abc1234"


def job(folder, db, *runs, start=0, **fields):
    """Imports one run for each list of cases, and returns the keys of all runs so far."""
    for hour, cases in enumerate(runs, start):
        imported(db, write_deepeval_run(folder, hour, cases, **fields), "--commit", COMMIT)
    return run_keys(db)


def cases(numbers, passes=lambda n: n % 4 > 0):
    return [deepeval_case(f"c{n}", passes(n)) for n in numbers]


def sample(db, run, numbers, passes):
    add(db, [(run, f"c{n}", "", passes(n), "", "ana") for n in numbers], "--random")


def whole_result(db, **parameters):
    return next(row for row in ask(db, "judge_agreement", **parameters) if not row["metric"])


def walk(site, page):
    """The run and the case of each result in a queue, by skipping through it."""
    while form := page.select_one("#review"):
        yield tuple(form.select_one(f"[name={name}]")["value"] for name in ("run", "case"))
        page = read(site, page.select_one("a[rel=next]")["href"])


def test_one_random_queue_mixes_every_shard_and_attempt(tmp_path, db):
    keys = job(tmp_path, db, cases(range(6)), cases(range(6, 12)), cases(range(6)))
    site = Site(db)
    queues = read(site, f"{EVALS}/review")
    (row,) = texts(queues, "#queues .lead")
    assert "18 results in 3 shards and attempts" in row
    drawn = list(walk(site, follow(site, queues, "Random sample")))
    assert len(set(drawn)) == len(drawn) == 18
    assert len({run for run, _ in drawn[:6]}) > 1
    for key in keys:  # The order is the same from any of the runs.
        address = f"{EVALS}/review?run={key}&shards=all&queue=random"
        assert list(walk(site, read(site, address))) == drawn


def test_each_model_has_queues_of_its_own(tmp_path, db):
    for start, model in ((0, "small"), (2, "large")):
        shards = cases(range(4)), cases(range(4, 8))
        job(tmp_path, db, *shards, start=start, hyperparameters={"model": model})
    rows = texts(read(Site(db), f"{EVALS}/review"), "#queues .lead")
    assert len(set(rows)) == 2
    assert all("8 results in 2 shards" in row for row in rows)


def test_the_failures_of_all_shards_leave_out_errors_that_a_second_attempt_answered(tmp_path, db):
    outage = cases(range(4), lambda n: False)
    for case in outage:
        case["metricsData"][0] |= {"error": "Rate limited", "score": None}
    job(tmp_path, db, outage, cases(range(4, 8)), cases(range(4)))
    site = Site(db)
    queues = read(site, f"{EVALS}/review")
    assert text(queues, "#queues .count") == "2"
    failures = walk(site, follow(site, queues, "Failures 2"))
    assert sorted(case for _, case in failures) == ["c0", "c4"]


def test_a_shards_list_leads_to_the_same_list_of_all_shards_and_to_its_test_cases(tmp_path, db):
    first, _ = job(tmp_path, db, cases(range(4)), cases(range(4, 8)))
    site = Site(db)
    page = follow(site, read(site, f"{EVALS}/run/{first}", status="failed"), "Review in all 2")
    assert [case for _, case in walk(site, page)] == ["c0", "c4"]
    end = read(site, f"{EVALS}/review?run={first}&status=failed&shards=all&from=end")
    assert [case["id"] for case in site.get(link(end, "Inspect")).json()] == ["c0", "c4"]


def test_a_thin_sample_of_many_shards_gives_the_rate_of_one_unsharded_run(tmp_path, db):
    """Most shards have no sampled failure, and some have no sampled result at all."""
    whole = tmp_path / "whole.db"
    job(tmp_path / "shards", db, *(cases(range(n, 240, 16)) for n in range(16)))
    job(tmp_path / "whole", whole, cases(range(240)))
    drawn = random.Random(1).sample(range(240), 24)
    assert len({n % 16 for n in drawn}) < 16
    for database in (db, whole):
        sample(database, COMMIT, drawn, lambda n: n % 3 > 0)
    figures = ("corrected", "low", "high", "uncorrected", "sampled")
    found, wanted = ([whole_result(one)[name] for name in figures] for one in (db, whole))
    assert found == wanted
    assert "among the 240 results that it judged in 16 runs" in text(
        read(Site(db), f"{EVALS}/judges"), ".corrected"
    )


def test_a_sample_of_one_shard_does_not_speak_for_the_other(tmp_path, db):
    first, _ = job(tmp_path, db, cases(range(40)), cases(range(40, 80), lambda n: False))
    sample(db, first, range(20), lambda n: n % 4 > 0)
    row = whole_result(db, run=COMMIT)
    assert (row["corrected"], row["uncorrected"], row["sampled_run"]) == (0.75, 0.75, first)
    assert "leaves out 1 other run" in text(read(Site(db), f"{EVALS}/judges"), ".corrected")


def test_a_shard_that_was_read_more_does_not_count_more(tmp_path, db):
    """The judge passes all. Reviewers pass all of one shard and none of the other."""
    keys = job(tmp_path, db, *(cases(range(n, n + 40), lambda n: True) for n in (0, 40)))
    sample(db, keys[0], range(36), lambda n: True)
    sample(db, keys[1], range(40, 44), lambda n: False)
    assert whole_result(db)["corrected"] == 0.5


def test_a_model_that_was_read_more_does_not_count_more(tmp_path, db):
    for start, model in enumerate(("small", "large")):
        passing = cases(range(40), lambda n: True)
        keys = job(tmp_path, db, passing, start=start, hyperparameters={"model": model})
    sample(db, keys[0], range(8), lambda n: True)
    sample(db, keys[1], range(5), lambda n: False)
    assert whole_result(db, run=COMMIT)["corrected"] == 0.5


@pytest.mark.parametrize("sizes", [[500, 500], [20] * 48, [900, 60, 40]])
def test_a_random_draw_is_seldom_called_uneven(sizes):
    chance = random.Random(1)
    population = [shard for shard, size in enumerate(sizes) for _ in range(size)]

    def is_even():
        drawn = chance.sample(population, 60)
        return agreement.is_evenly_drawn([(size, drawn.count(n)) for n, size in enumerate(sizes)])

    assert sum(not is_even() for _ in range(1000)) <= 25
