"""The parameters that fit some observations best, and others that might be the true ones."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from reroll.stats.measurements.observations import Numbers, Observations

# These decide the digits of an answer, so they are part of the stored format.
SEARCH_DRAWS = 1000  # in each round of the search for the likely region
SEARCH_ROUNDS = 20
FINAL_DRAWS = 8000
KEPT_DRAWS = 4000
TAILS = 4  # degrees of freedom of the proposal, whose tails must be heavier than the target's

DENSITIES_AT_ONCE = 2**16


def names_of(family: Any) -> list[str]:
    return [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]


class Plausible(NamedTuple):
    draws: Numbers  # a set of parameters to a row
    effective_draws: float
    highest: float  # the greatest log-likelihood that was met


@dataclass(frozen=True)
class Model:
    """A family of SciPy's, with some of its parameters fixed."""

    family: Any
    fixed: Mapping[str, float]

    @property
    def is_free(self) -> list[bool]:
        return [name not in self.fixed for name in names_of(self.family)]

    def best(self, seen: Observations) -> Numbers:
        """By maximum likelihood. SciPy's tolerances are absolute, so it is given numbers near 1."""
        ends = seen.known_ends
        origin = self.fixed.get("loc", ends.mean())
        size = self.fixed.get("scale", np.abs(ends - origin).mean())
        standard = Observations((seen.low - origin) / size, (seen.high - origin) / size)
        held = {
            f"f{name}": {"loc": 0, "scale": 1}.get(name, value)
            for name, value in self.fixed.items()
        }
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", RuntimeWarning)  # of the optimiser's wrong turns
            *shapes, loc, scale = self.family.fit(standard.for_scipy(), **held)
        params = np.array([*shapes, origin + size * loc, size * scale], float)
        # Rounding must not move an end of the range past the measurement that set it.
        if "scale" not in self.fixed:
            params[-1] *= 1 + 1e-12
        if "loc" not in self.fixed:
            params[-2] -= 1e-13 * params[-1]
        return params

    def plausible(self, seen: Observations, best: Numbers, rng: Generator) -> Plausible:
        """Parameters drawn in proportion to their likelihood, by adaptive importance sampling.

        The prior is flat in each one, or in its logarithm if it must be positive. For a family
        of locations and scales, or its exponential, that gives exact confidence intervals.
        """
        count = sum(self.is_free)
        centre, root = np.zeros(count), np.eye(count) / np.sqrt(len(seen))
        for _ in range(SEARCH_ROUNDS):
            steps, _, log_weights = self._propose(seen, best, centre, root, SEARCH_DRAWS, rng)
            weights = _weights(log_weights)
            is_settled = _effective(weights) > SEARCH_DRAWS / 3
            # While a few draws have all the weight, flatten it, so that they can show a shape.
            for _ in range(60):
                if _effective(weights) < SEARCH_DRAWS / 20:
                    log_weights = log_weights / 2
                    weights = _weights(log_weights)
            centre = weights @ steps
            spread = (steps - centre).T * weights @ (steps - centre)
            root = np.linalg.cholesky(spread + np.diag(1e-12 * np.diag(spread) + 1e-30))
            if is_settled:
                break
        steps, heights, log_weights = self._propose(seen, best, centre, root, FINAL_DRAWS, rng)
        weights = _weights(log_weights)
        evenly = (np.arange(KEPT_DRAWS) + 0.5) / KEPT_DRAWS
        kept = steps[np.searchsorted(weights.cumsum(), evenly)]
        return Plausible(self._moved(best, kept), _effective(weights), float(heights.max()))

    def _propose(
        self,
        seen: Observations,
        best: Numbers,
        centre: Numbers,
        root: Numbers,
        count: int,
        rng: Generator,
    ) -> tuple[Numbers, Numbers, Numbers]:
        """Steps from a multivariate t, each with its log-likelihood and its log-weight."""
        t = rng.standard_normal((count, len(centre)))
        t /= np.sqrt(rng.chisquare(TAILS, (count, 1)) / TAILS)
        steps = centre + t @ root.T
        blocks = min(count, 1 + count * len(seen) // DENSITIES_AT_ONCE)
        parts = np.array_split(self._moved(best, steps), blocks)
        heights = np.concatenate([seen.log_likelihood(self.family, part) for part in parts])
        proposal = -(TAILS + len(centre)) / 2 * np.log1p((t**2).sum(axis=1) / TAILS)
        return steps, heights, heights - proposal

    def _moved(self, best: Numbers, steps: Numbers) -> Numbers:
        """The best parameters, with the free ones moved by each row of steps."""
        moves = np.zeros((len(steps), len(best)))
        moves[:, self.is_free] = steps
        moves[:, -2] *= best[-1]  # a location moves in units of the scale
        factors = np.exp(moves.clip(-100, 100))  # short of overflow
        return np.where(self._is_positive(best), best * factors, best + moves)

    def _is_positive(self, best: Numbers) -> list[bool]:
        """SciPy gives a support of NaN for parameters that it does not allow."""
        negated = best * (1 - 2 * np.eye(len(best)))
        return np.isnan(self.family.support(*negated.T)[0]).tolist()  # type: ignore[no-any-return]


def _weights(log_weights: Numbers) -> Numbers:
    is_possible = np.isfinite(log_weights)
    if not is_possible.any():
        return np.full(len(log_weights), 1 / len(log_weights))
    weights = np.exp(np.where(is_possible, log_weights - log_weights[is_possible].max(), -np.inf))
    return np.asarray(weights / weights.sum())


def _effective(weights: Numbers) -> float:
    """How many draws of equal weight these are worth."""
    return float(1 / (weights**2).sum())
