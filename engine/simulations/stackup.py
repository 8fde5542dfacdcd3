"""The end play of a shaft assembly. Lengths are in millimetres."""

import csv
import re
from dataclasses import dataclass
from math import hypot
from typing import Annotated, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import ndtr
from scipy.stats import norm

from reroll import (
    Estimate,
    figure,
    fit,
    plots,
    propagate,
    proportion,
    requirement,
    result,
    sensitivity,
)

Count = Annotated[int, Field(ge=100)]
Share = Annotated[float, Field(gt=0, lt=1)]
Length = Annotated[float, Field(ge=0.001, le=10_000)]
Lengths = NDArray[np.float64]
Parts = dict[str, Lengths]
Fits = dict[str, Any]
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
def fits(rng: Generator, measured: Parts) -> Fits:
    return {part: fit(x, norm, rng) for part, x in measured.items()}


def law_of(normals: dict[str, Any], spacer: Dimension) -> Law:
    room = sum(SIGNS[part] * x.kwds["loc"] for part, x in normals.items())
    sigma = hypot(*(x.kwds["scale"] for x in normals.values()))
    return Law(room - spacer.nominal, sigma, spacer.tolerance)


@result
def law(fits: Fits, spacer: Dimension) -> Law:
    return law_of({part: fits[part].distribution for part in fits}, spacer)


def assemble(
    rng: Generator, fits: Fits, spacer: Dimension, count: int
) -> tuple[Parts, Lengths]:
    """The lengths of the parts in so many assemblies, and the end plays."""
    lengths = {p: fits[p].distribution.rvs(count, rng) for p in fits}
    room = sum(SIGNS[part] * x for part, x in lengths.items())
    spacers = spacer.nominal + spacer.tolerance * rng.uniform(-1, 1, count)
    return lengths | {"spacer": spacers}, room - spacers


@result
def gaps(
    rng: Generator, fits: Fits, spacer: Dimension, assemblies: Count
) -> Lengths:
    return assemble(rng, fits, spacer, assemblies)[1]


@result
def simulated(spec: Range, gaps: Lengths, law: Law) -> Estimate:
    """The share out of specification, if the fits were the whole truth."""
    if spec[0] >= spec[1]:
        raise ValueError("`spec` is the least end play, then a greater one")
    is_out = (gaps < spec[0]) | (gaps > spec[1])
    return proportion(is_out, exact=law.outside(spec))


@result
def trim(spec: Range, law: Law, spacer: Dimension) -> float:
    """How much shorter a spacer centres the end play in the spec."""
    if (trim := sum(spec) / 2 - law.mean) >= spacer.nominal:
        raise ValueError("`spec` asks for more end play than the parts leave")
    return trim


@result
def rejects(
    rng: Generator, fits: Fits, spacer: Dimension, spec: Range, trim: float
) -> Any:
    """The shares out of specification, with the error of the fits."""

    def model(rng: Generator, **normals: Any) -> dict[str, float]:
        law = law_of(normals, spacer)
        return {"drawn": law.outside(spec), "best": law.outside(spec, trim)}

    return propagate(model, fits, rng)


@result
def verdicts(rejects: dict[str, Estimate], allowed: Share) -> dict[str, Any]:
    return {k: requirement(x, at_most=allowed) for k, x in rejects.items()}


@result
def ranking(
    rng: Generator, fits: Fits, spacer: Dimension, ranked: Count
) -> dict[str, Estimate]:
    """Each length's rank correlation with the end play, strongest first."""
    return sensitivity(*assemble(rng, fits, spacer, ranked))


@figure(height=4)
def fit_plot(fig: Figure, fits: Fits) -> None:
    for ax, part in zip(fig.subplots(2, 2).flat, fits, strict=True):
        plots.qq(ax, fits[part], label=part)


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
