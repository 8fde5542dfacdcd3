"""Two samples compared: the difference of their means, and the ratio."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reroll.stats.cautions import warn
from reroll.stats.estimates import ROUNDING, USUAL_LEVEL, Estimate, Exact, Ratio
from reroll.stats.estimators import checked_level, mean, t_critical
from reroll.stats.quantities import refuse_unlike_units
from reroll.stats.tally import Tally, as_columns, as_sample


def difference(
    a: ArrayLike | Tally,
    b: ArrayLike | Tally,
    paired: bool = False,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
) -> Estimate:
    """The mean of `a` less that of `b`, with Welch's interval or the paired t interval.

    Samples are paired if run i of each used the same random numbers.
    """
    level = checked_level(level)
    _refuse_estimates("difference", a, b)
    refuse_unlike_units(a, b)
    if paired:
        found = mean(_gaps(*as_columns({"`a`": a, "`b`": b})), exact, level)
    else:
        found = _welch(_tally(a, "`a`"), _tally(b, "`b`"), exact, level)
    if found.se is None:
        reason = "a sample of fewer than two runs gives no interval"
    elif found.se == 0:
        reason = "the runs show no spread, so the interval has no width"
    else:
        return found
    return replace(found, caution=warn("difference", reason, "make more runs"))


def _welch(a: Tally, b: Tally, exact: Exact, level: float) -> Estimate:
    n = a.n + b.n
    value = float(_gaps(a.mean, b.mean))
    if min(a.n, b.n) < 2:
        return Estimate(value if a.n and b.n else None, None, None, None, n, exact, level=level)
    variance_a = a.squares / (a.n - 1) / a.n
    variance_b = b.squares / (b.n - 1) / b.n
    se = math.sqrt(variance_a + variance_b)
    margin = 0.0
    if se > 0:
        share = variance_a / (variance_a + variance_b)
        freedom = 1 / (share**2 / (a.n - 1) + (1 - share) ** 2 / (b.n - 1))
        margin = t_critical(level, freedom) * se
    return Estimate(value, se, value - margin, value + margin, n, exact, level=level)


def ratio(
    tops: ArrayLike, bottoms: ArrayLike, exact: Exact = None, level: float = USUAL_LEVEL
) -> Estimate:
    """The mean of `tops` over that of `bottoms`, by the delta method. Each run gives one pair."""
    level = checked_level(level)
    _refuse_estimates("ratio", tops, bottoms)
    top, bottom = as_columns({"`tops`": tops, "`bottoms`": bottoms})
    n = len(top)
    denominator = mean(bottom, exact=0, level=level)
    value = float(top.mean()) / denominator.value if denominator.value else None
    residual = None if exact is None else mean(_gaps(top, float(exact) * bottom), exact=0)
    unbounded = Ratio(value, None, None, None, n, exact, residual=residual, level=level)
    if n < 2:
        reason = "a sample of fewer than two runs gives no interval"
        return replace(unbounded, caution=warn("ratio", reason, "make more runs"))
    if value is None or denominator.covers:
        reason = "the mean of the bottoms may be zero, so the ratio has no bounds"
        return replace(unbounded, caution=warn("ratio", reason, "make more runs"))
    se = float(np.std(_gaps(top, value * bottom), ddof=1)) / math.sqrt(n) / abs(float(denominator))
    margin = t_critical(level, n - 1) * se
    found = replace(unbounded, se=se, low=value - margin, high=value + margin)
    if se == 0:
        reason = "the runs show no spread, so the interval has no width"
        return replace(found, caution=warn("ratio", reason, "make more runs"))
    return found


def _gaps(a: Any, b: Any) -> Any:
    """a - b, without the rounding dust that would pass for a real difference from zero."""
    return np.where(np.isclose(a, b, rtol=ROUNDING / 100, atol=0), 0.0, a - b)


def _tally(sample: ArrayLike | Tally, name: str) -> Tally:
    return sample if isinstance(sample, Tally) else Tally.of(as_sample(sample, name))


def _refuse_estimates(method: str, *samples: object) -> None:
    if any(isinstance(sample, Estimate) for sample in samples):
        raise TypeError(f"{method}() takes the two samples, not the estimates made from them")
