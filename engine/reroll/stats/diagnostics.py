"""Signs that a sample cannot support the usual interval of its mean.

Each sign must be both too strong for luck and large enough to matter. None draws a random number.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reroll.stats.cautions import warn
from reroll.stats.tally import Tally

BEYOND_LUCK = 3.0  # standard errors
LEAST_CORRELATION = 0.05  # which costs a 95% interval about a point of coverage
RUNS_PER_SQUARED_SKEW = 16  # with fewer, a 95% interval loses over a point of coverage
FAR_OUT = 8  # standard deviations
LARGEST_SHARE = 0.025  # of the variance, that one far outcome may carry
FEWEST_EVENTS = 4
MOST_TURNS = 20  # of a curve that a stratified sample follows


class Diagnosis(NamedTuple):
    reason: str
    remedy: str


TOO_FEW = Diagnosis("a sample of fewer than two runs gives no interval", "make more runs")
NO_SPREAD = Diagnosis(
    "the runs show no spread, so there is no interval",
    "make more runs, or use proportion() for a rare event",
)
CORRELATED = Diagnosis(
    "successive outcomes are correlated, so the interval is too narrow",
    "use batch_means(), or independent runs",
)
SKEWED = Diagnosis("the outcomes are too skewed for a sample of this size", "make more runs")
HEAVY_TAIL = Diagnosis(
    "a few very large outcomes carry the estimate (a heavy tail), so the interval may miss",
    "make more runs or, if outcomes are weighted, sample so that the weights are more even",
)
RARE = Diagnosis(
    "one of the two outcomes is too rare for this interval", "use proportion(), or make more runs"
)


def caution_for(method: str, diagnosis: Diagnosis | None) -> str | None:
    """Warn of a diagnosis, if there is one, and give the note for the result's `caution`."""
    return warn(method, *diagnosis) if diagnosis else None


def about_mean(tally: Tally, outcomes: NDArray[Any]) -> Diagnosis | None:
    if tally.n < 2:
        return None
    if tally.squares == 0:
        return NO_SPREAD
    return about_order(outcomes) or about_shape(tally)


def about_shape(tally: Tally) -> Diagnosis | None:
    n = tally.n
    if n < 3 or tally.squares == 0:
        return None
    if tally.successes is not None:
        is_rare = (
            n > 5 * FEWEST_EVENTS and min(tally.successes, n - tally.successes) < FEWEST_EVENTS
        )
        return RARE if is_rare else None
    if tally.shape.low > tally.shape.high:  # a tally made by hand knows no outcomes
        return None
    farthest = max(tally.shape.high - tally.mean, tally.mean - tally.shape.low)
    share = (farthest / math.sqrt(tally.squares)) ** 2
    if share > max(LARGEST_SHARE, FAR_OUT**2 / n):
        return HEAVY_TAIL
    if is_skewed(tally) and n < RUNS_PER_SQUARED_SKEW * tally.skewness**2:
        return SKEWED
    return None


def is_skewed(tally: Tally) -> bool:
    """Whether the sample is more lopsided than a normal one is by luck."""
    n = tally.n
    if n < 3:
        return False
    luck = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    # Outcomes that spread widely but never cross zero are a second sign, so less skew will do.
    has_one_sign = tally.shape.low >= 0 or tally.shape.high <= 0
    is_crowded = has_one_sign and math.sqrt(tally.squares / (n - 1)) > 0.85 * abs(tally.mean)
    return abs(tally.skewness) > luck * (2 if is_crowded else BEYOND_LUCK)


def about_order(outcomes: NDArray[Any]) -> Diagnosis | None:
    """CORRELATED if each outcome leans towards the one before it, as a chain's do."""
    n = len(outcomes)
    if n < 10:
        return None
    deviations = outcomes - outcomes.mean()
    if not (largest := np.abs(deviations).max()):
        return None
    deviations /= largest
    products = deviations[1:] * deviations[:-1]
    # Two rare outcomes may be neighbours by luck, so the closest two pairs do not count.
    if n > 100:
        products[products.argmax()] = 0
        products[products.argmax()] = 0
    correlation = float(products.sum() / np.square(deviations).sum()) + 1 / n
    if correlation < max(LEAST_CORRELATION, BEYOND_LUCK * math.sqrt(n - 2) / n):
        return None
    if _follows_a_curve(deviations) or _is_in_strata(deviations, correlation):
        return None
    return CORRELATED


def _follows_a_curve(outcomes: NDArray[Any]) -> bool:
    """Sorted outcomes never change direction, and a function of sorted inputs seldom does."""
    steps = np.diff(outcomes)
    rises = steps[steps != 0] > 0
    turns = np.count_nonzero(rises[1:] != rises[:-1])
    return bool(turns <= max(1, min(MOST_TURNS, len(rises) / 10)))


def _is_in_strata(outcomes: NDArray[Any], correlation: float) -> bool:
    """Within a short piece, a stratum's outcomes are independent, and a chain's are not."""
    n = len(outcomes)
    for size in (size for size in range(10, 51) if size == 25 or n % size == 0):
        pieces = outcomes[: n - n % size].reshape(-1, size)
        pieces = pieces[np.ptp(pieces, axis=1) > 0]
        if len(pieces) < 2:
            continue
        # Von Neumann's ratio. The median passes over pieces that straddle two strata.
        steps = np.square(np.diff(pieces)).mean(axis=1)
        within = np.median(1 - steps / (2 * pieces.var(axis=1, ddof=1)))
        if within < min(correlation / 4, 0.03 + BEYOND_LUCK / math.sqrt(pieces.size)):
            return True
    return False
