"""The filters that give a number its form."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from jinja2 import Undefined
from jinja2.filters import do_round

from reroll.errors import ReportError
from reroll.stats.estimates import Estimate
from reroll.text.tex import tex_text
from reroll.weave import numbers
from reroll.weave.numbers import Interval, Shown, Unit


def digits(value: Any, places: int | None = None) -> Shown:
    """A decimal with `places` decimals."""
    return numbers.write(value, places)


def significant(value: Any, figures: int = 3) -> Shown:
    """A decimal with so many significant figures."""
    if not isinstance(figures, int) or not 0 < figures <= 15:
        raise ReportError(f"`significant` takes from 1 to 15 figures, not {figures!r}")
    size = value.value if isinstance(value, Estimate) else value
    if not size or not (number := numbers.decimal(size)).is_finite():
        return numbers.write(size)
    return numbers.to_precision(size, figures - 1 - numbers.figures(number, figures).adjusted())


def percent(value: Any, places: int | None = None) -> Shown:
    return numbers.write(value, places, Unit(suffix="%", shift=2))


def money(value: Any, places: int | None = None, symbol: str = "$") -> Shown:
    """Whole amounts as $2, and others to the cent; an estimate as finely as it is known."""
    currency = Unit(prefix=symbol)
    estimate = value.estimate if isinstance(value, Interval) else value
    if places is None and isinstance(estimate, Estimate):
        supported = numbers.supported_places(estimate, currency)
        places = 2 if supported in (None, 1) else supported
    elif places is None and value is not None:
        amount = numbers.decimal(value)
        places = 0 if amount == amount.to_integral_value() else 2
    return numbers.write(value, places, currency)


def unit(value: Any, name: str, places: int | None = None) -> Shown:
    """`0.25 mm`. The unit stays on the number's line, and is upright in math."""
    number = value if isinstance(value, Shown) else numbers.write(value, places)
    if number == numbers.UNDEFINED:
        return number
    return Shown(f"{number}\xa0{name}", rf"{number.tex}\,\text{{{tex_text(name)}}}")


def fraction(value: Any) -> Shown:
    """A fraction in full, even if it is long."""
    is_finite = value is not None and numbers.decimal(value).is_finite()
    return numbers.fraction(value) if is_finite else numbers.write(value)


def interval(value: Any) -> Interval:
    if not isinstance(value, Estimate):
        raise ReportError("`interval` takes an estimate, from mean(), proportion() or quantile()")
    return Interval(value)


def plural(count: Any, one: str, many: str | None = None) -> str:
    """`3 rounds`."""
    number = count if isinstance(count, Shown) else numbers.write(count)
    return f"{number}\xa0{one if number == '1' else many or one + 's'}"


def _round(value: Any, *arguments: Any, **named: Any) -> Any:
    """Jinja's `round`, which would make 421/1000 of a fraction."""
    return do_round(
        float(value) if isinstance(value, Fraction | Estimate) else value, *arguments, **named
    )


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(value: Any, *arguments: Any, **named: Any) -> Any:
        if isinstance(value, Undefined):
            str(value)  # raises the error that names it
        if getattr(value, "shape", None) == ():
            value = value.item() if value.dtype.kind != "f" else value[()]
        return function(value, *arguments, **named)

    return checked


FILTERS = {
    function.__name__: _strict(function)
    for function in (digits, significant, percent, money, unit, fraction, interval, plural)
}
ROUND = _strict(_round)
