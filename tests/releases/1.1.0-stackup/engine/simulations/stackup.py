"""The end play of a shaft assembly. Lengths are in millimetres."""

import csv
import re
from dataclasses import dataclass, replace
from math import hypot, sqrt
from typing import Annotated

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from scipy.optimize import brentq
from scipy.special import ndtr

from reroll import (
    Estimate,
    figure,
    plots,
    proportion,
    quantile,
    result,
    sensitivity,
)

Count = Annotated[int, Field(ge=100)]
Tail = Annotated[float, Field(ge=1e-6, le=0.5)]
Length = Annotated[float, Field(ge=0.001, le=10_000)]
Lengths = NDArray[np.float64]
Parts = dict[str, Lengths]
Range = tuple[float, float]

# A longer housing opens the gap; every part inside it closes the gap.
SIGNS = {"housing": 1, "left bearing": -1, "shaft": -1, "right bearing": -1}


@dataclass
class Dimension:
    nominal: Length
    tolerance: Length


@dataclass
class Law:
    """The exact law of the end play: a normal plus a uniform variable."""

    mean: float
    sigma: float  # of the normal
    reach: float  # half the width of the uniform

    def below(self, gap: float) -> float:
        if gap > self.mean:  # by symmetry, which spares a cancellation
            return 1 - self.below(2 * self.mean - gap)
        z = (gap - self.mean + np.array([1, -1]) * self.reach) / self.sigma
        psi = z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        return float(self.sigma / (2 * self.reach) * (psi[0] - psi[1]))

    def outside(self, limits: Range, shift: float = 0) -> float:
        """The chance of missing the limits if every gap grows by `shift`."""
        low, high = (limit - shift for limit in limits)
        return self.below(low) + self.below(2 * self.mean - high)


def rows_of(path: str) -> list[list[str]]:
    """A table as a spreadsheet saves it, in lower case."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read().lower()
    # Where commas do not part the cells, they are decimal commas.
    separator = next((sign for sign in ";\t" if sign in text), ",")
    if separator != ",":
        text = text.replace(",", ".")
    rows = csv.reader(text.splitlines(), delimiter=separator)
    return [[cell.strip() for cell in row] for row in rows]


@result
def measured() -> Parts:
    path = "stackup/synthetic-lengths.csv"
    header: list[str] = []
    lengths: dict[str, list[float]] = {part: [] for part in SIGNS}
    for line, row in enumerate(rows_of(path), start=1):
        if not header:  # a title may stand above it
            header = row if set(row) >= set(SIGNS) else []
        elif any(row):
            for part in SIGNS:
                cell = dict(zip(header, row, strict=False)).get(part, "")
                if not re.fullmatch(r"\d+\.?\d*", cell):
                    raise ValueError(f"{path}:{line}: give the {part} in mm")
                lengths[part].append(float(cell))
    if len(lengths["housing"]) < 2:
        raise ValueError(f"{path} needs rows under {', '.join(SIGNS)}")
    return {part: np.array(lengths[part]) for part in SIGNS}


@result
def stacks(
    drawing: dict[str, Dimension], spacer: Dimension
) -> dict[str, Range]:
    """The least and the greatest end play that the drawing predicts."""
    if drawing.keys() != SIGNS.keys():
        raise ValueError(f"`drawing` must list {', '.join(SIGNS)}")
    gap = sum(SIGNS[p] * drawing[p].nominal for p in SIGNS) - spacer.nominal
    tolerances = [part.tolerance for part in (*drawing.values(), spacer)]
    half = {"worst": sum(tolerances), "rss": hypot(*tolerances)}
    # Rounded, so that binary dust cannot tip a stack that just fits.
    return {k: (round(gap - t, 9), round(gap + t, 9)) for k, t in half.items()}


@result
def law(measured: Parts, spacer: Dimension) -> Law:
    room = sum(SIGNS[part] * x.mean() for part, x in measured.items())
    sigma = hypot(*(x.std(ddof=1) for x in measured.values()))
    return Law(room - spacer.nominal, sigma, spacer.tolerance)


def draw(
    rng: Generator, measured: Parts, spacer: Dimension, count: int
) -> Parts:
    """The length of each part in so many assemblies."""
    error = spacer.tolerance * rng.uniform(-1, 1, count)
    lengths = {"spacer": spacer.nominal - error}
    for part, x in measured.items():
        lengths[part] = rng.normal(x.mean(), x.std(ddof=1), count)
    return lengths


def end_play(lengths: Parts) -> Lengths:
    gaps = -lengths["spacer"]
    for part, sign in SIGNS.items():
        gaps += sign * lengths[part]
    return gaps


@result
def gaps(
    rng: Generator, measured: Parts, spacer: Dimension, assemblies: Count
) -> Lengths:
    """The end play of each assembly, its parts picked at random."""
    return end_play(draw(rng, measured, spacer, assemblies))


@result
def tight_gap(gaps: Lengths, law: Law, tail: Tail) -> Estimate:
    """The end play below which the tightest assemblies fall."""
    span = law.reach + 10 * law.sigma
    offset = brentq(lambda x: law.below(law.mean + x) - tail, -span, span)
    return quantile(gaps, tail, exact=law.mean + offset)


def outside(
    limits: Range, gaps: Lengths, law: Law, shift: float = 0
) -> Estimate:
    """The share of simulated assemblies that miss the limits."""
    is_out = (gaps + shift < limits[0]) | (gaps + shift > limits[1])
    return proportion(is_out, exact=law.outside(limits, shift))


@result
def rejects(spec: Range, gaps: Lengths, law: Law) -> Estimate:
    if spec[0] >= spec[1]:
        raise ValueError("`spec` is the least end play, then a greater one")
    return outside(spec, gaps, law)


@result
def trim(spec: Range, law: Law, spacer: Dimension) -> float:
    """How much shorter a spacer centres the end play in the spec."""
    if (trim := sum(spec) / 2 - law.mean) >= spacer.nominal:
        raise ValueError("`spec` asks for more end play than the parts leave")
    return trim


@result
def centred(spec: Range, gaps: Lengths, law: Law, trim: float) -> Estimate:
    return outside(spec, gaps, law, trim)


@result
def ranking(
    rng: Generator, measured: Parts, spacer: Dimension, ranked: Count
) -> dict[str, Estimate]:
    """Each length's rank correlation with the end play, strongest first."""
    lengths = draw(rng, measured, spacer, ranked)
    return sensitivity(lengths, end_play(lengths))


@result
def variances(measured: Parts, spacer: Dimension) -> dict[str, float]:
    """Of each length. They add up to the variance of the end play."""
    normal = {part: float(x.var(ddof=1)) for part, x in measured.items()}
    return normal | {"spacer": spacer.tolerance**2 / 3}


@result
def halved(
    spec: Range, law: Law, trim: float, variances: dict[str, float]
) -> dict[str, float]:
    """The exact share rejected if one part varied half as much."""
    laws = {"spacer": replace(law, reach=law.reach / 2)}
    for part in SIGNS:
        sigma = sqrt(law.sigma**2 - 0.75 * variances[part])
        laws[part] = replace(law, sigma=sigma)
    return {part: new.outside(spec, trim) for part, new in laws.items()}


@figure(height=2.4)
def gap_plot(ax: Axes, gaps: Lengths, law: Law, spec: Range) -> None:
    density, edges = np.histogram(gaps, bins=60, density=True)
    ax.stairs(density, edges, fill=True, color="C3", label="Simulated")
    exact = np.diff([law.below(edge) for edge in edges]) / np.diff(edges)
    ax.plot((edges[:-1] + edges[1:]) / 2, exact, color="C0", label="Exact")
    ax.vlines(spec, 0, density.max(), "k", "dashed", label="Specification")
    ax.set(xlabel="End play (mm)", ylabel="Density (per mm)")
    ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))


@figure(height=1.7)
def ranking_plot(ax: Axes, ranking: dict[str, Estimate]) -> None:
    effects = {part.capitalize(): effect for part, effect in ranking.items()}
    plots.tornado(ax, effects, label="Rank correlation with the end play")


@figure(width=9, height=1.8)
def stack_plot(
    ax: Axes, stacks: dict[str, Range], gaps: Lengths, spec: Range
) -> None:
    ranges = {
        "Simulated, middle 99.73%": np.quantile(gaps, [0.00135, 0.99865]),
        "RSS": np.array(stacks["rss"]),
        "Worst case": np.array(stacks["worst"]),
    }
    for name, (low, high) in ranges.items():
        ax.barh(name, high - low, left=low, height=0.55, color="C3")
    ax.vlines(spec, -0.5, 2.5, "k", "dashed", label="Specification")
    ax.use_sticky_edges = False
    ax.set(xlabel="End play (mm)")
    ax.legend(loc="lower right")
