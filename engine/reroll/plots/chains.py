"""Chains: where each one goes, and how long it remembers."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reroll.plots.axes import EXACT, POINTS, check_axes, draw_band, draw_legend, labelled
from reroll.stats.decisions.mixing import autocovariances
from reroll.stats.estimates import USUAL_LEVEL, Exact
from reroll.stats.estimators import checked_level, normal_critical
from reroll.stats.quantities import in_unit, split
from reroll.stats.steady_state import as_runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMED = 4  # chains in a legend
FEWEST_LAGS = 20


def trace(
    ax: "Axes",
    chains: ArrayLike,
    exact: Exact = None,
    *,
    cut: int | None = None,
    label: str = "Value",
) -> None:
    """Each chain (a row) against its steps. `cut` marks how many observations are dropped."""
    check_axes(ax, "trace")
    chains, unit = split(chains)
    rows = _as_chains(chains, "trace")
    for number, row in enumerate(rows, 1):
        steps = _outline(row)
        name = _name(number, len(rows))
        ax.plot(steps + 1, row[steps], "-", linewidth=0.5, alpha=0.8, label=name)
    if exact is not None:
        ax.axhline(float(in_unit(exact, unit)), **EXACT)
    if cut is not None:
        ax.axvline(cut, color="0.3", linestyle=":", label=f"Warm-up, {int(cut):,}")
    ax.set_xmargin(0)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Observation", ylabel=labelled(label, unit))
    draw_legend(ax)


def _outline(row: NDArray[np.float64]) -> NDArray[np.intp]:
    """The steps to draw. A long chain keeps the extremes of each stretch, and so looks the same."""
    if len(row) <= 2 * POINTS:
        return np.arange(len(row))
    kept = [0, len(row) - 1]
    for steps in np.array_split(np.arange(len(row)), POINTS):
        kept += [steps[row[steps].argmin()], steps[row[steps].argmax()]]
    return np.unique(kept)


def autocorrelation(
    ax: "Axes",
    series: ArrayLike,
    level: float = USUAL_LEVEL,
    *,
    lags: int | None = None,
    label: str = "Autocorrelation",
) -> None:
    """Of one series, or of each row, with the band that independent draws would keep to.

    Without `lags`, it goes twice as far as the mean of the rows takes to reach the band.
    """
    check_axes(ax, "autocorrelation")
    level = checked_level(level)
    rows = _as_chains(series, "autocorrelation")
    length = rows.shape[1]
    if not np.ptp(rows, axis=1).all():
        raise ValueError("a series that never changes has no autocorrelation")
    covariances = autocovariances(rows)
    correlations = covariances / covariances[:, :1]
    luck = normal_critical(level) / length**0.5
    if lags is None:
        forgotten = int(np.argmax(correlations.mean(axis=0) < luck))
        lags = min(max(2 * forgotten, FEWEST_LAGS), length - 1)
    if not 0 < lags < length or lags != int(lags):
        raise ValueError(f"`lags` is a whole number from 1 to {length - 1:,}, not {lags}")
    shown = np.unique(np.linspace(0, lags, POINTS).round().astype(int))
    for number, row in enumerate(correlations, 1):
        ax.plot(shown, row[shown], label=_name(number, len(rows)))
    draw_band(ax, [0, lags], [-luck] * 2, [luck] * 2, level, "if independent")
    ax.axhline(0, color="black", linewidth=0.6)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Lag", ylabel=label, xlim=(0, lags))
    draw_legend(ax)


def _as_chains(series: ArrayLike, plot: str) -> NDArray[np.float64]:
    rows = as_runs(series)
    if rows.shape[1] < 2:
        raise ValueError(f"{plot}() takes a series of at least two observations, or one to a row")
    return rows


def _name(number: int, count: int) -> str | None:
    return f"Chain {number}" if 1 < count <= MOST_NAMED else None
