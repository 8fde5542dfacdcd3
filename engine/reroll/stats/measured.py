"""An estimate and a tally with a unit. Each wraps one in plain numbers, as a quantity does."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from reroll.stats.estimates import Estimate
from reroll.stats.quantities import in_unit, plain, quantity, split, unit_of, unit_of_gaps
from reroll.stats.tally import Tally


class Measured(Estimate):
    """An estimate whose value, standard error, ends and exact value are quantities."""

    magnitude: Estimate
    units: Any

    def __init__(self, magnitude: Estimate, units: Any) -> None:
        parts = vars(magnitude) | {"magnitude": magnitude, "units": units}
        for name in ("value", "se", "low", "high", "exact"):
            if parts[name] is not None:
                parts[name] = quantity(parts[name], unit_of_gaps(units) if name == "se" else units)
        vars(self).update(parts)
        # This is how pint is told to leave `limit < estimate` to us.
        sys.modules["pint.compat"].upcast_type_map[f"{__name__}.Measured"] = Measured

    def __reduce__(self) -> tuple[Any, ...]:
        return Measured, (self.magnitude, self.units)

    def __repr__(self) -> str:
        return f"{self.magnitude!r} {self.units}"

    def __str__(self) -> str:
        value, bracket, interval = str(self.magnitude).partition(" (")
        if interval[:1].isdigit():
            interval = f"{interval[:-1]} {self.units:~P})"
        return f"{value} {self.units:~P}{bracket}{interval}"

    _repr_pretty_ = Estimate._repr_pretty_  # or Jupyter would prefer the `__repr__` above

    def __format__(self, specification: str) -> str:
        return f"{self.magnitude:{specification}} {self.units:~P}" if specification else str(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Measured):
            return False
        return bool(self.units == other.units and self.magnitude == other.magnitude)

    def __hash__(self) -> int:
        return hash((self.magnitude, self.units))

    def to(self, unit: Any) -> "Measured":
        """The same estimate in another unit."""
        zero = quantity(0.0, self.units).to(unit)
        return Measured(self._rescaled(zero), zero.units)

    def m_as(self, unit: Any) -> Estimate:
        """The estimate in plain numbers of a unit."""
        return self.to(unit).magnitude

    def _rescaled(self, zero: Any, sign: int = 1) -> Estimate:
        """The numbers on the scale of `zero`, which is where this estimate's own 0 falls."""
        step = quantity(1, unit_of_gaps(self.units)).m_as(unit_of_gaps(zero.units))
        if sign * step == 1 and zero.magnitude == 0:
            return self.magnitude
        is_logarithmic = any(_is_logarithmic(unit) for unit in (self.units, zero.units))
        if is_logarithmic and self.units != zero.units:
            raise ValueError(f"a mean in {self.units} is no mean in {zero.units}; convert the runs")
        moved: Estimate = self.magnitude * (sign * step) + zero.magnitude
        return moved

    def _gap(self, number: float | None) -> Any:
        return None if number is None else quantity(number, unit_of_gaps(self.units))

    @property
    def error(self) -> Any:
        return self._gap(self.magnitude.error)

    @property
    def half_width(self) -> Any:
        return self._gap(self.magnitude.half_width)

    @property
    def covers(self) -> bool | None:
        return self.magnitude.covers

    def __float__(self) -> float:
        if not self.units.dimensionless:
            raise TypeError(f'this estimate is in {self.units}; for numbers use .m_as("unit")')
        return float(self.m_as("dimensionless"))

    def __round__(self, places: int | None = None) -> Any:
        return quantity(round(self.magnitude, places), self.units)

    def _comparable(self, other: Any) -> Any:
        """The other side of a comparison, in this estimate's unit."""
        if unit_of(other) is not None:
            return in_unit(other, self.units, "the other side of this comparison")
        if self.units.dimensionless:
            return other * quantity(1, self.units / self.units).m_as(self.units)
        if other == 0 and unit_of_gaps(self.units) == self.units:
            return other
        raise ValueError(
            f"an estimate in {self.units} cannot be compared with a plain number; "
            f'compare it with a quantity, or take .m_as("{self.units:~C}") first'
        )

    def __lt__(self, other: Any) -> Any:
        return self.magnitude < self._comparable(other)

    def __le__(self, other: Any) -> Any:
        return self.magnitude <= self._comparable(other)

    def __gt__(self, other: Any) -> Any:
        return self.magnitude > self._comparable(other)

    def __ge__(self, other: Any) -> Any:
        return self.magnitude >= self._comparable(other)

    def __add__(self, other: Any) -> Estimate:
        zero = quantity(0.0, self.units) + _constant(other)
        return with_unit(self._rescaled(zero), zero.units)

    def __sub__(self, other: Any) -> Estimate:
        zero = quantity(0.0, self.units) - _constant(other)
        return with_unit(self._rescaled(zero), zero.units)

    def __rsub__(self, other: Any) -> Estimate:
        zero = _constant(other) - quantity(0.0, self.units)
        return with_unit(self._rescaled(zero, sign=-1), zero.units)

    def __mul__(self, other: Any) -> Estimate:
        return self._scaled(operator.mul, other)

    def __truediv__(self, other: Any) -> Estimate:
        return self._scaled(operator.truediv, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def _scaled(self, operation: Callable[[Any, Any], Any], other: Any) -> Estimate:
        one = operation(quantity(1.0, self.units), _constant(other))
        if unit_of(other) is None and not is_unit(other):  # so that a fraction stays exact
            return with_unit(operation(self.magnitude, other), one.units)
        is_quotient = unit_of(other) is not None and operation is operator.truediv
        if is_quotient and self.units.is_compatible_with(other.units):
            one = one.to("dimensionless")  # mm over inches is a plain number
        return with_unit(self.magnitude * one.magnitude, one.units)

    def __neg__(self) -> Estimate:
        return Measured(-self.magnitude, self.units)

    def __abs__(self) -> Estimate:
        return Measured(abs(self.magnitude), self.units)


def _constant(other: Any) -> Any:
    if isinstance(other, Estimate):
        raise TypeError(
            "two estimates cannot be combined; use difference(a, b) or ratio(tops, bottoms) "
            "on the samples, or take `.value` of each"
        )
    return other


def _is_logarithmic(unit: Any) -> bool:
    """Such as dBm, whose equal steps are not equal in watts."""
    first, second, third = (quantity(x, unit).to_root_units().magnitude for x in (0.0, 1.0, 2.0))
    return not math.isclose(second - first, third - second, rel_tol=1e-6)


def is_unit(value: Any) -> bool:
    """Whether this is a bare unit, such as `u.mm`."""
    return hasattr(value, "_REGISTRY") and not hasattr(value, "magnitude")


def with_unit(estimate: Estimate, unit: Any) -> Estimate:
    if unit is None or not f"{unit:~}":
        return estimate
    return Measured(estimate, unit)


def mapped(estimate: Estimate, function: Callable[[Any], Any]) -> Estimate:
    """`estimate.map`. The function is given quantities if there is a unit, and may return any."""
    own = unit_of(estimate)
    units: list[Any] = []  # of the first value that the function returns

    def of_number(number: Any) -> Any:
        image = function(number if own is None else quantity(number, own))
        if not units:
            units.append(unit_of(image))
        return in_unit(image, units[0], "the function's value")

    numbers = plain(estimate)._through(of_number)
    return with_unit(numbers, units[0] if units else None)


def as_measured(estimate: Estimate, like: Any) -> Measured:
    """A plain estimate, ready for arithmetic with the quantity or unit `like`."""
    return Measured(estimate, like._REGISTRY.dimensionless)


class MeasuredTally(Tally):
    """What trials() keeps of outcomes that are quantities."""

    magnitude: Tally
    units: Any

    def __init__(self, magnitude: Tally, units: Any) -> None:
        vars(self).update(vars(magnitude), magnitude=magnitude, units=units)

    def __add__(self, other: Tally) -> Tally:
        if not other.n:
            return self
        if not isinstance(other, MeasuredTally) or str(other.units) != str(self.units):
            raise ValueError(f"`draw` should give every outcome in one unit, such as {self.units}")
        return MeasuredTally(self.magnitude + other.magnitude, self.units)

    def __radd__(self, other: Tally) -> Tally:
        return self + other


def tally_of(outcomes: Any) -> Tally:
    numbers, unit = split(outcomes)
    return Tally.of(numbers) if unit is None else MeasuredTally(Tally.of(numbers), unit)


def converted_sample(numbers: Any, unit: Any, wanted: Any) -> Any:
    """The second sample of a difference, in the unit of the first."""
    if unit == wanted:
        return numbers
    if isinstance(numbers, Tally):
        raise ValueError(f"`a` is in {wanted} and `b` in {unit}; convert with .to() in `draw`")
    return in_unit(quantity(np.asanyarray(numbers), unit), wanted, "`b`")
