"""The values of one column of a table, in one form."""

import math
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from reroll.errors import ReportError, suggest
from reroll.stats.estimates import Estimate
from reroll.text.decoding import printable
from reroll.weave.fragments import Fragment
from reroll.weave.numbers import units, writing
from reroll.weave.numbers.filters import FILTERS, digits, money, percent, scientific, significant
from reroll.weave.numbers.uncertainty import is_one_sided
from reroll.weave.numbers.writing import Interval, Shown
from reroll.weave.placing import Placer, Ungrouped, as_text

Format = str | int | None
MISSING = "—"
MOST_SHARED_PLACES = 6
OF_ESTIMATES = ("interval", "plus_minus")
_OF_TEXT = ("markdown", "math")
_FORMATS = (FILTERS.keys() - {"unit", "plural"}) | set(_OF_TEXT)  # those two need a word


def formatted(placer: Placer, column: list[Any], form: Format) -> list[Any]:
    if isinstance(form, str) and form not in _FORMATS:
        raise ReportError(f"unknown format `{form}`", hint=suggest(form, _FORMATS))
    column = [MISSING if is_missing(value) else value for value in column]
    if form in _OF_TEXT:
        column = [_as_markup(placer, value, form) for value in column]
        form = None
    plain = [value.magnitude if units.is_quantity(value) else value for value in column]
    shown = _with_format(plain, form) if form is not None else _by_default(plain)
    for row, value in enumerate(column):
        if units.is_quantity(value):
            number = as_text(shown[row])
            assert isinstance(number, Shown)
            shown[row] = units.attach(number, units.name_of(value))
    return shown


def is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def grouped_alike(values: list[Any]) -> list[Any]:
    """Whole numbers have separators only if one of them reaches 10,000."""
    wholes = [int(value) for value in values if _is_whole(value)]
    if any(abs(whole) >= writing.GROUPED_FROM for whole in wholes):
        return values
    return [Ungrouped(value) if _is_whole(value) else value for value in values]


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_markup(placer: Placer, value: Any, form: Format) -> Any:
    if not isinstance(value, str) or isinstance(value, Shown | Fragment) or value in ("", MISSING):
        return value
    markdown = f"${value.strip().strip('$')}$" if form == "math" else value
    return Fragment(printable(markdown), placer)


def _with_format(column: list[Any], form: str | int) -> list[Any]:
    def shown(value: Any) -> Any:
        if not writing.is_number(value):
            return value
        if form in OF_ESTIMATES and not isinstance(value, Estimate):
            return value
        return FILTERS[form](value) if isinstance(form, str) else digits(value, form)

    if form == "significant" and any(_has_power(significant(v)) for v in _numbers(column)):
        return [scientific(v, 3) if writing.is_number(v) else v for v in column]
    if form == "digits":
        return [shown(value) for value in _by_default(column)]
    if form in ("percent", "money") and (places := _places_for(form, column)) is not None:
        write = percent if form == "percent" else money
        return [write(v, places) if _is_plain(v) else shown(v) for v in column]
    if form in OF_ESTIMATES:
        return _by_default([shown(value) for value in column])
    return [shown(value) for value in column]


def _places_for(form: str | int, column: list[Any]) -> int | None:
    """The decimals that a column of percentages or of money shares. Estimates keep their own."""
    sizes = [writing.decimal(value) for value in column if _is_plain(value)]
    sizes = [size for size in sizes if size and size.is_finite()]
    if form == "percent":
        return _shared_places([size * 100 for size in sizes])
    return 0 if all(size == size.to_integral_value() for size in sizes) else 2


def _is_plain(value: Any) -> bool:
    return writing.is_number(value) and not isinstance(value, Estimate | Interval)


def _by_default(column: list[Any]) -> list[Any]:
    """Floats share their decimals. If one number needs a power of ten, they all have one."""
    reals = [value for value in _numbers(column) if isinstance(value, Real)]
    sizes = [size for size in map(writing.decimal, reals) if size and size.is_finite()]
    has_floats = any(_is_float(value) for value in reals)
    others = [value for value in _numbers(column) if not (has_floats and isinstance(value, Real))]
    places = _shared_places(sizes) if has_floats else 0
    if places is None or any(_needs_power(value) for value in others):
        count = min(max(map(writing.natural_figures, sizes), default=1), writing.SIGNIFICANT)
        return [_in_scientific(value, count) for value in column]
    if has_floats and reals:
        return [digits(v, places) if writing.is_number(v) else v for v in column]
    return column if len(reals) < len(_numbers(column)) else grouped_alike(column)


def _shared_places(sizes: list[Decimal]) -> int | None:
    """None if the numbers are too small or too large to be read without a power of ten."""
    if not sizes:
        return 0
    largest = max(size.adjusted() for size in sizes)
    are_round = all(map(writing.is_round, sizes))
    if largest >= (writing.VAST_IF_MEASURED if are_round else writing.VAST):
        return None
    places = max(map(writing.natural_places, sizes))
    if places <= MOST_SHARED_PLACES:
        return places
    keeps_three_figures = min(size.adjusted() for size in sizes) >= 2 - MOST_SHARED_PLACES
    return MOST_SHARED_PLACES if keeps_three_figures else None


def _in_scientific(value: Any, count: int) -> Any:
    if isinstance(value, Estimate | Interval):
        return scientific(value)
    return scientific(value, count) if writing.is_number(value) else value


def _numbers(column: list[Any]) -> list[Any]:
    return [value for value in column if writing.is_number(value)]


def _is_float(value: Real) -> bool:
    return not hasattr(value, "denominator")  # NumPy's float32 is no `float`


def _needs_power(value: Any) -> bool:
    estimate = value.estimate if isinstance(value, Interval) else value
    if isinstance(estimate, Estimate) and is_one_sided(estimate):
        return False  # its bound does not decide the column's notation
    return _has_power(as_text(value))


def _has_power(text: str) -> bool:
    return "×" in text
