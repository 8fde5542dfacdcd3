"""A fitted distribution beside its measurements."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reroll.plots.axes import POINTS, check_axes, draw_legend, keep_cautions, labelled
from reroll.stats.measurements.fits import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BINS = 60


def fit(ax: "Axes", fitted: Fit, *, label: str = "Value") -> None:
    """The fitted density over a histogram. Censored data have none, so it draws their CDF."""
    _begin(ax, fitted, "fit")
    seen, distribution = fitted.evidence.seen, fitted.distribution
    ends = [*distribution.ppf([0.005, 0.995]), *seen.known_ends]
    margin = np.ptp(seen.known_ends) / 4
    low, high = np.clip([min(ends), max(ends)], min(ends[2:]) - margin, max(ends[2:]) + margin)
    x = np.linspace(low, high, POINTS)
    name = "Fitted†" if fitted.caution else "Fitted"
    if seen.is_exact.all():
        bins = min(MOST_BINS, round(2 * len(seen) ** (1 / 3)))
        density, edges = np.histogram(seen.low, bins, density=True)
        ax.stairs(density, edges, fill=True, color="C3", label="Measured")
        ax.plot(x, distribution.pdf(x), color="C0", label=name)
        ax.set(ylabel="Density")
    else:
        values, shares = seen.shares()
        reached = shares.cumsum()[np.isfinite(values)]
        edges = np.concatenate([[low], values[np.isfinite(values)], [seen.known_ends.max()]])
        ax.stairs([0, *reached], edges, baseline=None, color="black", label="Measured")
        ax.plot(x, distribution.cdf(x), color="C0", label=name)
        ax.set(ylabel="Share at or below")
    ax.set(xlabel=labelled(label, fitted.evidence.unit))
    draw_legend(ax)


def qq(ax: "Axes", fitted: Fit, *, label: str = "value") -> None:
    """Each measurement against the fit's quantile of its rank. A good fit follows the line."""
    _begin(ax, fitted, "qq")
    seen = fitted.evidence.seen
    values, shares = seen.shares()
    # An exact value stands at the middle of its step, and the end of a range at the top.
    is_exact = np.isin(values, seen.low[seen.is_exact])
    ranks = shares.cumsum() - np.where(is_exact, shares / 2, 0)
    shown = np.flatnonzero(np.isfinite(values) & (ranks > 1e-9) & (ranks < 1 - 1e-9))
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, POINTS).round().astype(int))]
    quantiles = fitted.distribution.ppf(ranks[shown])
    ax.plot(quantiles, values[shown], "o", color="C0", markersize=2.5)
    ax.axline((quantiles[0], quantiles[0]), slope=1, color="black", linewidth=0.6)
    label = labelled(label, fitted.evidence.unit)
    mark = "†" if fitted.caution else ""
    ax.set(xlabel=f"Fitted {label}{mark}", ylabel=f"Measured {label}")


def _begin(ax: "Axes", fitted: Any, plot: str) -> None:
    check_axes(ax, plot)
    if not isinstance(fitted, Fit):
        raise TypeError(f"{plot}() takes what reroll.fit() gives, not a {type(fitted).__name__}")
    keep_cautions(ax, fitted.params.values())
