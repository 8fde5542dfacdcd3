"""What the standard plots share: labels, the legend, and the marks of cautions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from reroll.stats.cautioned_numbers import reasons
from reroll.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 400  # on a curve; more would not show
MULTIPLIER_HEIGHT = 11  # points
BAND = "0.87"
EXACT: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.8, "label": "Exact"}


def check_axes(ax: object, plot: str) -> None:
    if not hasattr(ax, "fill_between"):
        raise TypeError(f"{plot}() takes a figure's `ax` first, not a {type(ax).__name__}")


def labelled(label: str, unit: Any) -> str:
    suffix = "" if unit is None else f" ({unit:~P})"
    return label if label.endswith(suffix) else label + suffix


def caution_mark(estimate: Estimate) -> str:
    return "†" if estimate.caution else ""


def keep_cautions(ax: "Axes", estimates: Iterable[Estimate]) -> None:
    """The page prints them under the figure."""
    cautions = [getattr(ax, "reroll_caution", None), *(each.caution for each in estimates)]
    vars(ax)["reroll_caution"] = "\n".join(reasons(cautions))


def draw_band(
    ax: "Axes",
    x: ArrayLike,
    lows: ArrayLike,
    highs: ArrayLike,
    level: float,
    kind: str = "interval",
) -> None:
    name = f"{percent(level)} {kind}"
    ax.fill_between(x, lows, highs, color=BAND, linewidth=0, label=name)


def draw_legend(ax: "Axes") -> None:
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


def percent(level: float) -> str:
    return f"{100 * float(level):.10g}%"
