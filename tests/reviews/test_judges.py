"""How far a judge agrees with people, against published figures and other libraries."""

import csv
import random
from statistics import fmean

import pytest

from benchmarks.judge_simulation import simulate
from datasette_evals.analysis import agreement
from datasette_evals.analysis.agreement import Confusion, Stratum
from tests.reviews.support import add, outcomes, run_keys
from tests.support import ROOT, ask, deepeval_case, imported, write_deepeval_run

LLMBAR = ROOT.parent / "shared" / "judges" / "llmbar.csv"
# Answers, agreements and scikit-learn's kappa, as published with the data.
PUBLISHED = {
    "GPT-4": (419, 347, 0.6565),
    "ChatGPT": (419, 170, -0.1837),
    "LLaMA2": (418, 185, -0.1143),
    "PaLM2": (415, 285, 0.3739),
}


@pytest.fixture(scope="module")
def llmbar():
    if not LLMBAR.exists():
        pytest.skip("LLMBar's labels are not beside this checkout")
    with LLMBAR.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_published_table_is_reproduced(llmbar, db, tmp_path):
    cases = [
        deepeval_case(
            row["case"],
            metricsData=[
                {"name": judge, "success": row[judge] == "1", "score": int(row[judge])}
                for judge in PUBLISHED
                if row[judge]
            ],
        )
        for row in llmbar
    ]
    (run,) = run_keys(imported(db, write_deepeval_run(tmp_path, 0, cases)))
    add(
        db, [(run, row["case"], j, row["human"], "", "LLMBar") for row in llmbar for j in PUBLISHED]
    )
    found = {
        row["metric"]: (row["reviewed"], round(row["agreement"] * row["reviewed"]), row["kappa"])
        for row in ask(db, "judge_agreement")
    }
    assert found == PUBLISHED


@pytest.mark.parametrize("judge", PUBLISHED)
def test_the_interval_is_narrow_and_holds_the_truth(llmbar, judge):
    pairs = [(row[judge] == "1", row["human"] == "1") for row in llmbar if row[judge]]
    width, coverage = simulate(pairs, reviews=100, trials=2000)
    assert coverage >= 0.93
    assert judge != "GPT-4" or width <= 0.14


@pytest.mark.parametrize("reviews", [30, 100])
@pytest.mark.parametrize("counts", [(900, 70, 20, 10), (950, 20, 5, 25), (970, 0, 30, 0)])
def test_it_holds_where_failures_are_rare(counts, reviews):
    kinds = [(True, True), (False, False), (True, False), (False, True)]
    pairs = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
    assert simulate(pairs, reviews, trials=1000)[1] >= 0.93


def test_a_census_is_exact_and_an_unread_stratum_could_be_anything():
    census = agreement.corrected_rate([Stratum(True, 8, 8, 6), Stratum(False, 2, 2, 1)])
    assert (census.value, census.low, census.high) == pytest.approx((0.7, 0.7, 0.7))
    half = agreement.corrected_rate([Stratum(True, 8, 0, 0), Stratum(False, 2, 2, 1)])
    assert (half.value, half.low, half.high) == pytest.approx((0.9, 0.1, 0.9))


def test_both_kappas_are_those_of_statsmodels():
    from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

    assert Confusion(30, 12, 5, 9).kappa == pytest.approx(cohens_kappa([[30, 5], [9, 12]]).kappa)
    votes = [(2, 0)] * 11 + [(1, 1)] * 4 + [(0, 2)] * 6
    assert agreement.between_reviewers(votes).kappa == pytest.approx(fleiss_kappa(votes))
    assert Confusion(both_pass=7).kappa is None


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_between_scores_agrees_more_than_the_best(seed):
    chance, lower_is_better = random.Random(seed), seed % 2 == 1
    scores = [(chance.randrange(11) / 10, chance.random() < 0.5) for _ in range(30)]

    def agreeing(cut):
        return sum((v <= cut if lower_is_better else v >= cut) == good for v, good in scores)

    best = agreement.best_threshold(scores, lower_is_better, 0.5)
    cuts = [value + 0.05 for value in sorted({value for value, _ in scores})[:-1]]
    assert best.agreement.passed == agreeing(best.value) == max(map(agreeing, cuts))


@pytest.fixture
def lenient(db, tmp_path):
    """200 cases that score n / 200. The judge passes from 0.5 on, and people from 0.7 on."""
    cases = [deepeval_case(f"c{n}", n >= 100, score=n / 200) for n in range(200)]
    for hour in (0, 1):
        write_deepeval_run(tmp_path / "runs", hour, cases)
    first, _ = run_keys(imported(db, tmp_path / "runs"))

    def review(numbers, *options):
        add(db, [(first, f"c{n}", "Quality", n >= 140, "", "ana") for n in numbers], *options)
        (row,) = ask(db, "judge_agreement")
        return row

    return review


def test_only_a_random_sample_corrects_the_pass_rate(lenient, db):
    assert lenient(range(100, 140))["corrected"] is None
    sampled = lenient(range(0, 200, 4), "--random")
    assert (sampled["uncorrected"], sampled["corrected"], sampled["sampled"]) == (0.5, 0.3, 50)
    assert sampled["low"] < 0.3 < sampled["high"]
    picked = lenient(range(150, 200))
    for column in ("corrected", "low", "high"):
        assert picked[column] == sampled[column]
    # The second run shows the same reviews, but they were not drawn from it.
    (later,) = ask(db, "judge_agreement", run=run_keys(db)[1])
    assert (later["reviewed"], later["corrected"]) == (picked["reviewed"], None)


def test_an_answer_that_recurs_counts_once(lenient):
    row = lenient(range(200))
    counts = [row[name] for name in ("both_pass", "both_fail", "missed_failures", "false_alarms")]
    assert (row["reviewed"], counts, row["agreement"]) == (200, [60, 100, 40, 0], 0.8)
    assert 0.695 < row["best_threshold"] <= 0.7


def test_the_estimate_is_unbiased():
    chance = random.Random(1)
    truths = {True: [True] * 70 + [False] * 30, False: [True] * 10 + [False] * 40}
    everything = [(judge, good) for judge, goods in truths.items() for good in goods]

    def estimate():
        sample = chance.sample(everything, 40)
        reads = {judge: [good for said, good in sample if said == judge] for judge in truths}
        strata = [Stratum(j, len(truths[j]), len(read), sum(read)) for j, read in reads.items()]
        return agreement.corrected_rate(strata).value

    assert fmean(estimate() for _ in range(2000)) == pytest.approx(80 / 150, abs=0.005)


@pytest.mark.parametrize(
    ("tool", "said", "outcome"),
    [
        ("FFP", {"a": "pass"}, "partly-overruled"),
        ("FFP", {"a": "pass", "b": "pass"}, "overruled"),
        ("FFP", {"a": "pass", "b": "pass", "c": "fail"}, "partly-overruled"),
        ("FFP", {"": "fail", "c": "fail"}, "partly-overruled"),
        ("FFP", {"a": "fail"}, "confirmed"),
        ("FFP", {"c": "pass"}, "noted"),
        ("PPP", {"c": "fail"}, "overruled"),
        ("PPP", {"a": "pass", "b": "pass", "c": "pass"}, "confirmed"),
    ],
)
def test_a_result_is_overruled_only_if_its_own_verdict_is(db, tmp_path, tool, said, outcome):
    metrics = [
        deepeval_case("", mark == "P", metric=name)["metricsData"][0]
        for name, mark in zip("abc", tool, strict=True)
    ]
    case = deepeval_case("case", "F" not in tool, metricsData=metrics)
    (run,) = run_keys(imported(db, write_deepeval_run(tmp_path, 0, [case])))
    add(db, [(run, "case", metric, verdict, "", "ana") for metric, verdict in said.items()])
    assert outcomes(db, run) == {"case": outcome}


@pytest.mark.parametrize("metric", ["toxicity", "zeta"])
def test_a_score_with_no_verdict_gets_a_threshold_in_the_right_direction(db, tmp_path, metric):
    lines = [f"c{n},Q{n},A{n},{n / 10}" for n in range(10)]
    (tmp_path / "t.csv").write_text("\n".join([f"id,input,output,{metric}", *lines]))
    (run,) = run_keys(imported(db, tmp_path / "t.csv", f"--column=score={metric}"))
    add(db, [(run, f"c{n}", metric, n <= 2, "", "ana") for n in range(10)])
    (row,) = ask(db, "judge_agreement")
    assert (row["reviewed"], row["best_threshold"]) == (0, 0.25)
