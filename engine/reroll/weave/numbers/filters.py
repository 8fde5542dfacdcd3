"""The filters that format a number."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined
from jinja2.filters import do_round

from reroll.errors import ReportError
from reroll.stats.decisions.requirements import Requirement
from reroll.stats.estimates import Estimate
from reroll.stats.quantities import plain, quantity, unit_of
from reroll.weave.numbers import decisions, uncertainty, units, writing
from reroll.weave.numbers.formatted import Formatted
from reroll.weave.numbers.writing import Interval, Shown, Unit

SIGNIFICANCE_LEVELS = (Decimal("0.001"), Decimal("0.01"), Decimal("0.05"), Decimal("0.1"))


def digits(value: Any, places: int | None = None) -> Shown:
    """A decimal with `places` decimals."""
    return uncertainty.write(value, places)


def significant(value: Any, figures: int = 3) -> Shown:
    """A decimal with so many significant figures."""
    return _to_figures("significant", value, figures, Unit())


def scientific(value: Any, figures: int | None = None) -> Shown:
    """`2.1 × 10¹¹`. An estimate has the figures that it supports, unless they are given."""
    notation = Unit(is_scientific=True)
    if figures is None:
        return uncertainty.write(value, None, notation)
    return _to_figures("scientific", value, figures, notation)


def _to_figures(name: str, value: Any, figures: int, notation: Unit) -> Shown:
    if not isinstance(figures, int) or not 0 < figures <= 15:
        raise ReportError(f"`{name}` takes from 1 to 15 figures, not {figures!r}")
    if isinstance(value, Interval):
        return uncertainty.interval_to_figures(value, figures, notation)
    if isinstance(value, Estimate) and uncertainty.is_one_sided(value):
        return uncertainty.write(value, None, notation)
    size = value.value if isinstance(value, Estimate) else value
    return writing.to_figures(size, figures, notation)


def p_value(value: Any, places: int = 3, name: str = "") -> Shown:
    """`0.032` or `< 0.001`; with a name, `p = 0.032` or `p < 0.001`."""
    if not isinstance(places, int) or not 0 < places <= 15:
        hint = 'for "p = 0.032", write p_value(name="p")'
        raise ReportError(f"`p_value` takes from 1 to 15 decimals, not {places!r}", hint=hint)
    sign, number = _p_value(value.value if isinstance(value, Estimate) else value, places)
    if isinstance(value, Estimate) and uncertainty.is_one_sided(value):
        # Zero hits in 100 runs are too few to show that p < 0.001.
        bound = writing.decimal(value.high if sign == "<" else value.low)
        if min(bound, 1 - bound) > Decimal(1).scaleb(-places):
            number = writing.write(bound, places)
    if name:
        return Shown(f"{name}\xa0{sign}\xa0{number}", f"{Shown(name).tex}{sign}{number.tex}")
    return number if sign == "=" else Shown(f"{sign}\xa0{number}", f"{sign}{number.tex}")


def _p_value(value: Any, places: int) -> tuple[str, Shown]:
    if value is None or (chance := writing.decimal(value)).is_nan():
        return "=", writing.undefined()
    if not 0 <= chance <= 1:
        raise ReportError(f"a p-value lies between 0 and 1, and {writing.write(value)} does not")
    least = Decimal(1).scaleb(-places)
    if chance < least:
        return "<", writing.write(least, places)
    if chance > 1 - least:
        return ">", writing.write(1 - least, places)
    # 0.0496 must not read as 0.050, beside a sentence that calls it significant.
    for _ in range(writing.EXTRA_DIGITS):
        near = writing.rounded(chance, places)
        if near == chance or near not in SIGNIFICANCE_LEVELS:
            break
        places += 1
    return "=", writing.write(chance, places)


def percent(value: Any, places: int | None = None) -> Shown:
    if units.is_quantity(value):
        value = units.converted(value, "dimensionless")
    return uncertainty.write(value, places, writing.PERCENT)


def money(value: Any, places: int | None = None, symbol: str = "$") -> Shown:
    """Whole amounts as $2, and others to the cent; an estimate as finely as it is known."""
    currency = Unit(prefix=symbol)
    estimate = value.estimate if isinstance(value, Interval) else value
    if isinstance(value, Estimate) and uncertainty.is_one_sided(value):
        return uncertainty.write(value, places, currency)
    if places is None and isinstance(estimate, Estimate):
        supported = writing.supported_places(estimate, currency)
        places = 2 if supported in (None, 1) else supported
    elif places is None and value is not None:
        amount = writing.decimal(value)
        places = 0 if amount == amount.to_integral_value() else 2
    return uncertainty.write(value, places, currency)


def unit(value: Any, name: str, places: int | None = None) -> Shown:
    """`0.25 mm`. A quantity is converted to the unit."""
    if units.is_quantity(value):
        value = units.converted(value, name)
    if isinstance(value, Shown):
        if units.has_unit(value):
            hint = f'give `unit` the quantity itself, with any decimals: unit("{name}", 2)'
            raise ReportError(f"“{value}” is text with a unit already", hint=hint)
        return units.attach(value, name)
    sign = units.symbol(name)
    if sign in ("°", "%"):  # on both ends of an interval
        return uncertainty.write(value, places, Unit(suffix=str(sign)))
    return units.attach(uncertainty.write(value, places, Unit(vast=writing.VAST_IF_MEASURED)), name)


def fraction(value: Any) -> Shown:
    """A fraction in full, even if it is long."""
    is_finite = value is not None and writing.decimal(value).is_finite()
    return writing.fraction(value) if is_finite else writing.write(value)


def interval(value: Any, level: bool = True) -> Interval:
    """`0.30 to 0.70`. Without `level`, the author must state any level other than 95%."""
    return Interval(_estimate("interval", value, level), level)


def plus_minus(value: Any, level: bool = True) -> Interval:
    """`3.42 ± 0.05`: the value, and how far its interval reaches."""
    return Interval(_estimate("plus_minus", value, level), level, is_margin=True)


def _estimate(name: str, value: Any, level: Any) -> Estimate:
    if not isinstance(value, Estimate):
        raise ReportError(f"`{name}` takes an estimate, from mean(), proportion() or quantile()")
    if not isinstance(level, bool):
        hint = f"set a level where it is estimated, or decimals with `{name} | digits(2)`"
        raise ReportError(f"`{name}` takes level=true or level=false, not {level!r}", hint=hint)
    return value


def plural(count: Any, one: str, many: str | None = None) -> str:
    """`3 rounds`."""
    number = count if isinstance(count, Shown) else uncertainty.write(count)
    return Formatted(f"{number}\xa0{one if number == '1' else many or one + 's'}")


def _round(value: Any, *arguments: Any, **named: Any) -> Any:
    """Replaces Jinja's `round`, which would print a rounded fraction as 421/1000."""
    if (own := unit_of(value)) is not None:
        near = _round(plain(value), *arguments, **named)
        return value if isinstance(near, Estimate) else quantity(near, own)
    near = do_round(
        float(value) if isinstance(value, Fraction | Estimate) else value, *arguments, **named
    )
    if isinstance(value, Estimate) and (not near or uncertainty.is_one_sided(value)):
        return value  # rounding would drop its bound, or make it 0
    return near


_KEEPING_UNIT = (digits, significant, scientific, money, fraction)
_OF_REQUIREMENTS = (digits, significant, scientific, money, percent, unit)


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(value: Any, *arguments: Any, **named: Any) -> Any:
        if isinstance(value, Undefined):
            str(value)  # raises Jinja's error for an undefined name
        if isinstance(value, Requirement):
            if function in (interval, plus_minus):
                return checked(value.estimate, *arguments, **named)
            if function not in _OF_REQUIREMENTS:
                raise ReportError("this filter takes a number, such as a requirement's `.margin`")
            return decisions.stated(value, lambda number: checked(number, *arguments, **named))
        if units.is_quantity(value) and function in _KEEPING_UNIT:
            number = checked(value.magnitude, *arguments, **named)
            return units.attach(number, units.name_of(value))
        if units.is_quantity(value) and function in (p_value, plural):
            value = units.converted(value, "dimensionless")
        if getattr(value, "shape", None) == () and not units.is_quantity(value):
            value = value.item() if value.dtype.kind != "f" else value[()]
        return function(value, *arguments, **named)

    return checked


FILTERS = {
    function.__name__: _strict(function)
    for function in (
        *(digits, significant, scientific, p_value, percent, money, unit, fraction),
        *(interval, plus_minus, plural),
    )
}
ROUND = _strict(_round)
