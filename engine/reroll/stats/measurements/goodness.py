"""A test of fit that allows for the fitting: each simulated sample is fitted afresh."""

from contextlib import suppress

import numpy as np
from numpy.random import Generator

from reroll.stats.measurements.likelihood import Model
from reroll.stats.measurements.observations import Numbers, Observations

# These decide the digits of an answer, so they are part of the stored format.
MOST_SAMPLES = 499
ENOUGH_WORSE = 30  # Besag and Clifford's rule: once so many fit worse, the p-value is clear


def p_value(model: Model, seen: Observations, best: Numbers, rng: Generator) -> float | None:
    """The share of samples from the fitted distribution that lie as far from their own fit."""
    from scipy.stats import FitError

    seen = _ranges_filled(model, seen, best, rng)
    best = model.best(seen)
    distance = _distance(model, seen, best)
    limits, chances = _censoring(seen)
    made = worse = 0
    for _ in range(MOST_SAMPLES):
        values = model.family.rvs(*best, size=len(seen), random_state=rng)
        stops = _stops(seen, limits, chances, rng)
        again = Observations(np.minimum(values, stops), np.where(values <= stops, values, np.inf))
        if again.is_exact.sum() < 2:
            continue
        with suppress(FitError):  # The real sample could be fitted, so compare it with its like.
            worse += _distance(model, again, model.best(again)) >= distance
            made += 1
        if worse == ENOUGH_WORSE:
            return worse / made
    return (worse + 1) / (made + 1) if made else None


def _distance(model: Model, seen: Observations, params: Numbers) -> float:
    """Anderson and Darling's, as a sum over the steps of Kaplan and Meier's curve."""
    order = np.lexsort((~seen.is_exact, seen.low))
    at_risk = np.arange(len(seen), 0, -1)
    reached = 1 - np.cumprod(1 - seen.is_exact[order] / at_risk)
    with np.errstate(all="ignore"):
        fitted = np.clip(model.family.cdf(seen.low[order], *params), 1e-12, 1 - 1e-12)
    # The integral of (reached - u)² / (u (1 - u)), from each value to the next.
    ends = np.concatenate([[1e-12], fitted, [1 - 1e-12] if reached[-1] == 1 else fitted[-1:]])
    heights = np.concatenate([[0], reached])
    rising, falling = np.diff(np.log(ends)), np.diff(np.log1p(-ends))
    return float((heights**2 * rising - (1 - heights) ** 2 * falling - np.diff(ends)).sum())


def _ranges_filled(model: Model, seen: Observations, best: Numbers, rng: Generator) -> Observations:
    """Replace what is left- or interval-censored by a value from the fit, within its range."""
    is_range = ~seen.is_exact & np.isfinite(seen.high)
    low, high = seen.low.copy(), seen.high.copy()
    shares = rng.uniform(*(model.family.cdf(end[is_range], *best) for end in (low, high)))
    values = np.clip(model.family.ppf(shares, *best), low[is_range], high[is_range])
    low[is_range] = high[is_range] = values
    return Observations(low, high)


def _censoring(seen: Observations) -> tuple[Numbers, Numbers]:
    """The times at which watching stopped, and the chance that it has stopped by each."""
    order = np.lexsort((~seen.is_exact, seen.low))
    is_stop = ~seen.is_exact[order]
    chances = 1 - np.cumprod(1 - is_stop / np.arange(len(seen), 0, -1))
    return seen.low[order][is_stop], chances[is_stop]


def _stops(seen: Observations, limits: Numbers, chances: Numbers, rng: Generator) -> Numbers:
    """When each unit's watch ends. For one that failed, it is drawn from the later stops."""
    passed = np.concatenate([[0], chances])[np.searchsorted(limits, seen.low)]
    drawn = np.append(limits, np.inf)[np.searchsorted(chances, rng.uniform(passed, 1))]
    return np.where(seen.is_exact, drawn, seen.low)
