"""How a mean settles: over the runs of a study, and over the start of each run."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reroll.plots.axes import (
    EXACT,
    POINTS,
    caution_mark,
    check_axes,
    draw_band,
    draw_legend,
    keep_cautions,
    labelled,
)
from reroll.stats.estimates import USUAL_LEVEL, Exact
from reroll.stats.estimators import (
    checked_level,
    mean,
    proportion,
    t_critical,
    t_interval,
    wilson_interval,
)
from reroll.stats.quantities import in_unit, split
from reroll.stats.steady_state import as_runs
from reroll.stats.tally import Tally, as_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LOG_SCALE_FROM = 1000  # runs
SETTLED_RUNS = 5  # the interval of fewer is so wide that it would flatten the rest


def convergence(
    ax: "Axes",
    sample: ArrayLike,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    label: str = "Estimate",
) -> None:
    """The mean of the first n outcomes against n, with its interval. For true or false, a share."""
    check_axes(ax, "convergence")
    sample, unit = split(sample)
    exact, label = in_unit(exact, unit), labelled(label, unit)
    outcomes = as_sample(sample)
    if len(outcomes) == 0:
        raise ValueError("convergence() takes a sample with at least one outcome")
    is_long = len(outcomes) >= LOG_SCALE_FROM
    spacing = np.geomspace if is_long else np.linspace
    counts = np.unique(spacing(1, len(outcomes), POINTS).round().astype(int))
    level = checked_level(level)
    # Only the whole sample is judged: its first few runs would always have a caution.
    is_share = outcomes.dtype == bool
    estimator, running = (proportion, wilson_interval) if is_share else (mean, t_interval)
    tally = Tally()
    rows = []
    for start, end in pairwise([0, *counts]):
        tally += Tally.of(outcomes[start:end])
        found = running(tally, None, level)
        rows.append([found.value, found.low, found.high])
    values, lows, highs = np.array(rows, dtype=float).T  # None becomes NaN, which is not drawn

    whole = estimator(outcomes, level=level)
    keep_cautions(ax, [whole])
    ax.plot(counts, values, label="Running estimate" + caution_mark(whole))
    if exact is not None:
        ax.axhline(float(exact), **EXACT)
    settled = (counts >= SETTLED_RUNS) & np.isfinite(lows) & np.isfinite(highs)
    if len(outcomes) > SETTLED_RUNS and settled.any():
        ax.update_datalim([(1, lows[settled].min()), (1, highs[settled].max())])
        ax.autoscale_view()
        ax.set_ylim(ax.get_ylim())
    draw_band(ax, counts, lows, highs, level)
    if is_long:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True)
    ax.set_xmargin(0)
    ax.set(xlabel="Runs", ylabel=label)
    draw_legend(ax)


def warmup(
    ax: "Axes",
    series: ArrayLike,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    window: int | None = None,
    cut: int | None = None,
    label: str = "Moving average",
) -> None:
    """Welch's plot: the mean of the runs (the rows), averaged over `window` on either side.

    `cut` marks how many observations are dropped.
    """
    check_axes(ax, "warmup")
    level = checked_level(level)
    series, unit = split(series)
    exact, label = in_unit(exact, unit), labelled(label, unit)
    runs = as_runs(series)
    count, length = runs.shape
    if length < 2:
        raise ValueError("warmup() takes a series of at least two observations")
    if window is None:
        window = length // 20
    if not 0 <= window < length / 2 or window != int(window):
        raise ValueError(f"`window` is a whole number under half of {length:,}, not {window}")
    positions, smoothed = _moving_averages(runs, int(window))
    average = smoothed.mean(axis=0)

    ax.plot(positions + 1, average, label=f"Moving average, ±{int(window):,}")
    if exact is not None:
        ax.axhline(float(exact), **EXACT)
    if count > 1:
        margin = t_critical(level, count - 1) * smoothed.std(axis=0, ddof=1) / count**0.5
        draw_band(ax, positions + 1, average - margin, average + margin, level)
    if cut is not None:
        ax.axvline(cut, color="0.3", linestyle=":", label=f"Warm-up, {int(cut):,}")
    ax.set_xlim(0, max(positions[-1] + 1, cut or 0))
    ax.set(xlabel="Observation", ylabel=label)
    draw_legend(ax)


def _moving_averages(runs: NDArray[Any], window: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Welch's window is centred, so it narrows at the start and stops short of the end."""
    last = runs.shape[1] - window - 1
    positions = np.unique(np.linspace(0, last, POINTS).round().astype(int))
    reach = np.minimum(positions, window)
    totals = np.pad(runs.cumsum(axis=1), ((0, 0), (1, 0)))
    sums = totals[:, positions + reach + 1] - totals[:, positions - reach]
    return positions, sums / (2 * reach + 1)
