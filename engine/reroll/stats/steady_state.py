"""Long, correlated runs: where the warm-up ends, and the mean from there on."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reroll.stats.cautioned_numbers import Count
from reroll.stats.cautions import warn
from reroll.stats.decisions import mixing
from reroll.stats.diagnostics import about_shape, is_skewed
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Exact
from reroll.stats.estimators import checked_level, t_interval
from reroll.stats.quantities import keeps_unit, without_unit
from reroll.stats.tally import Tally, as_columns, as_sample

Series = NDArray[np.float64]

# Twenty batch means are too few to show their own correlation reliably, so each is cut in pieces.
# Where correlation dies away exponentially, pieces at 0.65 mean batches at about 0.13.
PIECES = 8
PIECE_CORRELATION = 0.65
BATCH_SKEWNESS = 1.05  # that is too much, if the observations are skewed too
FEWEST_BATCHES = 5
LONGER = "make the run longer, or use replicate()"
LONGER_CHAINS = "make the chains longer, or drop a longer warm-up"

MSER_GROUP = 5
DRIFT_PIECES = 20
DRIFT_CORRELATION = 0.85  # with time; independent pieces pass it a few times in a million
DRIFT_LEVEL = 0.999  # at which replications must agree on a drift


@dataclass(frozen=True, repr=False)
class SteadyMean(Approximate):
    """What `batch_means` gives. One chain has no `r_hat`."""

    effective_n: float | None = None
    r_hat: float | None = None


@keeps_unit
def batch_means(
    series: ArrayLike,
    warmup: int = 0,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    batches: int = 20,
) -> SteadyMean:
    """The steady-state mean of one run, with the t interval of the means of equal batches.

    The first `warmup` observations are dropped, and with them any that fill no batch. Rows of a
    2-D array are chains: each loses its own warm-up, and has an equal share of the batches.
    """
    if warmup < 0 or warmup != int(warmup):
        raise ValueError(f"`warmup` is a whole number of observations to drop, not {warmup}")
    if batches < FEWEST_BATCHES or batches != int(batches):
        raise ValueError(f"`batches` is a whole number, {FEWEST_BATCHES} or more, not {batches}")
    level = checked_level(level)
    chains = _after_warmup(series, int(warmup))
    each = math.ceil(batches / len(chains))
    length = chains.shape[1]
    remedy = LONGER if len(chains) == 1 else LONGER_CHAINS
    if length < len(chains):
        remedy = "put each chain in a row, or make the chains longer"
    if length < each:
        reason = f"{length} observations after the warm-up cannot fill {each} batches"
        caution = warn("batch_means", reason, "make the run longer")
        value = t_interval(Tally.of(chains.ravel())).value
        return SteadyMean(value, None, None, None, 0, exact, level=level, caution=caution)
    tally = Tally.of(_means_of(chains, each).ravel())
    found = t_interval(tally, exact, level)
    if not found.se:
        caution = warn("batch_means", "the series never changes, so there is no interval", remedy)
        return SteadyMean(
            found.value, None, None, None, tally.n, exact, level=level, caution=caution
        )
    r_hat = mixing.r_hat(chains)
    doubt = _doubt_about_batches(chains, each, tally, r_hat)
    return SteadyMean(
        found.value, found.se, found.low, found.high, tally.n, exact,
        level=level, caution=doubt and warn("batch_means", doubt, remedy),
        effective_n=mixing.effective_size(chains), r_hat=r_hat,
    )  # fmt: skip


def _after_warmup(series: Any, warmup: int) -> Series:
    """A row for each chain. The warm-up counts masked observations too."""
    if isinstance(series, np.ma.MaskedArray):
        return as_runs(series[..., warmup:])
    return as_runs(series)[:, warmup:]


def _doubt_about_batches(
    chains: Series, each: int, means: Tally, r_hat: float | None
) -> str | None:
    if chains.shape[1] < PIECES * each:
        return f"batches of fewer than {PIECES} observations are too short to be independent"
    if r_hat and r_hat > mixing.LARGEST_R_HAT:
        return f"the chains disagree (R-hat is over {mixing.LARGEST_R_HAT})"
    pieces = _means_of(chains, PIECES * each)
    if rank_correlation(pieces[:, :-1].ravel(), pieces[:, 1:].ravel()) > PIECE_CORRELATION:
        return "the batches are still correlated, so the interval is too narrow"
    if about_shape(means) or (
        abs(means.skewness) > BATCH_SKEWNESS and is_skewed(Tally.of(chains.ravel()))
    ):
        return "the means of the batches are too skewed"
    return None


def warmup_length(series: ArrayLike) -> Count:
    """How many observations to drop, by MSER-5. Rows of a 2-D array are replications.

    The rule takes means of five, and cuts where the rest of them has the least standard error.
    """
    runs = as_runs(series)
    average = runs.mean(axis=0)
    count = len(average) // MSER_GROUP
    if count < DRIFT_PIECES:
        reason = f"{len(average)} observations are too few to show where the warm-up ends"
        caution = warn("warmup_length", reason, "make the run longer")
        if count < 2:
            return Count(0, caution)
    else:
        caution = None
    groups = average[: count * MSER_GROUP].reshape(count, MSER_GROUP).mean(axis=1)
    scores = _mser_scores(groups)
    # Late cuts leave too little to judge by, so the rule looks only in the first half.
    cut = int(np.argmin(scores[: count // 2 + 1]))
    is_better_later = scores[: count * 3 // 4].min() < scores[cut]
    length = cut * MSER_GROUP
    if not caution and is_better_later and _drifts(runs[:, length:]):
        reason = "the series is still drifting, so the warm-up does not end in its first half"
        hint = "make the run longer, and check that the system has a steady state"
        caution = warn("warmup_length", reason, hint)
    return Count(length, caution)


def as_runs(series: Any) -> Series:
    """One series or several of one length, as an array with a row for each."""
    rows = series if isinstance(series, np.ndarray) else _listed(series)
    if not isinstance(rows, list | np.ndarray) or not getattr(rows, "ndim", 1):
        return as_sample(rows, "the series")  # which says why this is no series
    if len(rows) == 0 or np.ndim(rows[0]) == 0:
        return np.array(as_columns({"the series": rows}))
    if len({len(row) for row in rows}) > 1:
        shortest = min(len(row) for row in rows)
        raise ValueError(f"the replications differ in length; cut each to the first {shortest:,}")
    return np.array(as_columns({f"replication {n}": row for n, row in enumerate(rows)}))


def _listed(series: Any) -> Any:
    series = without_unit(series, "the series")
    if hasattr(series, "__array__"):
        return np.asanyarray(series)
    return (
        list(series) if isinstance(series, Iterable) and not isinstance(series, Mapping) else series
    )


def _mser_scores(groups: Series) -> Series:
    """For each cut, the sum of squares of what is left, over the square of its length."""
    backwards = groups[::-1] - groups[-1]  # centred, so that an offset does not swamp the spread
    lengths = np.arange(1.0, len(groups) + 1)
    squares = np.cumsum(backwards**2) - np.cumsum(backwards) ** 2 / lengths
    scores: Series = (squares / lengths**2)[::-1]
    return scores


def _drifts(runs: Series) -> bool:
    pieces = _means_of(runs.mean(axis=0), DRIFT_PIECES)
    if abs(rank_correlation(pieces, np.arange(float(DRIFT_PIECES)))) < DRIFT_CORRELATION:
        return False
    if len(runs) < FEWEST_BATCHES:
        return True
    # A short average can wander one way by chance; independent runs tell that from a drift.
    half = runs.shape[1] // 2
    changes = runs[:, half:].mean(axis=1) - runs[:, :half].mean(axis=1)
    return not t_interval(Tally.of(changes), exact=0, level=DRIFT_LEVEL).covers


def _means_of(series: Series, count: int) -> Series:
    """The means of `count` equal parts of each row. What is left over is dropped from the start."""
    kept = series[..., series.shape[-1] % count :]
    means: Series = kept.reshape(*kept.shape[:-1], count, -1).mean(axis=-1)
    return means


def rank_correlation(x: Series, y: Series) -> float:
    """Spearman's, which one long excursion cannot sway. scipy.stats takes a second to import."""
    if x.min() == x.max() or y.min() == y.max():
        return 0.0
    return float(np.corrcoef(mixing.ranks(x), mixing.ranks(y))[0, 1])
