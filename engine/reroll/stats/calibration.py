"""How an estimate behaves over many seeds: its bias, and its interval's coverage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reroll.stats.estimates import ROUNDING, Approximate, Estimate, Quantile, Ratio
from reroll.stats.estimators import chance_of_at_most

LEVEL = 0.001  # the chance that a sweep of a right simulation fails, over all of its estimates
POWER = 0.9  # with which it finds the bias that it calls detectable
NATURAL_BIAS = 1 / 3  # of one estimate's spread; it costs a 95% interval about a point of coverage
SPARE_MISSES = 0.05  # on skewed or few data a right interval misses more than its level says


@dataclass(frozen=True)
class Calibration:
    seeds: int
    bias: float
    bias_se: float | None
    detectable_bias: float | None
    biased: bool
    coverage: float | None
    coverage_se: float | None
    silent_misses: int  # seeds whose interval missed, and had no caution
    misses_too_often: bool
    ignores_seed: bool

    @property
    def passed(self) -> bool:
        return not (self.biased or self.misses_too_often or self.ignores_seed)


def calibrate(estimates: Sequence[Estimate], comparisons: int) -> Calibration:
    """Test the bias and the intervals, each at Bonferroni's share of LEVEL."""
    seeds, level = len(estimates), LEVEL / comparisons
    bias, se = _mean_and_se([estimate.error or 0.0 for estimate in estimates])
    covers = [estimate.covers for estimate in estimates if estimate.covers is not None]
    coverage = sum(covers) / len(covers) if covers else None
    coverage_se = None
    if coverage is not None and len(covers) > 1:
        coverage_se = math.sqrt(coverage * (1 - coverage) / len(covers))
    misses = sum(1 for estimate in estimates if estimate.covers is False and not estimate.caution)
    if se is None:
        return Calibration(seeds, bias, None, None, False, coverage, None, misses, False, False)

    se, detectable, biased = _test_bias(estimates, bias, se, comparisons)
    allowed = min(1 - min(estimate.level for estimate in estimates) + SPARE_MISSES, 1)
    too_often = chance_of_at_most(seeds - misses, seeds, 1 - allowed) < level
    # A count that varies repeats its value half of the time at most, so a few seeds may tie.
    is_beyond_luck = biased or too_often or 0.5 ** (seeds - 1) < level
    ignores_seed = is_beyond_luck and _is_one_sample(estimates)
    if ignores_seed:  # the error of one sample says nothing of the model or of its intervals
        biased = too_often = False
    return Calibration(
        seeds, bias, se, detectable, biased, coverage, coverage_se, misses, too_often, ignores_seed
    )


def _mean_and_se(numbers: Sequence[float]) -> tuple[float, float | None]:
    if len(numbers) < 2:
        return float(numbers[0]), None
    return float(np.mean(numbers)), float(np.std(numbers, ddof=1)) / math.sqrt(len(numbers))


def _is_one_sample(estimates: Sequence[Estimate]) -> bool:
    """Whether every seed gave the same value, though the runs within a seed vary."""
    if any(estimate.value != estimates[0].value for estimate in estimates):
        return False
    originals = [_before_scaling(estimate) for estimate in estimates]
    first = originals[0]
    if isinstance(first, Quantile):  # one of whole numbers may tie, but its ranks would not
        ranks = {tuple(r.value for r in e.ranks) for e in originals if isinstance(e, Quantile)}
        if len(ranks) > 1:
            return False
    # Listing every outcome, or balancing the runs, gives the exact value under any seed.
    is_exact = all(abs(e.error or 0) <= ROUNDING * max(abs(float(e)), e.se or 0) for e in originals)
    return bool(first.se) and not is_exact


def _test_bias(
    estimates: Sequence[Estimate], bias: float, se: float, comparisons: int
) -> tuple[float, float, bool]:
    """The bias's standard error, the size that is detectable, and whether there is a bias."""
    from scipy.special import ndtri, stdtrit

    seeds, tail = len(estimates), LEVEL / comparisons / 2
    critical = float(stdtrit(seeds - 1, 1 - tail))
    noise = ROUNDING * max(abs(float(estimate.exact or 0)) for estimate in estimates)
    if se <= noise:  # a few seeds of a count may tie, and then only the runs know their spread
        se = math.hypot(*map(_own_se, estimates)) / seeds
    allowed = _allowed_bias(estimates, spread=se * math.sqrt(seeds))
    unscaled = [_before_scaling(estimate) for estimate in estimates]
    residuals = [e.residual for e in estimates if isinstance(e, Ratio) and e.residual]
    ranks = [estimate.ranks for estimate in estimates if isinstance(estimate, Quantile)]
    if unscaled != list(estimates):
        biased = _is_biased(unscaled, comparisons)
    elif residuals:
        biased = _is_biased(residuals, comparisons)
    elif ranks:
        biased = _is_wrong_quantile(ranks, comparisons)
    else:
        is_far = abs(bias) > critical * se + allowed + noise
        biased = is_far and not _within_binomial_luck(estimates, tail)
    detectable = (critical + float(ndtri(POWER))) * se + allowed
    return se, detectable, biased


def _is_biased(estimates: Sequence[Estimate], comparisons: int) -> bool:
    bias, se = _mean_and_se([estimate.error or 0.0 for estimate in estimates])
    return se is not None and _test_bias(estimates, bias, se, comparisons)[2]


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
    return NATURAL_BIAS * spread + abs(float(np.mean(own_biases)))


def _is_wrong_quantile(ranks: Sequence[tuple[Estimate, ...]], comparisons: int) -> bool:
    """A sample quantile is biased even when it is right, so test what defines the true one.

    At most q of the distribution lies under it, and at least q up to it, with or without ties.
    """
    under, up_to = zip(*ranks, strict=True)
    is_too_high = sum(share.error or 0 for share in under) > 0 and _is_biased(under, comparisons)
    is_too_low = sum(share.error or 0 for share in up_to) < 0 and _is_biased(up_to, comparisons)
    return is_too_high or is_too_low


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
