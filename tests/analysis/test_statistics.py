import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.proportion import proportion_confint

from datasette_evals.analysis import statistics

counts = st.integers(0, 30) | st.integers(0, 50_000)


@given(counts, counts)
@example(1, 0)
@example(0, 1)
def test_wilson_interval(passed, failed):
    rate = statistics.pass_rate(passed, passed + failed)
    if not passed + failed:
        assert (rate.value, rate.low, rate.high) == (None, None, None)
        return
    expected = proportion_confint(passed, passed + failed, method="wilson")
    assert (rate.low, rate.high) == pytest.approx(expected, abs=1e-12)
    assert 0 <= rate.low <= rate.value <= rate.high <= 1


@given(counts, counts)
@example(0, 0)
@example(1, 0)
@example(6, 0)
@example(5000, 5200)
@example(50_000, 49_999)
def test_mcnemar(regressed, fixed):
    expected = reference_mcnemar([[0, regressed], [fixed, 0]], exact=True).pvalue
    assert statistics.mcnemar(regressed, fixed) == pytest.approx(expected, rel=1e-7, abs=1e-200)


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=60), st.sampled_from([1, 300]))
def test_paired_interval(thousandths, copies):
    differences = [value / 1000 for value in thousandths] * copies
    change = statistics.mean_change(differences)
    if len(set(differences)) == 1:
        assert (change.low, change.high) == pytest.approx((differences[0], differences[0]))
        return
    reference = stats.ttest_1samp(differences, 0)
    assert (change.low, change.high) == pytest.approx(reference.confidence_interval(), abs=1e-8)
    assert change.p_value == pytest.approx(reference.pvalue, rel=1e-6, abs=1e-7)


def test_one_difference_has_no_interval():
    assert statistics.mean_change([0.5]) == statistics.MeanChange(0.5, None, None, None)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 400), st.integers(1, 4000))
def test_fisher(hits, misses, other_hits, other_misses):
    table = [[hits, misses], [other_hits, other_misses]]
    population = sum(map(sum, table))
    chance = statistics.chance_of_at_least(hits, hits + misses, hits + other_hits, population)
    assert chance == pytest.approx(stats.fisher_exact(table, "greater").pvalue, rel=1e-7)


@given(st.integers(0, 3000), st.integers(5, 19))
def test_largest_likely_count(seen, periods):
    expected = stats.nbinom.ppf(0.995, seen + 0.5, periods / (periods + 1))
    assert statistics.largest_likely_count(seen, periods, 0.005) == math.floor(expected)
