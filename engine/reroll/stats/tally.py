"""All that a mean or a proportion needs to know of a sample, in constant memory."""

import math
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from reroll.stats.quantities import without_unit

OPENING = 2**14  # outcomes that a tally keeps in their order


@dataclass(frozen=True, eq=False)
class Shape:
    """What shows whether a sample can support an interval."""

    skewness: float = 0.0
    low: float = math.inf
    high: float = -math.inf
    opening: NDArray[Any] = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Tally:
    n: int = 0
    mean: float = 0.0
    squares: float = 0.0  # of the deviations from the mean, summed
    successes: int | None = 0  # None unless every outcome is 0 or 1
    # Not a field, since the fields of a result are stored in its report.
    shape: ClassVar[Shape] = Shape()

    @classmethod
    def of(cls, sample: Any) -> "Tally":
        if isinstance(sample, Tally):
            return sample
        outcomes = as_sample(sample)
        if not (n := len(outcomes)):
            return cls()
        if outcomes.dtype == bool:
            successes = int(np.count_nonzero(outcomes))
            tally = cls(n, successes / n, successes * (n - successes) / n, successes)
            skewness = (n - 2 * successes) / math.sqrt(successes * (n - successes) or math.inf)
            low, high = float(successes == n), float(successes > 0)
            return tally._with(Shape(skewness, low, high, outcomes[:OPENING].copy()))
        low, high = outcomes.min(), outcomes.max()
        if low in (0, 1) and high in (0, 1) and np.isin(outcomes, (0, 1)).all():
            return cls.of(outcomes == 1)
        opening = outcomes[:OPENING].copy()
        if low == high:  # summing would leave a rounding error where there is no spread
            return cls(n, float(low), 0.0, None)._with(Shape(0.0, low, high, opening))
        centre = outcomes.mean()
        deviations = outcomes - centre
        squared = np.square(deviations)
        squares = float(squared.sum())
        cubes = float(np.einsum("i,i", squared, deviations))
        shape = Shape(_skewness(n, squares, cubes), float(low), float(high), opening)
        return cls(n, float(centre), squares, None)._with(shape)

    @property
    def skewness(self) -> float:
        return self.shape.skewness

    @property
    def cubes(self) -> float:
        """Of the deviations from the mean, summed."""
        return self.skewness * self.squares * math.sqrt(self.squares / self.n)

    def _with(self, shape: Shape) -> "Tally":
        object.__setattr__(self, "shape", shape)
        return self

    def __add__(self, other: "Tally") -> "Tally":
        """Pool two samples, by the update of Chan, Golub and LeVeque."""
        if not (self.n and other.n):
            return self if self.n else other
        n, gap = self.n + other.n, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * self.n * other.n / n
        cubes = self.cubes + other.cubes
        cubes += gap * gap * gap * self.n * other.n * (self.n - other.n) / n**2
        cubes += 3 * gap * (self.n * other.squares - other.n * self.squares) / n
        low, high = min(self.shape.low, other.shape.low), max(self.shape.high, other.shape.high)
        shape = Shape(_skewness(n, squares, cubes), low, high, self.shape.opening)
        if self.successes is None or other.successes is None:
            return Tally(n, self.mean + gap * other.n / n, squares, None)._with(shape)
        successes = self.successes + other.successes
        return Tally(n, successes / n, squares, successes)._with(shape)


def _skewness(n: int, squares: float, cubes: float) -> float:
    return cubes / squares * math.sqrt(n / squares) if squares else 0.0


def tallied(sample: Any, name: str = "the sample") -> tuple[Tally, NDArray[Any]]:
    """A sample's tally, and as many of its outcomes in their order as are known."""
    if isinstance(sample, Tally):
        return sample, sample.shape.opening
    outcomes = as_sample(sample, name)
    return Tally.of(outcomes), outcomes


def as_sample(sample: Any, name: str = "the sample") -> NDArray[Any]:
    """One finite number, or one truth value, for each trial that is not masked."""
    outcomes, masked = _read(sample, name)
    return outcomes if masked is None else outcomes[~masked]


def as_columns(samples: Mapping[str, Any]) -> list[NDArray[np.float64]]:
    """Samples, by name, of the same runs. A run that is masked in one is left out of all."""
    read = [_read(sample, name) for name, sample in samples.items()]
    lengths = [len(outcomes) for outcomes, _ in read]
    if len(set(lengths)) > 1:
        counts = ", ".join(f"{name} has {n:,}" for name, n in zip(samples, lengths, strict=True))
        raise ValueError(f"each sample needs one outcome for each run, but {counts}")
    kept = np.ones(lengths[0], bool)
    for _, masked in read:
        if masked is not None:
            kept &= ~masked
    return [outcomes[kept].astype(float) for outcomes, _ in read]


def _read(sample: Any, name: str) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """The outcomes, and which of them are masked if any can be."""
    if isinstance(sample, Tally):
        raise ValueError(f"{name} must hold every outcome, which trials() does not keep")
    if isinstance(sample, Iterator | ValuesView):
        sample = list(sample)
    sample = without_unit(sample, name)
    outcomes = np.asarray(sample)
    if outcomes.ndim == 0:
        kind = type(sample).__name__
        raise ValueError(f"{name} should have one outcome for each trial, not be one {kind}")
    if outcomes.ndim != 1:
        raise ValueError(f"a sample has one outcome for each trial, not the shape {outcomes.shape}")
    masked = None
    if isinstance(sample, np.ma.MaskedArray):
        masked = np.ma.getmaskarray(sample)
        outcomes = sample.filled(0)
    if outcomes.dtype == bool:
        return outcomes, masked
    try:
        numbers = outcomes.astype(float, copy=False)
    except TypeError:  # pandas' NA, which has no float
        numbers = np.array([_float_or_nan(outcome) for outcome in outcomes])
    if not np.isfinite(numbers).all():
        _refuse_missing(outcomes, np.flatnonzero(~np.isfinite(numbers)), name)
    return numbers, masked


def _float_or_nan(outcome: Any) -> float:
    try:
        return float(outcome)
    except TypeError:
        return np.nan


def _refuse_missing(outcomes: NDArray[Any], positions: NDArray[Any], name: str) -> None:
    first = int(positions[0])
    shown = str(outcomes[first]).replace("nan", "NaN")
    others = f", and {len(positions) - 1:,} more" if len(positions) > 1 else ""
    raise ValueError(
        f"{name} holds an outcome that is missing, NaN or infinite: {shown} at position {first}"
        f"{others}; mend it, or leave it out with np.ma.masked_invalid() or .dropna()"
    )
