"""A simulated number, with its uncertainty."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from reroll.stats.cautioned_numbers import notice, notice_comparison, with_caution
from reroll.text.intervals import with_interval

ROUNDING = 1e-12  # numbers this close, for their size, are the same number
USUAL_LEVEL = 0.95
MAP_STEPS = 32  # across an interval, at which `map` checks that a function is monotone

Exact = Fraction | float | None
Constant = Fraction | float | Decimal


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error and interval. What the sample cannot tell is None.

    Estimates are ordered by value, and equal only if they agree in everything.
    """

    value: float | None
    se: float | None
    low: float | None
    high: float | None
    n: int
    exact: Exact = None
    successes: int | None = None
    level: float = field(default=USUAL_LEVEL, kw_only=True)
    # Why the sample cannot support this estimate, if it cannot.
    caution: str | None = field(default=None, kw_only=True)
    # The estimate that this one was before a constant or `map` moved it.
    _unscaled: "Estimate | None" = field(default=None, kw_only=True, compare=False)

    __array_ufunc__ = None  # so that a NumPy number on the left leaves the arithmetic to us

    def __post_init__(self) -> None:
        for name in ("value", "se", "low", "high"):
            object.__setattr__(self, name, with_caution(getattr(self, name), self.caution))

    def __repr__(self) -> str:
        shown = ["value", "se", "low", "high", "n", "exact", "successes"]
        if self.level != USUAL_LEVEL:
            shown.append("level")
        if self.caution:
            shown.append("caution")
        return "Estimate(" + ", ".join(f"{name}={getattr(self, name)!r}" for name in shown) + ")"

    def __str__(self) -> str:
        notice(self.caution)
        value, se, low, high = (
            None if number is None else float(number)
            for number in (self.value, self.se, self.low, self.high)
        )
        return with_interval(value, se, low, high, self.level)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """What Jupyter shows."""
        printer.text(str(self))

    def map(self, function: Callable[[Any], Any]) -> "Estimate":
        """The estimate of `function(value)`, for a function that only rises or only falls."""
        from reroll.stats.measured import mapped

        return mapped(self, function)

    @property
    def error(self) -> float | None:
        """The value less the exact value."""
        if self.value is None or self.exact is None:
            return None
        return self.value - float(self.exact)

    @property
    def half_width(self) -> float | None:
        """Half the length of the interval, which need not be centred on the value."""
        if self.low is None or self.high is None:
            return None
        return (self.high - self.low) / 2

    @property
    def covers(self) -> bool | None:
        """Whether the interval holds the exact value."""
        if self.exact is None or self.low is None or self.high is None:
            return None
        if self._unscaled and self._unscaled.covers:  # a shift can leave only the dust
            return True
        exact = float(self.exact)
        dust = ROUNDING * abs(exact)
        return self.low - dust <= exact <= self.high + dust

    def __float__(self) -> float:
        notice(self.caution)
        return math.nan if self.value is None else float(self.value)

    def __round__(self, places: int | None = None) -> float:
        return round(self._known_value(), places)

    def __format__(self, specification: str) -> str:
        return format(float(self), specification) if specification else str(self)

    def __lt__(self, other: "Estimate | Constant") -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: "Estimate | Constant") -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: "Estimate | Constant") -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: "Estimate | Constant") -> bool:
        return self._compare(operator.ge, other)

    def __add__(self, other: Constant) -> "Estimate":
        shift = _constant(other)
        return self._moved(lambda number: number + shift, slope=1)

    def __sub__(self, other: Constant) -> "Estimate":
        return self + -_constant(other)

    def __rsub__(self, other: Constant) -> "Estimate":
        return -self + other

    def __mul__(self, other: Constant) -> "Estimate":
        if hasattr(other, "_REGISTRY"):  # a quantity or a unit of pint
            from reroll.stats.measured import as_measured

            return as_measured(self, other) * other
        factor = _constant(other)
        return self._moved(lambda number: number * factor, slope=factor)

    def __truediv__(self, other: Constant) -> "Estimate":
        if hasattr(other, "_REGISTRY"):  # a quantity or a unit of pint
            from reroll.stats.measured import as_measured

            return as_measured(self, other) / other
        divisor = _constant(other)
        return self._moved(lambda number: number / divisor, slope=1 / divisor)

    def __rtruediv__(self, other: Constant) -> NoReturn:
        raise TypeError(
            "a number cannot be divided by an estimate; for an interval use "
            "ratio(tops, bottoms) on the samples, or divide by the estimate's `.value`"
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Estimate":
        return self * -1

    def __pos__(self) -> "Estimate":
        return self

    def __abs__(self) -> "Estimate":
        """An interval that holds zero is folded there."""
        upright = -self if float(self) < 0 else self
        low, high = upright.low, upright.high
        if low is None:
            low, high = 0.0, None
        elif low < 0:
            low, high = 0.0, None if high is None else max(-low, high)
        exact = None if self.exact is None else max(self.exact, -self.exact)
        if self.value is None:
            low = None
        return self._with(upright.value, self.se, low, high, exact)

    def _compare(self, holds: Callable[[Any, Any], bool], other: "Estimate | Constant") -> bool:
        """By value. A claim also needs to know whether the whole interval would say the same."""

        def is_settled() -> bool:
            (low, high), (other_low, other_high) = _ends_of(self), _ends_of(other)
            return bool(np.all(holds(low, other_high) == holds(high, other_low)))

        notice_comparison(self, other, is_settled)
        return holds(self._known_value(), _value_of(other))

    def _known_value(self) -> float:
        if self.value is None:
            raise ValueError("this estimate has no value; test `.value` for None first")
        return self.value

    def _moved(self, move: Callable[[Any], Any], slope: Fraction | float) -> "Estimate":
        """The estimate under a straight-line change of unit."""
        value, low, high = (
            None if number is None else float(move(number)) + 0.0  # which turns -0.0 into 0.0
            for number in (self.value, self.low, self.high)
        )
        if slope < 0:
            low, high = high, low
        se = None if self.se is None else self.se * abs(float(slope))
        exact = None if self.exact is None else move(_constant(self.exact))
        return self._with(value, se, low, high, exact)

    def _through(self, function: Callable[[Any], Any]) -> "Estimate":
        """`map`, in plain numbers. An end at which the function has no value is left open."""
        value, low, high = (_image(function, x) for x in (self.value, self.low, self.high))
        known = [float(x) for x in (self.value, self.low, self.high) if x is not None]
        step = (self.se or max(map(abs, known), default=0) or 1) / 100
        if known and min(known) < max(known):
            points = np.linspace(min(known), max(known), MAP_STEPS + 1).tolist()
            if _falls(function, points):
                low, high = high, low
        elif known and _falls(function, [known[0] - step, known[0], known[0] + step]):
            low, high = high, low
        se = None
        if self.se is not None and self.value is not None and value is not None:
            # The delta method, with the slope from whichever sides have a value.
            sides = (_image(function, self.value + gap) for gap in (-step, step))
            rises = [abs(side - value) for side in sides if side is not None]
            se = self.se * sum(rises) / len(rises) / step if rises else None
        return self._with(value, se, low, high, _exact_image(function, self.exact))

    def _with(
        self,
        value: float | None,
        se: float | None,
        low: float | None,
        high: float | None,
        exact: Exact,
    ) -> "Estimate":
        unscaled = self._unscaled or self
        level, caution = self.level, self.caution
        return Estimate(
            value, se, low, high, self.n, exact, level=level, caution=caution, _unscaled=unscaled
        )


def _image(function: Callable[[Any], Any], number: Exact) -> float | None:
    """None where the function has no finite value, as a logarithm has none at 0."""
    if number is None:
        return None
    try:
        with np.errstate(all="ignore"):
            image = function(float(number))
    except (ArithmeticError, ValueError):
        return None
    return float(image) + 0.0 if not isinstance(image, complex) and math.isfinite(image) else None


def _exact_image(function: Callable[[Any], Any], exact: Exact) -> Exact:
    """A fraction stays one, if the function keeps it so."""
    with suppress(ArithmeticError, AttributeError, TypeError, ValueError):
        image = function(Fraction(exact)) if isinstance(exact, Fraction | int) else None
        if isinstance(image, Fraction):
            return image
    return _image(function, exact)


def _falls(function: Callable[[Any], Any], points: list[float]) -> bool:
    """Whether it falls over these points, rather than rises. It must do one or the other."""
    found = [(i, y) for i, x in enumerate(points) if (y := _image(function, x)) is not None]
    span = f"from {points[0]:.4g} to {points[-1]:.4g}"
    if not found:
        function(points[0])  # Its own error says more, if it has one.
        raise ValueError(f"map(): the function has no value {span}")
    positions, images = np.array(found).T
    steps, dust = np.diff(images), ROUNDING * np.abs(images).max()
    falls = bool(np.any(steps < -dust))
    if np.any(np.diff(positions) > 1) or (falls and np.any(steps > dust)):
        raise ValueError(
            f"map() needs a function that only rises or only falls {span}; "
            "for any other, use bootstrap() on the sample"
        )
    return falls


def _value_of(other: Estimate | Constant) -> Constant:
    return other._known_value() if isinstance(other, Estimate) else other


def _ends_of(number: Estimate | Constant) -> tuple[Constant, Constant]:
    if not isinstance(number, Estimate):
        return number, number
    low, high = number.low, number.high
    return -math.inf if low is None else low, math.inf if high is None else high


def _constant(number: Any) -> Fraction | float:
    """A whole number or a decimal becomes a Fraction, so that an exact value stays exact."""
    if isinstance(number, Estimate):
        raise TypeError(
            "two estimates cannot be combined, since the interval depends on how their samples "
            "are related; use difference(a, b) or ratio(tops, bottoms) on the samples, "
            "or take `.value` of each"
        )
    if isinstance(number, np.generic):
        number = number.item()
    if isinstance(number, int | Fraction | Decimal):
        return Fraction(number)
    if not isinstance(number, Real) and not hasattr(number, "is_number"):  # or SymPy's
        raise TypeError(f"an estimate is moved by one number, not by a {type(number).__name__}")
    if not math.isfinite(number):
        raise ValueError(f"an estimate cannot be moved by {number}")
    return float(number)


@dataclass(frozen=True, repr=False)
class Quantile(Estimate):
    """`ranks` are the shares of the sample under the exact value, and up to it."""

    ranks: tuple[Estimate, ...] = ()


@dataclass(frozen=True, repr=False)
class Ratio(Estimate):
    """`residual` is the mean of top - exact * bottom, which is unbiased though the ratio is not."""

    residual: Estimate | None = None


@dataclass(frozen=True, repr=False)
class Approximate(Estimate):
    """An estimate that is a little biased even when right. `own_bias` is its guess of how much."""

    own_bias: float = 0.0
