"""The standard plots of a simulation study. Each draws on `ax`, which you can go on changing."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reroll.stats.cautioned_numbers import reasons
from reroll.stats.estimates import USUAL_LEVEL, Estimate, Exact
from reroll.stats.estimators import (
    checked_level,
    mean,
    proportion,
    t_critical,
    t_interval,
    wilson_interval,
)
from reroll.stats.quantities import in_unit, split, unit_of
from reroll.stats.steady_state import as_runs
from reroll.stats.tally import Tally, as_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["convergence", "intervals", "tornado", "warmup"]

POINTS = 400  # on a curve; more would not show
LOG_SCALE_FROM = 1000  # runs
SETTLED_RUNS = 5  # the interval of fewer is so wide that it would flatten the rest
MULTIPLIER_HEIGHT = 11  # points
BAND = "0.87"
EXACT: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.8, "label": "Exact"}


def convergence(
    ax: "Axes",
    sample: ArrayLike,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    label: str = "Estimate",
) -> None:
    """The mean of the first n outcomes against n, with its interval. For true or false, a share."""
    _check_axes(ax, "convergence")
    sample, unit = split(sample)
    exact, label = in_unit(exact, unit), _with_unit(label, unit)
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
    _keep_cautions(ax, [whole])
    ax.plot(counts, values, label="Running estimate" + _mark(whole))
    if exact is not None:
        ax.axhline(float(exact), **EXACT)
    settled = (counts >= SETTLED_RUNS) & np.isfinite(lows) & np.isfinite(highs)
    if len(outcomes) > SETTLED_RUNS and settled.any():
        ax.update_datalim([(1, lows[settled].min()), (1, highs[settled].max())])
        ax.autoscale_view()
        ax.set_ylim(ax.get_ylim())
    _band(ax, counts, lows, highs, level)
    if is_long:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True)
    ax.set_xmargin(0)
    ax.set(xlabel="Runs", ylabel=label)
    _legend(ax)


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
    _check_axes(ax, "warmup")
    level = checked_level(level)
    series, unit = split(series)
    exact, label = in_unit(exact, unit), _with_unit(label, unit)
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
        _band(ax, positions + 1, average - margin, average + margin, level)
    if cut is not None:
        ax.axvline(cut, color="0.3", linestyle=":", label=f"Warm-up, {int(cut):,}")
    ax.set_xlim(0, max(positions[-1] + 1, cut or 0))
    ax.set(xlabel="Observation", ylabel=label)
    _legend(ax)


def _moving_averages(runs: NDArray[Any], window: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Welch's window is centred, so it narrows at the start and stops short of the end."""
    last = runs.shape[1] - window - 1
    positions = np.unique(np.linspace(0, last, POINTS).round().astype(int))
    reach = np.minimum(positions, window)
    totals = np.pad(runs.cumsum(axis=1), ((0, 0), (1, 0)))
    sums = totals[:, positions + reach + 1] - totals[:, positions - reach]
    return positions, sums / (2 * reach + 1)


def intervals(ax: "Axes", estimates: Mapping[Any, Estimate], *, label: str = "Estimate") -> None:
    """Estimates by name, one to a row, each with its interval and its exact value."""
    _check_axes(ax, "intervals")
    estimates, label = _in_one_unit(estimates, label, "intervals")
    rows = _named_rows(ax, estimates)
    ax.plot([float(each) for each in rows], range(len(rows)), "o", color="C0", label="Estimate")
    _whiskers(ax, rows, "C0")
    exact = np.array([each.exact for each in rows], dtype=float)
    if (exact == exact[0]).all():
        ax.axvline(exact[0], **EXACT)
    elif not np.isnan(exact).all():
        ax.plot(exact, range(len(rows)), "x", color="black", markersize=6, label="Exact")
    ax.set(xlabel=label)
    _legend(ax)


def tornado(
    ax: "Axes", effects: Mapping[Any, Estimate], *, label: str = "Rank correlation with the output"
) -> None:
    """What `sensitivity` gives, as bars with their intervals, the largest in size on top."""
    _check_axes(ax, "tornado")
    effects, label = _in_one_unit(effects, label, "tornado")
    order = sorted(effects, key=lambda name: abs(effects[name].value or 0), reverse=True)
    rows = _named_rows(ax, {name: effects[name] for name in order})
    values = [each.value or 0 for each in rows]
    ax.barh(range(len(rows)), values, height=0.6, color="C3")
    _whiskers(ax, rows, "black")
    ax.axvline(0, color="black", linewidth=0.6)
    reach = max(map(abs, ax.get_xlim()))
    ax.set(xlabel=label, xlim=(-reach, reach))
    _legend(ax)


def _in_one_unit(
    estimates: Mapping[Any, Estimate], label: str, plot: str
) -> tuple[Mapping[Any, Estimate], str]:
    """The estimates in plain numbers of the first one's unit, and the label that names it."""
    _check_estimates(estimates, plot)
    units = [unit_of(each) for each in estimates.values()]
    if len({unit is None for unit in units}) > 1:
        raise ValueError(f"{plot}() has one axis, so all its estimates need a unit, or none")
    plain = {name: in_unit(each, units[0], f"`{name}`") for name, each in estimates.items()}
    return plain, _with_unit(label, units[0])


def _with_unit(label: str, unit: Any) -> str:
    suffix = "" if unit is None else f" ({unit:~P})"
    return label if label.endswith(suffix) else label + suffix


def _mark(estimate: Estimate) -> str:
    return "†" if estimate.caution else ""


def _keep_cautions(ax: "Axes", estimates: Iterable[Estimate]) -> None:
    """The page prints them under the figure."""
    cautions = [getattr(ax, "reroll_caution", None), *(each.caution for each in estimates)]
    vars(ax)["reroll_caution"] = "\n".join(reasons(cautions))


def _named_rows(ax: "Axes", estimates: Mapping[Any, Estimate]) -> list[Estimate]:
    """Name the rows from the top down. A row says what it lacks, and a level of its own."""
    _keep_cautions(ax, estimates.values())
    levels_differ = len({each.level for each in estimates.values()}) > 1
    names = []
    for name, estimate in estimates.items():
        if estimate.value is None:
            names.append(f"{name} (no value)")
        elif estimate.half_width is None:
            names.append(f"{name} (no interval)")
        elif levels_differ:
            names.append(f"{name} ({_percent(estimate.level)})")
        else:
            names.append(str(name))
        names[-1] += _mark(estimate)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    return list(estimates.values())


def _whiskers(ax: "Axes", rows: Iterable[Estimate], colour: str) -> None:
    ends: list[Any] = []
    heights: list[float] = []
    levels = set()
    for height, estimate in enumerate(rows):
        if estimate.half_width is not None:
            ends += [estimate.low, estimate.high, np.nan]  # NaN lifts the pen
            heights += [height, height, np.nan]
            levels.add(estimate.level)
    if levels:
        name = f"{_percent(levels.pop())} interval" if len(levels) == 1 else "Interval"
        ax.plot(ends, heights, color=colour, marker="|", markersize=6, linewidth=0.9, label=name)


def _band(ax: "Axes", x: ArrayLike, lows: ArrayLike, highs: ArrayLike, level: float) -> None:
    name = f"{_percent(level)} interval"
    ax.fill_between(x, lows, highs, color=BAND, linewidth=0, label=name)


def _legend(ax: "Axes") -> None:
    """Above the axes, where it can hide no data under any seed."""
    from matplotlib.transforms import offset_copy

    handles, _ = ax.get_legend_handles_labels()
    if handles:
        # An axis's multiplier, such as 1e−7, stands there too, so the legend goes over it.
        ax.yaxis.get_major_formatter().set_locs(list(ax.yaxis.get_majorticklocs()))
        pad = MULTIPLIER_HEIGHT if ax.yaxis.get_major_formatter().get_offset() else 0
        raised = offset_copy(ax.transAxes, ax.get_figure(root=True), y=pad, units="points")
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
        place["bbox_transform"] = raised
        ax.legend(ncols=len(handles), columnspacing=1.2, handlelength=1.6, **place)


def _percent(level: float) -> str:
    return f"{100 * float(level):.10g}%"


def _check_axes(ax: object, plot: str) -> None:
    if not hasattr(ax, "fill_between"):
        raise TypeError(f"{plot}() takes a figure's `ax` first, not a {type(ax).__name__}")


def _check_estimates(estimates: object, plot: str) -> None:
    values = list(estimates.values()) if isinstance(estimates, Mapping) else []
    if not values or not all(isinstance(each, Estimate) for each in values):
        raise TypeError(f'{plot}() takes estimates by name, such as {{"fifo": mean(waits)}}')
