import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from reroll import mean, proportion, quantile
from reroll.stats.tally import Tally


def parts(estimate):
    return estimate.value, estimate.se, estimate.low, estimate.high, estimate.n


@pytest.mark.parametrize("n", [2, 3, 30, 5000])
def test_a_mean_has_students_interval(n):
    sample = np.random.default_rng(n).exponential(size=n)
    interval = stats.ttest_1samp(sample, 0).confidence_interval()
    assert parts(mean(sample)) == approx((sample.mean(), stats.sem(sample), *interval, n))


@pytest.mark.parametrize(("hits", "n"), [(0, 2), (0, 100), (1, 10), (45, 100), (7, 7), (3, 10**5)])
def test_a_proportion_has_wilsons_interval(hits, n):
    sample = np.arange(n) < hits
    interval = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert parts(proportion(sample)) == approx((hits / n, stats.sem(sample, ddof=0), *interval, n))
    assert proportion(sample).successes == hits


@pytest.mark.parametrize("n", [1, 5, 6, 100, 368, 2000])
@pytest.mark.parametrize("q", [0.01, 0.25, 0.5, 0.99])
def test_a_quantile_lies_between_the_order_statistics_that_scipy_picks(n, q):
    sample = np.random.default_rng(n).normal(size=n)
    ends = stats.quantile_test(sample, p=q).confidence_interval()
    found = quantile(sample, q)
    assert found.value == np.quantile(sample, q)
    assert [found.low, found.high] == [None if math.isnan(end) else end for end in ends]


def test_an_empty_sample_tells_nothing():
    for found in mean([], 1), proportion([], 1), quantile([], 0.5, 1):
        assert (*parts(found), found.error, found.covers) == (*[None] * 4, 0, None, None)
        assert math.isnan(float(found))


def test_one_outcome_has_no_standard_error():
    assert parts(mean([4])) == parts(quantile([4], 0.5)) == (4, None, None, None, 1)
    low = stats.binomtest(1, 1).proportion_ci(method="wilson").low
    assert parts(proportion([True])) == (1, None, approx(low), 1, 1)


def test_a_sample_with_no_spread_has_no_rounding_error():
    for found in mean([0.1] * 30, Fraction(1, 10)), quantile([0.1] * 30, 0.5, Fraction(1, 10)):
        assert (*parts(found), found.error, found.covers) == (0.1, None, None, None, 30, 0, None)


def test_an_estimate_is_compared_with_the_exact_value():
    assert (mean([1, 2, 3], 3).error, mean([1, 2, 3], 3).covers) == (-1, True)
    assert (mean([1, 2, 3], 5).covers, mean([1, 2, 3]).covers) == (False, None)


@pytest.mark.parametrize(
    "sample", [(1, 2, 3), range(1, 4), iter([1, 2, 3]), np.uint8([1, 2, 3]), [Fraction(3, 2), 2.5]]
)
def test_a_sample_may_be_any_run_of_numbers(sample):
    assert mean(sample).value == 2


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (mean, ([1, math.nan],), "NaN"),
        (mean, ([1, None],), "missing"),
        (mean, ([[1, 2], [3, 4]],), "one outcome for each trial"),
        (proportion, ([0, 0.5, 1],), "true-or-false"),
        (quantile, ([1, 2], 95), "between 0 and 1"),
        (quantile, (Tally.of([1, 2]), 0.5), "whole sample"),
    ],
)
def test_a_sample_that_would_be_misread_is_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@given(
    st.lists(st.integers(-50, 50), min_size=1) | st.lists(st.booleans(), min_size=1),
    st.lists(st.integers(0, 20)),
)
def test_tallies_of_the_parts_pool_to_the_tally_of_the_whole(sample, cuts):
    pieces = (sample[a:b] for a, b in pairwise([0, *sorted(cuts), None]))
    pooled = sum(map(Tally.of, pieces), Tally())
    assert (pooled.n, pooled.mean) == (len(sample), approx(np.mean(sample)))
    assert pooled.squares == approx(np.var(sample) * len(sample))
    assert pooled.successes == (sum(sample) if set(sample) <= {0, 1} else None)


def test_a_large_offset_does_not_swamp_the_spread():
    pooled = Tally.of([1e9 + 1, 1e9 + 2]) + Tally.of([1e9 + 3, 1e9 + 4])
    assert pooled.squares == 5
