"""An interval for any statistic, by the bootstrap."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from reroll.stats.cautions import FEW_RUNS, warn
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Estimate, Exact
from reroll.stats.estimators import checked_level
from reroll.stats.tally import as_sample

# These decide the digits of an answer, so they are part of the stored format.
LARGEST_BCA = 10_000  # its jackknife takes time as the square of the sample's size
OUTCOMES_AT_ONCE = 2**22
FEWEST_RESAMPLES = 100


def bootstrap(
    sample: ArrayLike,
    statistic: Callable[..., Any],
    rng: Generator,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    resamples: int = 9999,
) -> Estimate:
    """`statistic(sample)`, with SciPy's bias-corrected and accelerated (BCa) interval.

    A large sample gets the percentile interval, as does one for which BCa is undefined.
    """
    level = checked_level(level)
    if resamples < FEWEST_RESAMPLES:
        raise ValueError(f"`resamples` should be at least {FEWEST_RESAMPLES}, not {resamples}")
    outcomes = as_sample(sample).astype(float)
    n = len(outcomes)
    value = _value(statistic, outcomes) if n else None
    caution = None
    if n < 2 or value is None:
        reason = f"the statistic has no interval on this sample of {n:,}"
        caution = warn("bootstrap", reason, "make more runs")
        return Approximate(value, None, None, None, n, exact, level=level, caution=caution)
    resampled, low, high = _resample(outcomes, statistic, rng, level, int(resamples))
    if not np.isfinite(resampled).all():
        reason = "the statistic is NaN or infinite on some resamples, so it has no interval"
        caution = warn("bootstrap", reason, "make more runs")
        return Approximate(value, None, None, None, n, exact, level=level, caution=caution)
    if low == high or value <= resampled.min() or value >= resampled.max():
        reason = "the resamples do not vary on both sides of the value, so the interval is wrong"
        hint = "the bootstrap cannot bound an extreme, or a statistic of mostly equal outcomes"
        caution = warn("bootstrap", reason, hint)
    elif n < FEW_RUNS:
        reason = f"{n} outcomes are too few to resample, so the interval is too narrow"
        caution = warn("bootstrap", reason, "make more runs")
    se = float(resampled.std(ddof=1))
    bias = float(resampled.mean()) - value
    return Approximate(value, se, low, high, n, exact, own_bias=bias, level=level, caution=caution)


def _value(statistic: Callable[..., Any], outcomes: NDArray[Any]) -> float | None:
    value = statistic(outcomes.copy())
    if np.ndim(value) != 0 or isinstance(value, Estimate):
        raise ValueError(
            "bootstrap() takes a statistic that gives one plain number, such as np.std"
        )
    return float(value) if math.isfinite(value) else None


def _resample(
    outcomes: NDArray[Any],
    statistic: Callable[..., Any],
    rng: Generator,
    level: float,
    resamples: int,
) -> tuple[NDArray[Any], float, float]:
    """The statistic of each resample, and the ends of the interval."""
    from scipy import stats

    options: dict[str, Any] = {
        "confidence_level": level,
        "batch": max(1, OUTCOMES_AT_ONCE // len(outcomes)),
        "vectorized": _takes_axis(statistic),
        "rng": rng,
    }
    method: Any = "BCa" if len(outcomes) <= LARGEST_BCA else "percentile"
    data: Any = (outcomes,)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of degenerate data, which we report
        found = stats.bootstrap(data, statistic, n_resamples=resamples, method=method, **options)
        if np.isnan(found.confidence_interval).any():
            options["bootstrap_result"] = found
            found = stats.bootstrap(data, statistic, n_resamples=0, method="percentile", **options)
    low, high = found.confidence_interval
    return found.bootstrap_distribution, float(low), float(high)


def _takes_axis(statistic: Callable[..., Any]) -> bool:
    try:
        return "axis" in inspect.signature(statistic).parameters
    except ValueError:  # a built-in such as `max`, on which SciPy's own test fails
        return False
