"""Two samples compared: the difference of their means, and the ratio."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reroll.stats import diagnostics
from reroll.stats.diagnostics import NO_SPREAD, TOO_FEW, Diagnosis
from reroll.stats.estimates import ROUNDING, USUAL_LEVEL, Estimate, Exact, Ratio
from reroll.stats.estimators import checked_level, t_critical, t_interval, with_diagnosis
from reroll.stats.quantities import keeps_unit
from reroll.stats.tally import Tally, as_columns, tallied


@keeps_unit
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
    found, diagnosis = compared(a, b, paired, exact, level)
    return with_diagnosis(found, "difference", diagnosis)


def compared(
    a: ArrayLike | Tally, b: ArrayLike | Tally, paired: bool, exact: Exact, level: float
) -> tuple[Estimate, Diagnosis | None]:
    """The difference, and any reason to doubt it."""
    if paired:
        gaps = without_dust(*as_columns({"`a`": a, "`b`": b}))
        tally = Tally.of(gaps)
        found = t_interval(tally, exact, level)
        diagnosis = diagnostics.about_mean(tally, gaps)
    else:
        (first, first_outcomes), (second, second_outcomes) = tallied(a, "`a`"), tallied(b, "`b`")
        found = _welch(first, second, exact, level)
        diagnosis = diagnostics.about_order(first_outcomes) or diagnostics.about_order(
            second_outcomes
        )
        if found.se and not diagnosis:
            diagnosis = _doubt_about_shapes(first, second, found.se)
    if not found.se:
        diagnosis = TOO_FEW if found.se is None else NO_SPREAD
    return found, diagnosis


def _doubt_about_shapes(a: Tally, b: Tally, se: float) -> Diagnosis | None:
    """Like skews cancel in a difference, so only what is left of them counts."""
    skewness = (a.cubes / a.n**3 - b.cubes / b.n**3) / se / se / se
    for diagnosis in map(diagnostics.about_shape, (a, b)):
        if diagnosis and (
            diagnosis is not diagnostics.SKEWED
            or diagnostics.RUNS_PER_SQUARED_SKEW * skewness**2 > 1
        ):
            return diagnosis
    return None


def _welch(a: Tally, b: Tally, exact: Exact, level: float) -> Estimate:
    n = a.n + b.n
    value = float(without_dust(a.mean, b.mean))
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


@keeps_unit
def ratio(
    tops: ArrayLike, bottoms: ArrayLike, exact: Exact = None, level: float = USUAL_LEVEL
) -> Estimate:
    """The mean of `tops` over that of `bottoms`, by the delta method. Each run gives one pair."""
    level = checked_level(level)
    _refuse_estimates("ratio", tops, bottoms)
    top, bottom = as_columns({"`tops`": tops, "`bottoms`": bottoms})
    n = len(top)
    denominator = t_interval(Tally.of(bottom), 0, level)
    value = float(top.mean()) / denominator.value if denominator.value else None
    residual = None
    if exact is not None:
        residual = t_interval(Tally.of(without_dust(top, float(exact) * bottom)), exact=0)
    unbounded = Ratio(value, None, None, None, n, exact, residual=residual, level=level)
    if n < 2:
        return with_diagnosis(unbounded, "ratio", TOO_FEW)
    if value is None or denominator.covers:
        reason = "the mean of the bottoms may be zero, so the ratio has no bounds"
        return with_diagnosis(unbounded, "ratio", Diagnosis(reason, "make more runs"))
    gaps = without_dust(top, value * bottom)
    se = float(np.std(gaps, ddof=1)) / math.sqrt(n) / abs(float(denominator))
    margin = t_critical(level, n - 1) * se
    found = replace(unbounded, se=se, low=value - margin, high=value + margin)
    diagnosis = diagnostics.about_mean(Tally.of(gaps), gaps) if se else NO_SPREAD
    # The fitted ratio leans towards the largest runs, which hides their skew from the gaps.
    if not diagnosis and (diagnosis := diagnostics.about_shape(Tally.of(top))):
        diagnosis = diagnosis if diagnostics.is_skewed(Tally.of(bottom)) else None
    return with_diagnosis(found, "ratio", diagnosis)


def without_dust(a: Any, b: Any) -> Any:
    """a - b, without the rounding dust that would pass for a real difference from zero."""
    return np.where(np.isclose(a, b, rtol=ROUNDING / 100, atol=0), 0.0, a - b)


def _refuse_estimates(method: str, *samples: object) -> None:
    if any(isinstance(sample, Estimate) for sample in samples):
        raise TypeError(f"{method}() takes the two samples, not the estimates made from them")
