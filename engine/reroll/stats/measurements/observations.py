"""Measurements, of which some may be censored: known only to lie in a range."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reroll.stats.tally import as_sample

Numbers = NDArray[np.float64]
TURNBULL_STEPS = 1000


@dataclass(frozen=True)
class Observations:
    """Each lies above its `low` and at most at its `high`. For an exact one the two are equal."""

    low: Numbers
    high: Numbers

    @classmethod
    def of(cls, sample: Any) -> "Observations":
        from scipy.stats import CensoredData

        if not isinstance(sample, CensoredData):
            values = as_sample(sample).astype(float)
            return cls(values, values)
        parts = vars(sample)  # SciPy has no public way to read them
        exact, left, right, ranges = (
            parts[name] for name in ("_uncensored", "_left", "_right", "_interval")
        )
        low = np.concatenate([exact, np.full(len(left), -np.inf), right, ranges[:, 0]])
        high = np.concatenate([exact, left, np.full(len(right), np.inf), ranges[:, 1]])
        return cls(low, high)

    def __len__(self) -> int:
        return len(self.low)

    @property
    def is_exact(self) -> NDArray[np.bool_]:
        return np.equal(self.low, self.high)

    @property
    def known_ends(self) -> Numbers:
        ends = np.concatenate([self.low, self.high])
        return np.extract(np.isfinite(ends), ends)

    def for_scipy(self) -> Any:
        from scipy.stats import CensoredData

        if self.is_exact.all():
            return self.low
        return CensoredData(interval=np.column_stack([self.low, self.high]))

    def log_likelihood(self, family: Any, params: Numbers) -> Numbers:
        """For each row of `params`. It is minus infinity where they are impossible."""
        columns = params.T[:, :, None]
        exact = self.is_exact
        low, high = self.low[~exact], self.high[~exact]
        with np.errstate(all="ignore"):
            total = family.logpdf(self.low[exact], *columns).sum(axis=1)
            if len(low):
                # Far out in a tail, one of the two differences is lost to rounding.
                from_below = family.cdf(high, *columns) - family.cdf(low, *columns)
                from_above = family.sf(low, *columns) - family.sf(high, *columns)
                total += np.log(np.maximum(from_below, from_above)).sum(axis=1)
        return np.where(np.isnan(total), -np.inf, total)

    def shares(self) -> tuple[Numbers, Numbers]:
        """Values, and the share of the population that each stands for, by Turnbull's method.

        Each censored observation is spread over the values in its range, in proportion to their
        shares so far. With right censoring alone, this is Kaplan and Meier's estimate.
        """
        values = np.unique(self.high)
        last = np.searchsorted(values, self.high)
        first = np.where(self.is_exact, last, np.searchsorted(values, self.low, side="right"))
        shares = np.full(len(values), 1 / len(values))
        size = len(values) + 1
        for _ in range(1 if self.is_exact.all() else TURNBULL_STEPS):
            below = np.concatenate([[0], shares.cumsum()])
            weights = 1 / (below[last + 1] - below[first]) / len(self)
            steps = np.bincount(first, weights, size) - np.bincount(last + 1, weights, size)
            shares = shares * steps.cumsum()[:-1]
        return values, shares
