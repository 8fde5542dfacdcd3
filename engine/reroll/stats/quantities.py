"""Samples of pint's quantities. An estimator works on their numbers, and gets the unit back.

pint is the user's library, so we never import it.
"""

import inspect
import warnings
from collections.abc import Callable, Iterator, ValuesView
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
Arguments = dict[str, Any]
_OURS = "reroll.stats.measured"


def unit_of(value: Any) -> Any:
    """The unit of a quantity, or of an estimate or a tally of quantities. Otherwise None."""
    kind: type = type(value)
    return getattr(value, "units", None) if _has_units(kind) else None


@lru_cache(maxsize=256)  # Every number that a template shows is asked several times.
def _has_units(kind: type) -> bool:
    modules = [base.__module__ for base in kind.__mro__]
    return any(name.partition(".")[0] == "pint" or name == _OURS for name in modules)


def plain(value: Any) -> Any:
    """A quantity's number, or an estimate in plain numbers. Anything else is left as it is."""
    return value if unit_of(value) is None else value.magnitude


def quantity(number: Any, unit: Any) -> Any:
    """`number * unit` would refuse a temperature in °C."""
    return unit._REGISTRY.Quantity(number, unit)


def unit_of_gaps(unit: Any) -> Any:
    """The unit of a difference: the same, except that two temperatures in °C differ in Δ°C."""
    return (quantity(1.0, unit) - quantity(0.0, unit)).units


def in_unit(value: Any, unit: Any, name: str = "`exact`") -> Any:
    """The number that `value` is in `unit`. A plain number is taken to be in it already."""
    own = unit_of(value)
    if own is None:
        return value
    if own == unit:
        return value.magnitude
    try:
        return value.m_as("dimensionless" if unit is None else unit)
    except TypeError:  # pint's DimensionalityError
        wanted = "a plain number" if unit is None else unit
        raise ValueError(f"{name} is in {own}, which cannot be converted to {wanted}") from None


def split(sample: Any, name: str = "the sample") -> tuple[Any, Any]:
    """A sample's numbers, and their unit or None. A list takes the unit of its first item."""
    if isinstance(sample, Iterator | ValuesView):
        sample = list(sample)
    if (unit := unit_of(sample)) is not None:
        return sample.magnitude, unit
    if str(getattr(sample, "dtype", "")).startswith("pint["):  # a column of pint-pandas
        return split(list(sample), name)
    is_of_objects = getattr(sample, "dtype", None) == np.dtype(object) and sample.ndim > 0
    if not (isinstance(sample, list | tuple) or is_of_objects):
        return sample, None
    if all(issubclass(kind, int | float | np.generic) for kind in set(map(type, sample))):
        return sample, None  # the usual case, kept quick
    parts = [split(item, name) for item in sample]
    unit = next((unit for _, unit in parts if unit is not None), None)
    if unit is None:
        return sample, None
    return [_converted(numbers, own, unit, name) for numbers, own in parts], unit


def _converted(numbers: Any, own: Any, unit: Any, name: str) -> Any:
    if own is not None and own == unit:
        return numbers
    if own is not None:
        return in_unit(quantity(numbers, own), unit, f"part of {name}")
    # Zero is zero in any unit, as in `max(0, gap)`, unless the unit's scale starts elsewhere.
    if numbers is None or (not np.any(numbers) and unit_of_gaps(unit) == unit):
        return numbers
    if not unit.dimensionless:
        raise ValueError(f"{name} mixes quantities in {unit} with plain numbers")
    return quantity(numbers, unit / unit).m_as(unit)


def without_unit(sample: Any, name: str) -> Any:
    return split(sample, name)[0]


def _keeping_unit(strip: Callable[[Arguments], Any]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A decorator. `strip` makes the arguments plain numbers, and gives the estimate's unit."""

    def decorate(estimator: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(estimator)

        @wraps(estimator)
        def estimate(*positional: Any, **named: Any) -> Any:
            from reroll.stats.measured import with_unit  # which imports the estimators' modules

            call = signature.bind(*positional, **named)
            unit = strip(call.arguments)
            if "exact" in call.arguments:
                call.arguments["exact"] = in_unit(call.arguments["exact"], unit)
            found: Any = estimator(*call.args, **call.kwargs)
            return with_unit(found, unit)

        return estimate

    return decorate


def _strip(arguments: Arguments, name: str) -> Any:
    arguments[name], unit = split(arguments[name], f"`{name}`")
    return unit


def _strip_sample(arguments: Arguments) -> Any:
    return _strip(arguments, next(iter(arguments)))


def _strip_difference(arguments: Arguments) -> Any:
    from reroll.stats.measured import converted_sample

    unit, other = _strip(arguments, "a"), _strip(arguments, "b")
    if unit is None and other is None:
        return None
    if unit is None or other is None:
        known = other if unit is None else unit
        if not known.dimensionless:
            raise ValueError(f"one sample is in {known}, and the other has no unit")
        unit, other = (known / known if each is None else each for each in (unit, other))
    arguments["b"] = converted_sample(arguments["b"], other, unit)
    return unit_of_gaps(unit)


def _strip_ratio(arguments: Arguments) -> Any:
    top, bottom = _strip(arguments, "tops"), _strip(arguments, "bottoms")
    if top is None and bottom is None:
        return None
    for unit in (top, bottom):
        if unit is not None and unit_of_gaps(unit) != unit:
            raise ValueError(f'a ratio of {unit} has no meaning; convert first, as with .to("K")')
    above: Any = 1.0 if top is None else quantity(1.0, top)
    below: Any = 1.0 if bottom is None else quantity(1.0, bottom)
    one = above / below
    if top is not None and bottom is not None and top.is_compatible_with(bottom):
        one = one.to("dimensionless")  # mm over inches is a plain number
        arguments["tops"] = np.asanyarray(arguments["tops"]) * one.magnitude
    return one.units


def is_columns(sample: Any) -> bool:
    """Whether this is a tuple of samples, rather than one sample written as a tuple."""
    return isinstance(sample, tuple) and any(np.ndim(split(each)[0]) for each in sample[:1])


def _strip_bootstrap(arguments: Arguments) -> Any:
    """The statistic is given quantities, since only it knows that a variance is in mm²."""
    sample, statistic = arguments["sample"], arguments["statistic"]
    columns, units = zip(*map(split, sample if is_columns(sample) else [sample]), strict=True)
    arguments["sample"] = columns if is_columns(sample) else columns[0]
    unit = next((unit for unit in units if unit is not None), None)
    if unit is None or not len(columns[0]):
        return unit

    def of_quantities(*numbers: Any, **named: Any) -> Any:
        pairs = zip(numbers, units, strict=True)
        return statistic(*(x if own is None else quantity(x, own) for x, own in pairs), **named)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kinds = (None if own is None else float for own in units)
        found = unit_of(of_quantities(*map(np.array, columns, kinds)))
    if found is None and any(each.category.__name__ == "UnitStrippedWarning" for each in caught):
        raise ValueError(
            f"the statistic drops the sample's unit, {unit}; "
            "give it back, as in `lambda x: iqr(x.magnitude) * x.units`"
        )

    @wraps(statistic)  # which shows whether it takes `axis`
    def of_numbers(*numbers: Any, **named: Any) -> Any:
        return in_unit(of_quantities(*numbers, **named), found, "the statistic")

    arguments["statistic"] = of_numbers
    return found


def _strip_plan(arguments: Arguments) -> None:
    unit = _strip(arguments, "estimate")
    gaps = None if unit is None else unit_of_gaps(unit)
    arguments["half_width"] = in_unit(arguments["half_width"], gaps, "`half_width`")


def keeps_unit(estimator: Callable[P, R]) -> Callable[P, R]:
    """Decorate an estimator so that it takes quantities. Its first argument is the sample."""
    special = {
        "difference": _strip_difference,
        "ratio": _strip_ratio,
        "bootstrap": _strip_bootstrap,
        "runs_needed": _strip_plan,
    }
    return _keeping_unit(special.get(estimator.__name__, _strip_sample))(estimator)
