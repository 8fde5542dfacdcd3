"""An estimate has no unit, so a sample of pint's quantities must not lose its own in silence."""

from typing import Any

import numpy as np

from reroll.stats.cautions import warn

_HINT = 'give plain numbers, as from x.m_as("mm"), and add the unit in the template: | unit("mm")'


def unit_of(value: Any) -> Any:
    """None, unless it is one of pint's quantities. We never import pint."""
    is_pints = any(kind.__module__.partition(".")[0] == "pint" for kind in type(value).__mro__)
    return getattr(value, "units", None) if is_pints else None


def without_unit(sample: Any, name: str) -> Any:
    """An array with a unit gives its numbers, with a warning. A list of quantities is refused."""
    if (unit := unit_of(sample)) is not None:
        if str(unit) != "dimensionless":
            warn("", f"{name} is in {unit}, and the unit is dropped", _HINT)
        return sample.magnitude
    may_hold_objects = isinstance(sample, list | tuple) or (
        isinstance(sample, np.ndarray) and sample.dtype == object and sample.ndim == 1
    )
    if may_hold_objects and len(sample):
        first = sample[0]
        if (unit := unit_of(first)) is not None and not first.dimensionless:
            raise ValueError(f"{name} holds quantities in {unit}; {_HINT}")
    return sample


def refuse_unlike_units(a: Any, b: Any) -> None:
    first, second = unit_of(a), unit_of(b)
    if first is not None and second is not None and str(first) != str(second):
        units = f"`a` is in {first} and `b` in {second}"
        raise ValueError(f"{units}; {_HINT}")
