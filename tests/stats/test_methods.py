import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import reroll
from reroll import (
    batch_means,
    bootstrap,
    difference,
    mean,
    proportion,
    quantile,
    ratio,
    runs_needed,
    sensitivity,
    warmup_length,
)
from reroll.compute.serialise import to_json
from reroll.stats.calibration import calibrate
from reroll.stats.estimators import chance_of_at_most, t_interval
from reroll.stats.tally import Tally
from support import build

X, Y = np.random.default_rng(1).exponential(size=(2, 40))


def ends(estimate):
    return estimate.low, estimate.high


def test_any_level_gives_scipys_interval_and_only_an_unusual_one_is_recorded():
    assert ends(mean(X, level=0.8)) == approx(stats.ttest_1samp(X, 0).confidence_interval(0.8))
    wilson = stats.binomtest(int(sum(X > 1)), 40).proportion_ci(0.8, "wilson")
    assert ends(proportion(X > 1, level=0.8)) == approx(wilson)
    assert ends(quantile(X, 0.5, level=0.8)) == tuple(
        stats.quantile_test(X).confidence_interval(0.8)
    )
    assert to_json(mean(X, level=0.8))["level"] == 0.8
    assert list(to_json(mean([1, 2, 3]))) == ["value", "n", "se", "low", "high", "exact"]
    with pytest.raises(ValueError, match="between 0 and 1"):
        mean(X, level=95)


def test_a_constant_moves_an_estimate_as_it_would_the_sample():
    moved = 3 - np.int64(60) * mean(X, Fraction(1, 7)) / 2
    direct = mean(3 - 30 * X)
    assert (moved.value, moved.se, *ends(moved)) == approx((direct.value, direct.se, *ends(direct)))
    assert moved.exact == Fraction(-9, 7)
    assert abs(-mean(X)) == sum([mean(X)]) == mean(X)
    assert abs(mean([-2, 1])).low == 0
    assert sorted([mean([5, 6]), 3, mean([0, 2])]) == [mean([0, 2]), 3, mean([5, 6])]
    with pytest.raises(TypeError, match=r"difference.*ratio"):
        mean(X) - mean(Y)


def test_masked_outcomes_are_left_out_and_missing_ones_are_named():
    masked = np.ma.masked_invalid([1, 2, math.nan, 6])
    assert mean(masked) == mean([1, 2, 6])
    assert difference(masked, [0, 0, 9, 0], paired=True) == mean([1, 2, 6])
    with pytest.raises(ValueError, match=r"`b` .* None at position 1"):
        difference([1, 2], [3, None])
    pd = pytest.importorskip("pandas")
    with pytest.raises(ValueError, match="<NA> at position 2"):
        mean([1, 2, pd.NA])


def test_rounding_dust_does_not_defeat_covers():
    dusty = t_interval(Tally.of([0.1 * 3] * 10), Fraction(3, 10))
    assert dusty.covers
    assert (dusty - 0.3).covers
    assert not t_interval(Tally.of([0.3000001] * 10), Fraction(3, 10)).covers


def test_a_difference_has_scipys_intervals():
    welch = stats.ttest_ind(X, Y[:9], equal_var=False).confidence_interval(0.9)
    assert ends(difference(X, Y[:9], level=0.9)) == approx(welch)
    assert ends(difference(X, Y, paired=True)) == approx(
        stats.ttest_rel(X, Y).confidence_interval()
    )


def test_a_ratio_has_the_variance_of_the_delta_method():
    gradient = np.array([1 / Y.mean(), -X.mean() / Y.mean() ** 2])
    se = math.sqrt(gradient @ np.cov(X, Y) @ gradient / 40)
    assert ends(ratio(X, Y)) == approx(stats.t.interval(0.95, 39, X.sum() / Y.sum(), se))


def test_batch_means_are_a_t_interval_of_the_batches():
    series = np.random.default_rng(2).normal(size=1107)
    means = [series[start : start + 50].mean() for start in range(107, 1107, 50)]
    assert ends(batch_means(series, 100)) == approx(
        stats.ttest_1samp(means, 0).confidence_interval()
    )


def test_the_warm_up_is_that_of_mser_by_brute_force():
    runs = np.random.default_rng(3).normal(size=(4, 1000)) + 9 * np.exp(-np.arange(1000) / 30)
    groups = runs.mean(axis=0).reshape(-1, 5).mean(axis=1)
    best = min(range(101), key=lambda cut: groups[cut:].var() / (200 - cut))
    assert warmup_length(runs) == warmup_length(runs.mean(axis=0) + 1e6) == 5 * best > 50
    assert warmup_length(runs).caution is None


def test_a_bootstrap_is_scipys():
    theirs = stats.bootstrap((X,), np.std, rng=np.random.default_rng(4))
    assert ends(bootstrap(X, np.std, np.random.default_rng(4))) == approx(
        theirs.confidence_interval
    )


@pytest.mark.parametrize("wanted", [0.05, 0.6])
def test_the_runs_needed_are_the_fewest_that_will_do(wanted):
    runs = np.arange(2, 5000)
    widths = stats.t.ppf(0.95, runs - 1) * X.std(ddof=1) / np.sqrt(runs)
    assert runs_needed(mean(X, level=0.9), wanted) == runs[widths <= wanted][0]


def test_sensitivities_are_rank_correlations_largest_first():
    output = X - 5 * Y
    found = sensitivity({"x": X, "y": Y}, output)
    assert list(found) == ["y", "x"]
    assert found["y"].value == approx(np.corrcoef(stats.rankdata([Y, output], axis=1))[0, 1])


def test_a_sensitivity_with_ties_is_scipys_to_the_last_bit():
    tied, output = X.round(1), X - 5 * Y
    assert sensitivity({"x": tied}, output)["x"].value == stats.spearmanr(tied, output).statistic


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: difference([1], X), "fewer than two"),
        (lambda: ratio(X, Y - Y.mean()), "may be zero"),
        (lambda: batch_means(np.random.default_rng(5).normal(size=2000).cumsum()), "correlated"),
        (lambda: batch_means(X, 100), "cannot fill"),
        (lambda: warmup_length(np.arange(1000)), "still drifting"),
        (
            lambda: warmup_length(X[:8, None] + Y[:8, None] / 9 * np.arange(500) + np.arange(500)),
            "still drifting",
        ),
        (lambda: bootstrap(X, max, np.random.default_rng(1), resamples=200), "both sides"),
        (lambda: bootstrap([2] * 20, np.mean, np.random.default_rng(1)), "do not vary"),
        (lambda: runs_needed(mean(X[:3]), 0.1), "rough idea"),
        (lambda: sensitivity({"x": [1] * 40}, Y)["x"], "never changes"),
    ],
)
def test_a_sample_that_cannot_support_a_method_gets_a_caution(call, reason):
    with pytest.warns(RuntimeWarning, match=reason) as caught:
        found = call()
    assert [warning.filename for warning in caught] == [__file__]
    assert reason in pickle.loads(pickle.dumps(found)).caution


def test_a_caution_is_a_build_warning_at_the_users_line(project):
    code = """
        import reroll
        @reroll.result
        def wait():
            return 60 * reroll.batch_means(range(1000))
        def rate():
            return reroll.ratio([1, 2], [-1, 2])
    """
    config = project.assignment("{{ wait.caution }}; {{ rate().caution }}.", code)
    report = build(config, "html")
    assert [(fault.place.line, fault.message[:5]) for fault in report.warnings] == [
        (4, "batch"),
        (6, "ratio"),
    ]
    assert b"the batches are still correlated" in report.data


ESTIMATORS = {
    "ratio": lambda rng, off: ratio(rng.poisson(4, 10), rng.uniform(0.4, 1.6, 10), 4 * off),
    "deviation": lambda rng, off: (
        60 * bootstrap(rng.normal(size=12), np.std, rng, off, resamples=100)
    ),
    "batches": lambda rng, off: batch_means(
        rng.normal(1, 1, 400) - (np.arange(400) < 5), exact=off
    ),
    "quantile": lambda rng, off: (
        1 - 60 * quantile(rng.exponential(size=200), 0.99, off * math.log(100))
    ),
}


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(("off", "biased"), [(1, False), (1.15, True)])
def test_a_natural_bias_passes_a_sweep_and_a_wrong_answer_fails(name, off, biased):
    rng = np.random.default_rng(6)
    assert calibrate([ESTIMATORS[name](rng, off) for _ in range(400)], 1).biased == biased


@pytest.mark.parametrize(("hits", "biased"), [(0, False), (3, True)])
def test_a_scaled_rare_event_is_judged_past_two_billion_trials(hits, biased):
    n = 10**10
    estimate = 100 * reroll.proportion(Tally(n, hits / n, hits, hits), 1e-12)
    one_more = 100 * reroll.proportion(Tally(n, (hits + 1) / n, hits + 1, hits + 1), 1e-12)
    assert calibrate([estimate] * 49 + [one_more], 1).biased == biased
    assert chance_of_at_most(hits, n, 2e-10) == approx(stats.poisson.cdf(hits, 2))
