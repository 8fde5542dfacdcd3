"""`fit` against closed forms and SciPy's own tests, and its plots."""

import pickle

import numpy as np
import pint
import pytest
from matplotlib.figure import Figure
from scipy import stats

from reroll import fit, plots
from reroll.stats.cautions import collecting
from reroll.stats.measurements import goodness
from reroll.stats.measurements.likelihood import Model
from reroll.stats.measurements.observations import Observations

BORES = np.random.default_rng(1).normal(80, 0.03, 30)
LIVES = np.random.default_rng(2).exponential(500, 40)
STOPS = np.random.default_rng(3).uniform(200, 1200, 40)
CENSORED = stats.CensoredData.right_censored(np.minimum(LIVES, STOPS), LIVES > STOPS)


@pytest.fixture
def rng():
    with collecting():
        yield np.random.default_rng(0)


def test_a_normal_fit_has_the_t_and_chi_squared_intervals(rng):
    found, s = fit(BORES, stats.norm, rng), BORES.std(ddof=1)
    loc, scale = found.params.values()
    assert (loc.value, scale.value) == pytest.approx((BORES.mean(), BORES.std()))
    exact = stats.t.interval(0.95, 29, BORES.mean(), stats.sem(BORES))
    assert (loc.low, loc.high) == pytest.approx(exact, abs=0.15 * loc.se)
    exact = s * np.sqrt(29 / stats.chi2.ppf([0.975, 0.025], 29))
    assert (scale.low, scale.high) == pytest.approx(exact, rel=0.02)
    assert found.aic == pytest.approx(4 - 2 * found.distribution.logpdf(BORES).sum())
    assert found.caution is None
    assert pickle.loads(pickle.dumps(found)).distribution.std() == scale.value


def test_the_p_value_allows_for_the_fitting(rng, monkeypatch):
    monkeypatch.setattr(goodness, "ENOUGH_WORSE", 500)
    sample = np.random.default_rng(5).gamma(6, size=40)
    theirs = stats.goodness_of_fit(stats.norm, sample, statistic="ad", rng=1).pvalue
    assert fit(sample, stats.norm, rng).p_value == pytest.approx(theirs, abs=0.05)
    params = np.array([sample.mean(), sample.std(ddof=1)])
    distance = goodness._distance(Model(stats.norm, {}), Observations.of(sample), params)
    assert 40 * distance == pytest.approx(stats.anderson(sample, method="interpolate").statistic)


@pytest.mark.slow
def test_a_censored_exponential_has_the_total_time_over_the_failures(rng):
    found = fit(CENSORED, stats.expon, rng, loc=0)
    total, failures = np.minimum(LIVES, STOPS).sum(), (LIVES <= STOPS).sum()
    [scale] = found.params.values()
    assert scale.value == pytest.approx(total / failures, rel=1e-3)
    exact = total / stats.gamma.ppf([0.975, 0.025], failures)
    assert (scale.low, scale.high) == pytest.approx(exact, rel=0.03)
    assert found.p_value > 0.05


@pytest.mark.slow
def test_values_known_only_within_ranges_are_fitted_as_scipy_fits_them(rng):
    x = np.random.default_rng(4).normal(5, 1.5, 60)
    middle = np.floor(x[(x > 3) & (x < 7)])
    ranges = np.column_stack([middle, middle + 1])
    sample = stats.CensoredData(left=[3] * sum(x <= 3), right=[7] * sum(x >= 7), interval=ranges)
    found = fit(sample, stats.norm, rng)
    assert [e.value for e in found.params.values()] == pytest.approx(stats.norm.fit(sample), 1e-3)
    assert found.caution is None
    plots.qq(ax := Figure().add_subplot(), found)
    assert ax.lines[0].get_ydata().tolist() == [3, 4, 5, 6, 7]
    shares = found.distribution.cdf(ax.lines[0].get_xdata())
    assert shares == pytest.approx([(x <= end).mean() for end in range(3, 8)])


@pytest.mark.slow
def test_a_wrong_family_is_found_out_under_censoring(rng, monkeypatch):
    monkeypatch.setattr(goodness, "MOST_SAMPLES", 99)
    lives = 500 * np.random.default_rng(1).weibull(4, 40)
    sample = stats.CensoredData.right_censored(np.minimum(lives, STOPS), lives > STOPS)
    assert "do not follow the fitted expon" in fit(sample, stats.expon, rng, loc=0).caution


@pytest.mark.parametrize("family", [stats.gamma, stats.lognorm])
def test_the_size_of_the_unit_changes_nothing(family):
    large, small = (fit(LIVES * k, family, np.random.default_rng(1), loc=0) for k in (1, 1e-12))
    assert small.params["scale"].high == pytest.approx(large.params["scale"].high * 1e-12, 1e-6, 0)
    assert small.p_value == large.p_value


def test_a_uniform_fit_ends_at_the_extremes_and_may_reach_past_them(rng):
    sample = rng.uniform(1e4, 1e4 + 0.01, 30)
    found = fit(sample, stats.uniform, rng)
    assert found.distribution.support() == pytest.approx((sample.min(), sample.max()), abs=1e-9)
    assert found.params["loc"].low < 1e4 < found.params["loc"].high


def test_parameters_keep_the_unit(rng):
    u = pint.UnitRegistry()
    found = fit(u.Quantity(BORES, "degC"), stats.norm, rng, loc=u.Quantity(353.15, "K"))
    assert found.fixed == pytest.approx({"loc": 80})
    assert found.params["scale"].units == u.delta_degC


@pytest.mark.parametrize(
    ("sample", "family", "words"),
    [
        (BORES[:6], stats.norm, "too few to check the fit"),
        (LIVES, stats.norm, "do not follow the fitted norm"),
        (np.random.default_rng(1).normal(size=99).cumsum() % 99, stats.norm, "correlated"),
        pytest.param(LIVES, stats.lognorm, "as with loc=0", marks=pytest.mark.slow),
    ],
)
def test_a_doubtful_fit_has_a_caution_on_each_parameter(rng, sample, family, words):
    found = fit(sample, family, rng)
    assert all(words in each.caution for each in (found, *found.params.values()))


@pytest.mark.parametrize(
    ("sample", "family", "fixed", "words"),
    [
        (BORES, stats.norm(0, 1), {}, "a family without its parameters"),
        (BORES, stats.poisson, {}, "a continuous family"),
        (BORES, stats.norm, {"floc": 0}, "norm has no `floc`; it has loc, scale"),
        (BORES, stats.norm, {"loc": 0, "scale": 1}, "nothing to fit"),
        ([3, 3, 3], stats.norm, {}, "at least 3 different measurements"),
        ([], stats.norm, {}, "and has 0"),
        ([1, 2, 3, np.nan], stats.norm, {}, "NaN"),
        ([-1, 2, 3, 4], stats.lognorm, {"loc": 0}, "from -1 to 4"),
        ([-1, 2, 3, 4], stats.weibull_min, {"loc": 0}, "from -1 to 4"),
        ([0, 2, 3, 40], stats.weibull_min, {"loc": 0}, "from 0 to 40"),
    ],
)
def test_what_cannot_be_fitted_is_refused(rng, sample, family, fixed, words):
    with pytest.raises((TypeError, ValueError), match=words):
        fit(sample, family, rng, **fixed)


def test_the_plots_draw_the_measurements_and_the_fit(rng):
    found = fit(BORES, stats.norm, rng)
    density, quantiles = Figure().subplots(2)
    plots.fit(density, found)
    x, y = density.lines[0].get_data()
    assert y == pytest.approx(stats.norm.pdf(x, BORES.mean(), BORES.std()))
    plots.qq(quantiles, found)
    x, y = quantiles.lines[0].get_data()
    assert y.tolist() == sorted(BORES)
    assert x == pytest.approx(found.distribution.ppf((np.arange(30) + 0.5) / 30))


def test_censored_measurements_are_drawn_as_kaplan_and_meiers_curve(rng, monkeypatch):
    monkeypatch.setattr(goodness, "MOST_SAMPLES", 1)
    plots.fit(ax := Figure().add_subplot(), fit(CENSORED, stats.expon, rng, loc=0))
    heights, edges, _ = ax.patches[0].get_data()
    assert heights[1:] == pytest.approx(stats.ecdf(CENSORED).cdf.evaluate(edges[1:-1]))
