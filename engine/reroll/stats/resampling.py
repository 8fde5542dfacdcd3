"""An interval for any statistic, by the bootstrap."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from reroll.stats import diagnostics
from reroll.stats.cautions import FEW_RUNS, warn
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Estimate, Exact
from reroll.stats.estimators import checked_level
from reroll.stats.quantities import is_columns, keeps_unit
from reroll.stats.tally import Tally, as_sample

# These decide the digits of an answer, so they are part of the stored format.
LARGEST_BCA = 10_000  # its jackknife takes time as the square of the sample's size
OUTCOMES_AT_ONCE = 2**22
FEWEST_RESAMPLES = 100

LARGEST_JACKKNIFE = 500
SMALL_SAMPLE = 50


@keeps_unit
def bootstrap(
    sample: ArrayLike | tuple[ArrayLike, ...],
    statistic: Callable[..., Any],
    rng: Generator,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    resamples: int = 9999,
) -> Estimate:
    """`statistic(sample)`, with SciPy's bias-corrected and accelerated (BCa) interval.

    A large sample gets the percentile interval, as does one for which BCa is undefined.
    A tuple of columns is resampled by rows, and gives `statistic(*columns)`.
    """
    level = checked_level(level)
    if resamples < FEWEST_RESAMPLES:
        raise ValueError(f"`resamples` should be at least {FEWEST_RESAMPLES}, not {resamples}")
    if isinstance(sample, tuple) and is_columns(sample):
        columns = _columns(sample)
        outcomes: NDArray[Any] = np.arange(len(columns[0]))
        statistic = _of_rows(statistic, columns)
        measured = [column.astype(float) for column in columns if column.dtype.kind in "biuf"]
    else:
        outcomes = as_sample(sample).astype(float)
        measured = [outcomes]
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
    if low == high:
        reason = "the resamples do not vary, so there is no interval"
        caution = warn("bootstrap", reason, "make more runs, or use quantile() or proportion()")
        return Approximate(value, None, None, None, n, exact, level=level, caution=caution)
    if min(value, low) <= resampled.min() or max(value, high) >= resampled.max():
        reason = "the resamples do not vary on both sides of the interval, so it may miss"
        hint = "the bootstrap cannot bound an extreme, so use quantile(), or make more runs"
        caution = warn("bootstrap", reason, hint)
    elif n < FEW_RUNS:
        reason = f"{n} outcomes are too few to resample, so the interval is too narrow"
        caution = warn("bootstrap", reason, "make more runs")
    else:
        diagnosis = next(filter(None, map(diagnostics.about_order, measured)), None)
        diagnosis = diagnosis or _doubt(outcomes, measured, statistic, resampled, rng)
        caution = diagnostics.caution_for("bootstrap", diagnosis)
    se = float(resampled.std(ddof=1))
    bias = float(resampled.mean()) - value
    return Approximate(value, se, low, high, n, exact, own_bias=bias, level=level, caution=caution)


def _columns(sample: tuple[Any, ...]) -> list[NDArray[Any]]:
    """Each keeps its type, so it may hold truth values or labels. A masked row is left out."""
    columns = [np.asanyarray(column) for column in sample]
    lengths = [len(column) if column.ndim == 1 else None for column in columns]
    if None in lengths or len(set(lengths)) > 1:
        shapes = " and ".join(str(column.shape) for column in columns)
        raise ValueError(f"bootstrap() takes columns of one length, not of the shapes {shapes}")
    for number, column in enumerate(columns, start=1):
        if column.dtype.kind == "f":
            as_sample(column, f"column {number}")
    is_masked = np.any([np.ma.getmaskarray(column) for column in columns], axis=0)
    return [np.asarray(column)[~is_masked] for column in columns]


def _of_rows(statistic: Callable[..., Any], columns: list[NDArray[Any]]) -> Callable[..., Any]:
    """The statistic as a function of row numbers, which are what is resampled."""
    return lambda rows: statistic(*(column[rows.astype(int)] for column in columns))


def _doubt(
    outcomes: NDArray[Any],
    measured: list[NDArray[Any]],
    statistic: Callable[..., Any],
    resampled: NDArray[Any],
    rng: Generator,
) -> diagnostics.Diagnosis | None:
    """Whether the statistic rests on a tail that the sample shows too little of."""
    n, tallies = len(outcomes), [Tally.of(column) for column in measured]
    if n > LARGEST_JACKKNIFE:
        is_lopsided = diagnostics.RUNS_PER_SQUARED_SKEW * Tally.of(resampled).skewness ** 2 > 1
        shapes = filter(None, map(diagnostics.about_shape, tallies))
        return next(shapes, None) if is_lopsided else None
    if n >= SMALL_SAMPLE and not any(map(diagnostics.is_skewed, tallies)):
        return None
    position = rng.bit_generator.state  # a statistic may draw, and a check must leave no trace
    without_each = np.array([statistic(np.delete(outcomes, index)) for index in range(n)], float)
    rng.bit_generator.state = position
    return diagnostics.about_shape(Tally.of(without_each[np.isfinite(without_each)]))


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
