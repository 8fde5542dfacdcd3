"""Which samples get a caution, and which must not."""

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from reroll import bootstrap, difference, mean, proportion, quantile, trials
from reroll.stats.cautions import collecting
from reroll.stats.outcomes import warn_of_twins
from reroll.stats.tally import Tally

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def chain(rng, size):
    return lfilter([1], [1, -0.9], rng.normal(size=size))


def stratified(rng, strata, each):
    return (np.arange(strata).repeat(each) + rng.random(strata * each)) / strata


@pytest.mark.parametrize(
    ("estimate", "words"),
    [
        (lambda r: mean(chain(r, 5000)), "batch_means"),
        (lambda r: mean(trials(chain, 100_000, r)), "batch_means"),
        (lambda r: proportion(trials(lambda r, n: chain(r, n) > 0, 100_000, r)), "correlated"),
        (lambda r: difference(chain(r, 500), r.normal(size=500)), "correlated"),
        (lambda r: mean(trials(lambda r, n: r.pareto(1.1, n), 200_000, r)), "heavy tail"),
        (lambda r: quantile(r.normal(size=200), 0.999), "at least 3,688 runs"),
    ],
)
def test_a_caution_names_the_trouble_or_its_remedy(estimate, words):
    assert words in estimate(np.random.default_rng(1)).caution


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: np.sort(r.normal(size=1000)),
        lambda r: np.sort(r.random(1000) < 0.3),
        lambda r: np.sin(7 * stratified(r, 1000, 1)),
        lambda r: np.exp(stratified(r, 10, 100)),
        lambda r: np.exp(stratified(r, 20, 10)),
        lambda r: stratified(r, 2000, 1) ** 2 + r.random(2000) ** 2 < 1,
        lambda r: np.concatenate([r.normal(at, 1, n) for at, n in [(0, 313), (5, 171), (2, 97)]]),
    ],
)
def test_sorted_or_stratified_outcomes_are_not_a_chain(draw):
    cautions = [mean(draw(np.random.default_rng(seed))).caution for seed in range(40)]
    assert cautions.count(None) >= 38


def test_no_spread_gives_no_interval():
    found = mean(np.zeros(100))
    assert (found.value, found.se, found.low, found.high) == (0, None, None, None)
    assert "no spread" in found.caution


def test_pooled_tallies_have_the_skewness_of_the_whole():
    sample = np.append(np.random.default_rng(1).exponential(size=500), [0, 1, 1])
    pooled = sum(map(Tally.of, np.split(sample, [7, 200, 500])), Tally())
    assert pooled.skewness == pytest.approx(stats.skew(sample))


def test_the_bootstraps_check_draws_nothing():
    sample = np.random.default_rng(1).exponential(size=20)
    ours, theirs = np.random.default_rng(2), np.random.default_rng(2)
    assert bootstrap(sample, np.std, ours, resamples=200).caution
    stats.bootstrap((sample,), np.std, n_resamples=200, rng=theirs)
    assert ours.random() == theirs.random()


def test_only_scenarios_that_share_a_loops_variable_are_twins():
    late = {size: lambda rng: size for size in (1, 2)}  # noqa: B023
    bound = {size: lambda rng, size=size: min(size, 1) for size in (1, 2)}
    with collecting() as cautions:
        warn_of_twins(bound, [np.ones(3), np.ones(3)])
        assert not cautions
        warn_of_twins(late, [np.ones(3), np.ones(3)])
    assert "last value of the loop's variable" in cautions[0].message
