"""How an estimate behaves over many seeds: its bias, and its interval's coverage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reroll.stats.estimates import (
    ROUNDING,
    Approximate,
    Estimate,
    Quantile,
    Ratio,
    chance_of_at_most,
    mean,
    proportion,
)

LEVEL = 0.001  # the chance that a sweep of a right simulation fails, over all of its estimates
POWER = 0.9  # with which it finds the bias that it calls detectable
NATURAL_BIAS = 1 / 3  # of one estimate's spread; it costs a 95% interval about a point of coverage


@dataclass(frozen=True)
class Calibration:
    seeds: int
    bias: float
    bias_se: float | None
    detectable_bias: float | None
    biased: bool
    coverage: float | None
    coverage_se: float | None


def calibrate(estimates: Sequence[Estimate], comparisons: int) -> Calibration:
    """Test the mean error against zero, at Bonferroni's share of LEVEL."""
    from scipy.special import ndtri, stdtrit

    errors = mean([estimate.error or 0.0 for estimate in estimates])
    covered = proportion([estimate.covers for estimate in estimates if estimate.covers is not None])
    bias, se, tail = float(errors), errors.se, LEVEL / comparisons / 2
    if se is None:
        return Calibration(errors.n, bias, None, None, False, covered.value, covered.se)
    critical = float(stdtrit(errors.n - 1, 1 - tail))
    noise = ROUNDING * max(abs(float(estimate.exact or 0)) for estimate in estimates)
    if se <= noise:  # a few seeds of a count may tie, and then only the runs know their spread
        se = math.hypot(*map(_own_se, estimates)) / errors.n
    allowed = _allowed_bias(estimates, spread=se * math.sqrt(errors.n))
    unscaled = [_before_scaling(estimate) for estimate in estimates]
    residuals = [e.residual for e in estimates if isinstance(e, Ratio) and e.residual]
    ranks = [estimate.ranks for estimate in estimates if isinstance(estimate, Quantile)]
    if unscaled != list(estimates):
        biased = calibrate(unscaled, comparisons).biased
    elif residuals:
        biased = calibrate(residuals, comparisons).biased
    elif ranks:
        biased = _is_wrong_quantile(ranks, comparisons)
    else:
        is_far = abs(bias) > critical * se + allowed + noise
        biased = is_far and not _within_binomial_luck(estimates, tail)
    detectable = (critical + float(ndtri(POWER))) * se + allowed
    return Calibration(errors.n, bias, se, detectable, biased, covered.value, covered.se)


def _before_scaling(estimate: Estimate) -> Estimate:
    """A change of unit must not change the verdict, so the test is of the original."""
    original = estimate._unscaled
    if original is None or original.exact is None:
        return estimate
    return original


def _allowed_bias(estimates: Sequence[Estimate], spread: float) -> float:
    """The bias that a right simulation may show. `spread` is that of one seed's estimate."""
    own_biases = []
    for estimate in estimates:
        original = estimate._unscaled or estimate
        if not isinstance(original, Approximate):
            return 0.0
        scale = estimate.se / original.se if estimate.se and original.se else 1.0
        own_biases.append(original.own_bias * scale)
    return NATURAL_BIAS * spread + abs(float(mean(own_biases)))


def _is_wrong_quantile(ranks: Sequence[tuple[Estimate, ...]], comparisons: int) -> bool:
    """A sample quantile is biased even when it is right, so test what defines the true one.

    At most q of the distribution lies under it, and at least q up to it, with or without ties.
    """
    under, up_to = (calibrate(shares, comparisons) for shares in zip(*ranks, strict=True))
    return (under.biased and under.bias > 0) or (up_to.biased and up_to.bias < 0)


def _within_binomial_luck(estimates: Sequence[Estimate], tail: float) -> bool:
    """A rare event may never happen, which leaves no spread for the t test to go by."""
    if any(estimate.successes is None for estimate in estimates):
        return False
    trials = sum(estimate.n for estimate in estimates)
    successes = sum(estimate.successes or 0 for estimate in estimates)
    chance = sum(float(estimate.exact or 0) * estimate.n for estimate in estimates) / trials
    if min(chance, 1 - chance) * trials > 1000:
        return False
    at_most = chance_of_at_most(successes, trials, chance)
    at_least = 1 - chance_of_at_most(successes - 1, trials, chance)
    return min(at_most, at_least) > tail


def _own_se(estimate: Estimate) -> float:
    if estimate.successes is None:
        return estimate.se or 0.0
    chance = float(estimate.exact or 0)
    return math.sqrt(max(chance * (1 - chance), 0) / estimate.n)
