"""Numbers as a careful typesetter writes them, for prose and for math."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, Self

from reroll.errors import ReportError
from reroll.stats.estimates import Estimate
from reroll.stats.quantities import plain, unit_of
from reroll.text.tex import tex_text
from reroll.weave.numbers.formatted import Formatted
from reroll.weave.numbers.language import words

SIGNIFICANT = 4
MOST_PLACES = 100
DUST = 1e-13  # a mean below this many standard errors is rounding error
SMALL_FIGURES = 2  # significant figures for a number that would round to 0
READABLE = 10**6  # a fraction with a longer part prints as a decimal
TYPED_FIGURES = 6  # a float with no more than these prints in full
EXTRA_DIGITS = 4  # the most digits added to an interval so that it agrees with its verdict
GROUPED_FROM = 10_000  # in a column, or from inline code
# Powers of ten. Outside them a number is written in scientific notation.
SMALLEST_PLAIN, VAST, VAST_IF_MEASURED, VAST_IF_WHOLE = -5, 15, 9, 24
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP, Emax=10**9, Emin=-(10**9))
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_AS_TEX = str.maketrans(
    {"−": "-", ",": "{,}", "°": r"{}^{\circ}"} | {sign: f"\\{sign}" for sign in "$%&#_"}
)


class Shown(Formatted):
    """A number as text, which also knows its TeX."""

    tex: str

    def __new__(cls, text: str, tex: str | None = None) -> Self:
        shown = super().__new__(cls, text)
        shown.tex = tex or text.translate(_AS_TEX)
        return shown


def undefined() -> Shown:
    return _word("undefined")


def no_interval() -> Shown:
    return _word("no_interval")


def _word(name: str) -> Shown:
    word = words()[name]
    return Shown(word, rf"\text{{{tex_text(word)}}}")


@dataclass(frozen=True)
class Interval:
    """The interval of an estimate, still to be given a unit."""

    estimate: Estimate
    states_level: bool = True
    is_margin: bool = False  # as 3.42 ± 0.05

    # The interval of an estimate of quantities is used as a quantity is.
    @property
    def units(self) -> Any:
        return unit_of(self.estimate)

    @property
    def magnitude(self) -> "Interval":
        return replace(self, estimate=plain(self.estimate))

    def m_as(self, unit: Any) -> "Interval":
        measured: Any = self.estimate
        return replace(self, estimate=measured.m_as(unit))


@dataclass(frozen=True)
class Unit:
    prefix: str = ""
    suffix: str = ""
    shift: int = 0  # a percentage moves the point two places
    vast: int = VAST
    is_scientific: bool = False  # whatever its size


NO_UNIT = Unit()
PERCENT = Unit(suffix="%", shift=2)


def is_number(value: Any) -> bool:
    """Whether this is a number with no unit."""
    if isinstance(value, Estimate | Interval):
        return getattr(value, "units", None) is None
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def check_places(places: Any) -> None:
    if places is not None and (not isinstance(places, Integral) or abs(int(places)) > MOST_PLACES):
        raise ReportError(
            f"decimals are counted in whole numbers up to {MOST_PLACES}, not {places!r}"
        )


def write(value: Any, places: int | None = None, unit: Unit = Unit()) -> Shown:
    """A number with `places` decimals, or with a suitable number of them."""
    check_places(places)
    if isinstance(value, Interval):
        return _interval(value.estimate, places, unit)
    if isinstance(value, Estimate):
        if places is None:
            return to_precision(without_dust(value), supported_places(value, unit), unit)
        value = without_dust(value)
    return to_precision(value, places, unit, is_fixed=places is not None)


def without_dust(estimate: Estimate) -> float | None:
    """An estimate's value. A mean such as 1e-17, left by rounding error, becomes 0."""
    if estimate.value and estimate.se and abs(estimate.value) < DUST * estimate.se:
        return 0.0
    return estimate.value


def to_precision(
    value: Any, places: int | None, unit: Unit = Unit(), is_fixed: bool = False
) -> Shown:
    """A number good to `places` decimals. A huge or tiny one gets a power of ten."""
    if value is None or value != value:
        return undefined()
    if value in (math.inf, -math.inf):
        return Shown("∞", r"\infty") if value > 0 else Shown("−∞", r"-\infty")
    number = decimal(value).scaleb(unit.shift, _WIDE)
    if number and (unit.is_scientific or number.adjusted() >= _vast(value, unit, is_fixed)):
        if places is None or number.adjusted() + places >= 15:
            return _scientific(_WIDE.normalize(figures(number, natural_figures(number))), unit)
        return _scientific(rounded(number, places) or figures(number, SMALL_FIGURES), unit)
    if places is None and number and number.adjusted() < SMALLEST_PLAIN:
        return _scientific(_WIDE.normalize(figures(number, SIGNIFICANT)), unit)
    places = natural_places(number) if places is None else int(places)
    if number and not rounded(number, places):  # do not print a small number as 0
        small = _WIDE.normalize(figures(number, SMALL_FIGURES))
        is_tiny = small.adjusted() < SMALLEST_PLAIN
        return _scientific(small, unit) if is_tiny else _positional(small, unit)
    while unit.shift and number < 100 and rounded(number, places) == 100:  # nor 99.97% as 100%
        places += 1
    near = rounded(number, places)
    is_tiny = not is_fixed and places > 9 and near.adjusted() < SMALLEST_PLAIN
    return _scientific(near, unit) if is_tiny or unit.is_scientific else _positional(near, unit)


def to_figures(value: Any, count: int, unit: Unit = Unit()) -> Shown:
    """A number with `count` significant figures."""
    if value is None or not (number := decimal(value)) or not number.is_finite():
        return write(value, None, unit)
    near = figures(number.scaleb(unit.shift, _WIDE), count)
    near = rounded(near, count - 1 - near.adjusted())  # with its trailing zeros
    if unit.is_scientific or not SMALLEST_PLAIN <= near.adjusted() < VAST_IF_MEASURED:
        return _scientific(near, unit)
    return _positional(near, unit)


def _vast(value: Any, unit: Unit, is_fixed: bool) -> int:
    """The power of ten from which a number is too long. A count keeps its digits for longer."""
    is_whole = isinstance(value, Integral)
    if unit.vast < VAST and not is_fixed and (not is_whole or is_round(decimal(value))):
        return unit.vast
    return VAST_IF_WHOLE if is_whole else VAST


def figures(number: Decimal, count: int) -> Decimal:
    return Context(count, ROUND_HALF_UP, _WIDE.Emin, _WIDE.Emax).plus(number)


def decimal(value: Any) -> Decimal:
    if isinstance(value, Integral):
        return Decimal(int(value))
    if isinstance(value, Fraction):
        return _WIDE.divide(Decimal(int(value.numerator)), Decimal(int(value.denominator)))
    if isinstance(value, Decimal):
        return value
    if not isinstance(value, Real):
        kind = "text" if isinstance(value, Formatted) else type(value).__name__
        hint = ""
        if isinstance(value, Iterable) and not isinstance(value, str):
            hint = 'to format each item, write {{ xs | map("digits", 2) | list }}'
        raise ReportError(f"expected a number, not the {kind} {str(value)[:40]!r}", hint=hint)
    return Decimal(f"{float(str(value)):.15g}")  # so that 0.1 + 0.2 gives 0.3


def is_round(number: Decimal) -> bool:
    """Whether it has so few figures that someone could have typed it."""
    return len(_WIDE.normalize(number).as_tuple().digits) <= TYPED_FIGURES


def natural_figures(number: Decimal) -> int:
    return len(_WIDE.normalize(number).as_tuple().digits) if is_round(number) else SIGNIFICANT


def natural_places(number: Decimal) -> int:
    """All the decimals of a number that someone could have typed; else four figures."""
    exact = Context(prec=12).normalize(number).as_tuple()
    if len(exact.digits) <= TYPED_FIGURES or int(exact.exponent) >= 0:
        return max(-int(exact.exponent), 0)
    return max(SIGNIFICANT - 1 - figures(number, SIGNIFICANT).adjusted(), 0)


def supported_places(estimate: Estimate, unit: Unit) -> int | None:
    """The decimals that a standard error supports: two of its figures up to 35, else one."""
    spread = estimate.se
    if not spread and estimate.low is not None and estimate.high is not None:
        spread = (estimate.high - estimate.low) / 4
    if not spread:
        return None
    error = decimal(spread).scaleb(unit.shift)
    return -error.adjusted() + (error.scaleb(-error.adjusted()) < Decimal("3.55"))


def fraction(value: Any, limit: int | None = None) -> Shown:
    exact = value if isinstance(value, Fraction) else _simplest(decimal(value))
    top, bottom = abs(int(exact.numerator)), int(exact.denominator)
    if bottom == 1 or max(top, bottom) >= (limit or 10**30):
        return write(int(exact) if bottom == 1 else exact)
    text, tex = f"{top}/{bottom}", rf"\frac{{{top}}}{{{bottom}}}"
    return Shown(f"−{text}", f"-{tex}") if exact < 0 else Shown(text, tex)


def _simplest(number: Decimal) -> Fraction:
    """The fraction that a float stands for: 1/3, and not 333…/1000…."""
    simple = Fraction(number).limit_denominator(READABLE)
    return simple if figures(decimal(simple), 15) == number else Fraction(number)


def rounded(number: Decimal, places: int) -> Decimal:
    if not number.is_finite():
        return number
    return number.quantize(Decimal(1).scaleb(-places, _WIDE), context=_WIDE)


def _positional(number: Decimal, unit: Unit) -> Shown:
    return Shown(f"{'−' * (number < 0)}{unit.prefix}{number.copy_abs():,f}{unit.suffix}")


def _scientific(number: Decimal, unit: Unit) -> Shown:
    if not number:
        return Shown(f"{unit.prefix}0{unit.suffix}")
    power = number.adjusted()
    mantissa = _positional(number.scaleb(-power, _WIDE), Unit(unit.prefix))
    return times_ten(mantissa, power, unit.suffix)


def times_ten(mantissa: Shown, power: int, suffix: str) -> Shown:
    text = f"{mantissa}\xa0×\xa010{str(power).translate(SUPERSCRIPTS)}{suffix}"
    return Shown(text, rf"{mantissa.tex}\times 10^{{{power}}}{Shown(suffix).tex}")


def _interval(estimate: Estimate, places: int | None, unit: Unit) -> Shown:
    ends = estimate.low, estimate.high
    if ends == (None, None):
        return no_interval()
    is_fixed = places is not None
    if not is_fixed:
        places = supported_places(estimate, unit)
    if places is not None and None not in ends:
        low, high = (decimal(end).scaleb(unit.shift, _WIDE) for end in ends)
        while low != high and rounded(low, places) == rounded(high, places):
            places += 1  # or the interval would seem to have no width
    if places is not None and estimate.covers is not None:
        # Rounding must not move an end across the exact value, or the verdict would look false.
        exact, low, high = (decimal(x).scaleb(unit.shift, _WIDE) for x in (estimate.exact, *ends))
        for _ in range(EXTRA_DIGITS):
            if (rounded(low, places) <= exact <= rounded(high, places)) == estimate.covers:
                break
            places += 1
    start = to_precision(-math.inf if ends[0] is None else ends[0], places, unit, is_fixed)
    end = to_precision(math.inf if ends[1] is None else ends[1], places, unit, is_fixed)
    return from_to(start, end)


def from_to(start: Shown, end: Shown) -> Shown:
    return Shown(f"{start} {words()['to']} {end}", rf"[{start.tex},\ {end.tex}]")
