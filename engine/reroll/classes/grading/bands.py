"""The range in which a right program's estimate falls, worked out from many runs of the key.

A right program that draws in another order is one more run of the key under a new seed.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev, variance

import scipy  # It loads `scipy.special` on first use, so other commands do not wait for it.

from reroll.stats.estimators import chance_of_at_most

# The chance of missing on one side. It is well under 1 in 10,000, as some steps are approximate.
TAIL = 1e-5
ENOUGH_DEGREES = 200  # the key's standard error is then known to about 5%
ENOUGH_TRIALS = 20_000  # in all of the key's runs, so that a rare outcome has shown itself
FEWEST_TRIALS = 5  # Fewer say almost nothing about their own standard error.
GREATEST_SKEWNESS = 3  # that is allowed for in a student's trials, which we cannot see


@dataclass(frozen=True)
class Run:
    """One estimate of the key, under one seed."""

    value: float
    se: float | None
    n: int
    successes: int | None


@dataclass(frozen=True)
class Precision:
    """How precise the key is, for judging an estimate that was made by another method."""

    low: float  # The true value is from `low` to `high`.
    high: float
    se: float  # as the key states it
    least_se: float  # The key's own method never states less than this,
    most_se: float  # or more than this.
    understatement: float  # the key's real error over its stated one; 1 if trials are independent
    variation: float  # of the squared standard error from run to run, as a share of its mean
    tail: float

    def is_reached_by(self, se: float, n: int) -> bool:
        """A standard error is itself an estimate, so allow for its noise."""
        if n < FEWEST_TRIALS:
            return False
        return se <= self.se * math.sqrt(scipy.special.chdtri(n - 1, self.tail) / (n - 1))

    def bears_out(self, value: float, se: float, n: int, tolerance: float) -> bool:
        """Whether the value is as near to the truth as its own standard error claims."""
        if se <= 0 or n < 2:
            return False
        z = float(scipy.special.ndtri(1 - self.tail))
        skewness = max(GREATEST_SKEWNESS / math.sqrt(n), self.variation)  # of the estimate
        for_skew = skewness * (2 * z**2 + 1) / 6  # Cornish and Fisher's first term, for a t-ratio
        errors = float(scipy.special.stdtrit(n - 1, 1 - self.tail)) + for_skew
        width = errors * se * self.understatement + tolerance
        return self.low - width <= value <= self.high + width


@dataclass(frozen=True)
class Band:
    centre: float
    low: float
    high: float
    least_n: int
    visible_error: float  # a program that is wrong by this much is caught about 19 times in 20
    wants_more_runs: bool
    precision: Precision


def band(runs: Sequence[Run], exact: float | None, tail: float = TAIL) -> Band | None:
    """None if the runs do not show how much the estimate varies."""
    has_one_size = len({run.n for run in runs}) == 1
    is_proportion = all(run.successes is not None for run in runs)
    if is_proportion and has_one_size and _dispersion_p_value(runs) > 0.001:
        return _binomial_band(runs, exact, tail)
    if len({run.value for run in runs}) == 1:
        return None
    return _general_band(runs, exact, tail)


def _dispersion_p_value(runs: Sequence[Run]) -> float:
    """The chance that the values differ so much, if their standard errors are true.

    It is small when trials are not independent, as a queue's customers are not.
    """
    claimed = fmean((run.se or 0) ** 2 for run in runs)
    observed = variance(run.value for run in runs)
    if observed == 0:
        return 1.0
    if claimed == 0:
        return 0.0
    freedom = len(runs) - 1
    return float(scipy.special.chdtrc(freedom, freedom * observed / claimed))


def _binomial_band(runs: Sequence[Run], exact: float | None, tail: float) -> Band:
    n = runs[0].n
    trials = n * len(runs)
    successes = sum(run.successes or 0 for run in runs)
    share = successes / trials
    # Clopper and Pearson's bounds on the chance that the key simulates.
    least = (
        float(scipy.special.betaincinv(successes, trials - successes + 1, tail))
        if successes
        else 0.0
    )
    most = (
        float(scipy.special.betaincinv(successes + 1, trials - successes, 1 - tail))
        if share < 1
        else 1.0
    )
    if exact is not None and least <= exact <= most:
        share = least = most = exact
    counts = range(n + 1)
    fewest = bisect_left(counts, tail, key=lambda count: chance_of_at_most(count, n, least))
    greatest = bisect_left(counts, 1 - tail, key=lambda count: chance_of_at_most(count, n, most))
    # Half a count, for a student who ran more trials and so has values between ours.
    low = max((fewest - 0.5) / n, 0.0)
    high = min((greatest + 0.5) / n, 1.0)
    visible = 0.0
    for edge in (low, high):
        visible = max(visible, abs(edge - share) + 2 * math.sqrt(edge * (1 - edge) / n))
    wants_more = _dispersion_p_value(runs) < 0.1
    return Band(share, low, high, n, visible, wants_more, _precision(runs, least, most, tail))


def _general_band(runs: Sequence[Run], exact: float | None, tail: float) -> Band:
    count = len(runs)
    average = fmean(run.value for run in runs)
    sample_variance = variance(run.value for run in runs)
    squares = [(run.se or 0) ** 2 for run in runs]
    p_value = _dispersion_p_value(runs)
    if p_value < 0.001:  # the standard errors are too small, so go by the values alone
        squares = [(run.value - average) ** 2 for run in runs]
    # How much the squared error changes from run to run says how well we know it
    # (Satterthwaite). It also bounds the skewness of the estimate (Cauchy and Schwarz).
    variation = math.sqrt(variance(squares)) / fmean(squares)
    freedom = 2 * count / max(variation**2, 1e-6)
    se = math.sqrt(max(fmean(squares), sample_variance))
    z = float(scipy.special.ndtri(1 - tail))
    for_skew = variation * (z**2 - 1) / 6  # Cornish and Fisher's first term
    width = se * (float(scipy.special.stdtrit(freedom, 1 - tail)) + for_skew)
    if exact is None:
        width *= math.sqrt(1 + 1 / count)  # the key's own noise
    centre = average if exact is None else exact
    # A right estimate may be biased, as a ratio's is. The key's average shows by how much.
    low = min(centre, average) - width
    high = max(centre, average) + width
    visible = max(centre - low, high - centre) + 2 * se
    has_few_trials = sum(run.n for run in runs) < ENOUGH_TRIALS
    wants_more = freedom < ENOUGH_DEGREES or has_few_trials or p_value < 0.1
    doubt = width / math.sqrt(count + 1) if exact is None else 0.0  # about the key's average
    precision = _precision(runs, min(centre, average) - doubt, max(centre, average) + doubt, tail)
    return Band(centre, low, high, _least_size(runs, tail), visible, wants_more, precision)


def _precision(runs: Sequence[Run], low: float, high: float, tail: float) -> Precision:
    errors = [run.se or 0.0 for run in runs]
    squares = [error**2 for error in errors]
    se = math.sqrt(fmean(squares))
    spread = 8 * stdev(errors)  # so wide because a standard error's own law is skewed
    understatement = 1.0
    if se and _dispersion_p_value(runs) < 0.001:
        understatement = stdev(run.value for run in runs) / se
    variation = stdev(squares) / se**2 if se else 0.0
    return Precision(low, high, se, se - spread, se + spread, understatement, variation, tail)


def _least_size(runs: Sequence[Run], tail: float) -> int:
    """The key's n. Where that is itself random, as for the games that were won, its low end."""
    sizes = [run.n for run in runs]
    spread = math.sqrt(variance(sizes) * (1 + 1 / len(sizes)))
    if spread == 0:
        return sizes[0]
    lowest = fmean(sizes) - float(scipy.special.stdtrit(len(sizes) - 1, 1 - tail)) * max(spread, 1)
    return max(math.floor(lowest), 0)
