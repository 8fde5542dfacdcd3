"""The mean, a proportion and a quantile of independent runs, and their critical values."""

import math
from bisect import bisect_left
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from reroll.stats.estimates import ROUNDING, USUAL_LEVEL, Estimate, Exact, Quantile
from reroll.stats.tally import Tally, as_sample


def checked_level(level: float) -> float:
    if not isinstance(level, Real | Decimal) or not 0 < level < 1:
        raise ValueError(f"`level` lies between 0 and 1, such as 0.95, not {level!r}")
    return float(level)


def tail_of(level: float) -> float:
    """The chance on each side of an interval. In floats, (1 - 0.95) / 2 is not 0.025."""
    return float((1 - Fraction(str(level))) / 2)


def normal_critical(level: float) -> float:
    return NormalDist().inv_cdf(1 - tail_of(level))


def t_critical(level: float, freedom: float) -> float:
    from scipy.special import stdtrit  # a fifth of a second that a proportion need not pay

    return float(stdtrit(freedom, 1 - tail_of(level)))


def chance_of_at_most(count: int, n: int, p: float) -> float:
    """The binomial distribution function. SciPy's own, `bdtr`, takes n only up to 2**31."""
    from scipy.special import betaincc

    if count < 0:
        return 0.0
    if count >= n:
        return 1.0
    return float(betaincc(float(count + 1), float(n - count), p))


def mean(sample: ArrayLike | Tally, exact: Exact = None, level: float = USUAL_LEVEL) -> Estimate:
    """The mean of a sample, with Student's t interval."""
    level = checked_level(level)
    tally = Tally.of(sample)
    n, value = tally.n, tally.mean
    if n < 2:
        return Estimate(value if n else None, None, None, None, n, exact, level=level)
    se = math.sqrt(tally.squares / (n - 1) / n)
    margin = t_critical(level, n - 1) * se
    return Estimate(value, se, value - margin, value + margin, n, exact, level=level)


def proportion(
    sample: ArrayLike | Tally, exact: Exact = None, level: float = USUAL_LEVEL
) -> Estimate:
    """The share of a sample that is true, with Wilson's score interval."""
    level = checked_level(level)
    tally = Tally.of(sample)
    n, successes = tally.n, tally.successes
    if successes is None:
        raise ValueError("proportion() takes true-or-false outcomes; for other numbers use mean()")
    if n == 0:
        return Estimate(None, None, None, None, 0, exact, 0, level=level)
    z = normal_critical(level)
    share = successes / n
    variance = share * (1 - share) / n
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * math.sqrt(variance + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low = 0.0 if successes == 0 else centre - margin
    high = 1.0 if successes == n else centre + margin
    se = math.sqrt(variance) if n > 1 else None
    return Estimate(share, se, low, high, n, exact, successes, level=level)


def quantile(
    sample: ArrayLike, q: float | Fraction, exact: Exact = None, level: float = USUAL_LEVEL
) -> Estimate:
    """A quantile, with the distribution-free interval between two order statistics.

    A sample too small to bound the quantile on one side has None for that end.
    """
    level = checked_level(level)
    if not 0 < q < 1:
        raise ValueError(f"quantile() takes q between 0 and 1, such as 0.95, not {q}")
    if isinstance(sample, Tally):
        raise ValueError("quantile() needs the whole sample, which trials() does not keep")
    ordered = np.sort(as_sample(sample).astype(float))
    n = len(ordered)
    if n == 0:
        return Estimate(None, None, None, None, 0, exact, level=level)
    below = _binomial_quantile(tail_of(level), n, float(q))
    above = _binomial_quantile(1 - tail_of(level), n, float(q))
    low = float(ordered[below - 1]) if below > 0 else None
    high = float(ordered[above]) if above < n else None
    se = None if low is None or high is None else (high - low) / (2 * normal_critical(level))
    value = float(np.quantile(ordered, float(q)))
    if exact is None:
        return Estimate(value, se, low, high, n, level=level)
    gaps, tie = ordered - float(exact), ROUNDING * abs(float(exact))
    ranks = proportion(gaps < -tie, q), proportion(gaps <= tie, q)
    return Quantile(value, se, low, high, n, exact, ranks=ranks, level=level)


def _binomial_quantile(chance: float, n: int, p: float) -> int:
    return bisect_left(range(n + 1), chance, key=lambda count: chance_of_at_most(count, n, p))
