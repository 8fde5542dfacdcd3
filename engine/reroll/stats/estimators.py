"""The mean, a proportion and a quantile of independent runs, and their critical values."""

import math
from bisect import bisect_left
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from statistics import NormalDist
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from reroll.stats.diagnostics import NO_SPREAD, Diagnosis, about_mean, about_order, caution_for
from reroll.stats.estimates import ROUNDING, USUAL_LEVEL, Estimate, Exact, Quantile
from reroll.stats.quantities import keeps_unit
from reroll.stats.tally import Tally, as_sample, tallied

MANY_TRIALS = 200

Found = TypeVar("Found", bound=Estimate)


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


@keeps_unit
def mean(sample: ArrayLike | Tally, exact: Exact = None, level: float = USUAL_LEVEL) -> Estimate:
    """The mean of a sample, with Student's t interval."""
    level = checked_level(level)
    tally, outcomes = tallied(sample)
    return with_diagnosis(t_interval(tally, exact, level), "mean", about_mean(tally, outcomes))


def with_diagnosis(estimate: Found, method: str, diagnosis: Diagnosis | None) -> Found:
    """The estimate with a caution for the diagnosis. With no spread, it loses its interval."""
    if diagnosis is NO_SPREAD:
        estimate = replace(estimate, se=None, low=None, high=None)
    return replace(estimate, caution=caution_for(method, diagnosis)) if diagnosis else estimate


def t_interval(tally: Tally, exact: Exact = None, level: float = USUAL_LEVEL) -> Estimate:
    """The mean, with no check that the sample can support it."""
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
    tally, outcomes = tallied(sample)
    found = wilson_interval(tally, exact, level)
    diagnosis = about_order(outcomes)
    hits = tally.successes or 0
    # Wilson's interval lies too far from zero when a rare event happens once or twice.
    if not diagnosis and tally.n >= MANY_TRIALS and min(hits, tally.n - hits) in (1, 2):
        diagnosis = Diagnosis("the rarer outcome came only once or twice", "make more runs")
    return with_diagnosis(found, "proportion", diagnosis)


def wilson_interval(tally: Tally, exact: Exact = None, level: float = USUAL_LEVEL) -> Estimate:
    """The share, with no check that the sample can support it."""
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


@keeps_unit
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
    outcomes = as_sample(sample).astype(float)
    ordered = np.sort(outcomes)
    n = len(ordered)
    if n == 0:
        return Estimate(None, None, None, None, 0, exact, level=level)
    below = _binomial_quantile(tail_of(level), n, float(q))
    above = _binomial_quantile(1 - tail_of(level), n, float(q))
    low = float(ordered[below - 1]) if below > 0 else None
    high = float(ordered[above]) if above < n else None
    se = None if low is None or high is None else (high - low) / (2 * normal_critical(level))
    value = float(np.quantile(ordered, float(q)))
    if low is None or high is None:
        needed = math.ceil(math.log(tail_of(level)) / math.log1p(-float(min(q, 1 - q))))
        reason = "too few outcomes lie beyond this quantile to bound it"
        diagnosis: Diagnosis | None = Diagnosis(reason, f"make at least {needed:,} runs")
    elif ordered[0] == ordered[-1]:
        diagnosis = NO_SPREAD
    elif about_order(outcomes):
        reason = "successive outcomes are correlated, so the interval is too narrow"
        diagnosis = Diagnosis(reason, "take one outcome from each of many independent runs")
    else:
        diagnosis = None
    if exact is None:
        return with_diagnosis(Estimate(value, se, low, high, n, level=level), "quantile", diagnosis)
    gaps, tie = ordered - float(exact), ROUNDING * abs(float(exact))
    ranks = tuple(wilson_interval(Tally.of(under), q) for under in (gaps < -tie, gaps <= tie))
    found = Quantile(value, se, low, high, n, exact, ranks=ranks, level=level)
    return with_diagnosis(found, "quantile", diagnosis)


def _binomial_quantile(chance: float, n: int, p: float) -> int:
    return bisect_left(range(n + 1), chance, key=lambda count: chance_of_at_most(count, n, p))
