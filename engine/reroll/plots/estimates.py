"""Several estimates side by side, each with its interval."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from reroll.plots.axes import (
    EXACT,
    caution_mark,
    check_axes,
    draw_legend,
    keep_cautions,
    labelled,
    percent,
)
from reroll.stats.estimates import Estimate
from reroll.stats.quantities import in_unit, unit_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def intervals(ax: "Axes", estimates: Mapping[Any, Estimate], *, label: str = "Estimate") -> None:
    """Estimates by name, one to a row, each with its interval and its exact value."""
    check_axes(ax, "intervals")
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
    draw_legend(ax)


def tornado(
    ax: "Axes", effects: Mapping[Any, Estimate], *, label: str = "Rank correlation with the output"
) -> None:
    """What `sensitivity` gives, as bars with their intervals, the largest in size on top."""
    check_axes(ax, "tornado")
    effects, label = _in_one_unit(effects, label, "tornado")
    order = sorted(effects, key=lambda name: abs(effects[name].value or 0), reverse=True)
    rows = _named_rows(ax, {name: effects[name] for name in order})
    values = [each.value or 0 for each in rows]
    ax.barh(range(len(rows)), values, height=0.6, color="C3")
    _whiskers(ax, rows, "black")
    ax.axvline(0, color="black", linewidth=0.6)
    reach = max(map(abs, ax.get_xlim()))
    ax.set(xlabel=label, xlim=(-reach, reach))
    draw_legend(ax)


def _in_one_unit(
    estimates: Mapping[Any, Estimate], label: str, plot: str
) -> tuple[Mapping[Any, Estimate], str]:
    """The estimates in plain numbers of the first one's unit, and the label that names it."""
    _check_estimates(estimates, plot)
    units = [unit_of(each) for each in estimates.values()]
    if len({unit is None for unit in units}) > 1:
        raise ValueError(f"{plot}() has one axis, so all its estimates need a unit, or none")
    plain = {name: in_unit(each, units[0], f"`{name}`") for name, each in estimates.items()}
    return plain, labelled(label, units[0])


def _named_rows(ax: "Axes", estimates: Mapping[Any, Estimate]) -> list[Estimate]:
    """Name the rows from the top down. A row says what it lacks, and a level of its own."""
    keep_cautions(ax, estimates.values())
    levels_differ = len({each.level for each in estimates.values()}) > 1
    names = []
    for name, estimate in estimates.items():
        if estimate.value is None:
            names.append(f"{name} (no value)")
        elif estimate.half_width is None:
            names.append(f"{name} (no interval)")
        elif levels_differ:
            names.append(f"{name} ({percent(estimate.level)})")
        else:
            names.append(str(name))
        names[-1] += caution_mark(estimate)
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
        name = f"{percent(levels.pop())} interval" if len(levels) == 1 else "Interval"
        ax.plot(ends, heights, color=colour, marker="|", markersize=6, linewidth=0.9, label=name)


def _check_estimates(estimates: object, plot: str) -> None:
    values = list(estimates.values()) if isinstance(estimates, Mapping) else []
    if not values or not all(isinstance(each, Estimate) for each in values):
        raise TypeError(f'{plot}() takes estimates by name, such as {{"fifo": mean(waits)}}')
