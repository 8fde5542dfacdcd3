"""Whether chains have mixed, and how much their correlated draws are worth.

The methods are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), which ArviZ also
uses. Each chain is cut in two, so that one that drifts disagrees with itself.
"""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FEWEST_DRAWS = 4  # in a chain, so that each half has a variance
LARGEST_R_HAT = 1.01


def r_hat(chains: Array) -> float | None:
    """Near 1 if the rows agree, in both centre and spread. None for one row, or for no spread."""
    if len(chains) < 2 or not _can_be_judged(chains):
        return None
    halves = _halves(chains)
    distances = np.abs(halves - np.median(halves))
    return max(_spread_ratio(_normal_scores(each)) for each in (halves, distances))


def effective_size(chains: Array) -> float | None:
    """How many independent draws would give as good a mean."""
    if not _can_be_judged(chains):
        return None
    halves = _halves(chains)
    length = halves.shape[1]
    covariances = autocovariances(halves).mean(axis=0)
    within = covariances[0] * length / (length - 1)
    pooled = covariances[0] + halves.mean(axis=1).var(ddof=1)
    correlations = 1 - (within - covariances) / pooled
    correlations[0] = 1
    # Geyer's rule: sums of neighbouring lags are positive and fall. Where they do not, it is noise.
    count = max((length - 1) // 2, 1)
    pairs = correlations[: 2 * count].reshape(count, 2).sum(axis=1)
    last = int(np.argmax(pairs <= 0)) if (pairs <= 0).any() else count - 1
    time = 2 * np.minimum.accumulate(pairs[:last]).sum() - 1 + max(correlations[2 * last], 0)
    return float(halves.size / max(time, 1 / math.log10(halves.size)))


def autocovariances(chains: Array) -> Array:
    """Of each row, at the lags 0, 1, 2 and so on."""
    length = chains.shape[1]
    padded = 1 << (2 * length - 1).bit_length()  # or the end of a chain would wrap to its start
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), padded)
    means: Array = np.fft.irfft(spectrum.real**2 + spectrum.imag**2, padded) / length
    return means[:, :length]


def ranks(values: Array) -> Array:
    """From 1. Equal values share the mean of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    shared: Array = np.cumsum(counts) - (counts - 1) / 2
    return shared[places].reshape(values.shape)


def _can_be_judged(chains: Array) -> bool:
    return chains.shape[1] >= FEWEST_DRAWS and bool(np.ptp(_halves(chains)))


def _halves(chains: Array) -> Array:
    half = chains.shape[1] // 2
    return np.concatenate([chains[:, :half], chains[:, -half:]])


def _normal_scores(values: Array) -> Array:
    """Ranks, moved to a normal scale, so that a heavy tail cannot hide a disagreement."""
    from scipy.special import ndtri

    scores: Array = ndtri((ranks(values) - 3 / 8) / (values.size + 1 / 4))
    return scores


def _spread_ratio(chains: Array) -> float:
    """The spread of all the draws, over that within a chain."""
    if not np.ptp(chains, axis=1).any():  # every chain is stuck
        return math.inf if np.ptp(chains) else 1.0
    length = chains.shape[1]
    within = chains.var(axis=1, ddof=1).mean()
    return math.sqrt((length - 1) / length + chains.mean(axis=1).var(ddof=1) / within)
