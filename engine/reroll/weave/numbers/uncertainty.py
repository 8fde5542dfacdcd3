"""An estimate with what is known of it: its interval, its margin, or a bound on a rare event."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import Any

from reroll.stats.estimates import USUAL_LEVEL, Estimate
from reroll.text.tex import tex_text
from reroll.weave.numbers import writing
from reroll.weave.numbers.language import words
from reroll.weave.numbers.writing import NO_UNIT, Interval, Shown, Unit

BOUND_FIGURES = 2


class WithLevel(Shown):
    """Text that ends with its confidence level. A unit goes between the two parts."""

    bare: Shown
    level: float


class WithoutInterval(Shown):
    """A value that has no margin, and says so. A unit goes between the two parts."""

    bare: Shown


def without_interval(bare: Shown) -> Shown:
    lack = writing.no_interval()
    shown = WithoutInterval(f"{bare} ({lack})", rf"{bare.tex}\ ({lack.tex})")
    shown.bare = bare
    return shown


def write(value: Any, places: int | None = None, unit: Unit = NO_UNIT) -> Shown:
    """Any number, with `places` decimals or with a suitable number of them."""
    writing.check_places(places)
    if isinstance(value, Estimate) and is_one_sided(value):
        return with_level(_bound(value, places, unit), value.level)
    if not isinstance(value, Interval):
        return writing.write(value, places, unit)
    if not value.is_margin:
        shown = writing.write(value, places, unit)
    elif is_one_sided(value.estimate):
        shown = _bound(value.estimate, places, unit)
    else:
        shown = _plus_minus(value.estimate, places, unit)
    return stating_level(shown, value)


def level_text(level: float) -> Shown:
    return writing.write(level, None, writing.PERCENT)


def stating_level(shown: Shown, interval: Interval) -> Shown:
    estimate = interval.estimate
    has_ends = estimate.low is not None or estimate.high is not None
    return with_level(shown, estimate.level) if interval.states_level and has_ends else shown


def with_level(bare: Shown, level: float) -> Shown:
    """Readers assume 95%, so any other confidence level is stated."""
    if level == USUAL_LEVEL:
        return bare
    share = level_text(level)
    text = f"{bare} ({words().fill('confidence', level=share)})"
    tex = share.tex.join(
        rf"\text{{{tex_text(part)}}}" if part else "" for part in words().parts("confidence")[::2]
    )
    shown = WithLevel(text, rf"{bare.tex}\ ({tex})")
    shown.bare = bare
    shown.level = level
    return shown


def is_one_sided(estimate: Estimate) -> bool:
    """Whether this is the share of an event that never happened, or always did."""
    if estimate.value is None or estimate.low == estimate.high:
        return False
    share = estimate._unscaled or estimate  # 1 - p and 1e6 * p have a bound too
    is_all_or_none = share.successes in (0, share.n)
    return is_all_or_none and estimate.value in (estimate.low, estimate.high)


def interval_to_figures(interval: Interval, count: int, unit: Unit) -> Shown:
    """Each end has `count` significant figures; or the margin has, and the value its decimals."""
    estimate = interval.estimate
    if interval.is_margin:
        return _margin_to_figures(interval, count, unit)
    if estimate.low is None and estimate.high is None:
        return writing.no_interval()
    low, high = _ends(estimate)
    while low != high and writing.figures(low, count) == writing.figures(high, count):
        count += 1  # or the interval would seem to have no width
    if estimate.covers is not None:
        exact = writing.decimal(estimate.exact)
        for _ in range(writing.EXTRA_DIGITS):
            is_inside = writing.figures(low, count) <= exact <= writing.figures(high, count)
            if is_inside == estimate.covers:
                break
            count += 1
    start = writing.to_figures(low, count, unit)
    end = writing.to_figures(high, count, unit)
    return stating_level(writing.from_to(start, end), interval)


def _margin_to_figures(interval: Interval, count: int, unit: Unit) -> Shown:
    estimate = interval.estimate
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return write(interval, None, unit)
    if is_one_sided(estimate):
        return write(interval, None, unit)
    margin = writing.decimal(max(estimate.high - estimate.value, estimate.value - estimate.low))
    if not margin:
        return write(interval, None, unit)
    places = count - 1 - writing.figures(margin, count).adjusted()
    return stating_level(_plus_minus(estimate, places, unit, is_fixed=False), interval)


def _ends(estimate: Estimate) -> tuple[Decimal, Decimal]:
    low = -math.inf if estimate.low is None else estimate.low
    high = math.inf if estimate.high is None else estimate.high
    return writing.decimal(low), writing.decimal(high)


def _bound(estimate: Estimate, places: int | None, unit: Unit) -> Shown:
    """`0, under 1.9 × 10⁻⁵`, since a bare 0 would say that it cannot happen."""
    is_under = estimate.value == estimate.low
    end = estimate.high if is_under else estimate.low
    gap = abs(writing.decimal(end) - writing.decimal(estimate.value)).scaleb(unit.shift)
    power = writing.figures(gap, BOUND_FIGURES).adjusted()
    if estimate.value == 0 and power < -4:
        bound = writing.to_figures(end, BOUND_FIGURES, replace(unit, is_scientific=True))
    else:
        bound = writing.to_precision(end, BOUND_FIGURES - 1 - power, unit)
    value = writing.write(estimate.value, places, replace(unit, is_scientific=False))
    word, sign = ("under", "<") if is_under else ("over", ">")
    return Shown(f"{value}, {words()[word]} {bound}", rf"{value.tex}\ ({{{sign}}}\,{bound.tex})")


def _plus_minus(estimate: Estimate, places: int | None, unit: Unit, is_fixed: bool = True) -> Shown:
    """`3.42 ± 0.05`; or `3.42 (+0.07, −0.05)`, if the two sides differ in the digits shown."""
    if estimate.value is None:
        return writing.undefined()
    if estimate.low is None and estimate.high is None:
        return without_interval(writing.write(estimate, places, unit))
    centre = writing.decimal(writing.without_dust(estimate)).scaleb(unit.shift)
    low, high = (end.scaleb(unit.shift) for end in _ends(estimate))
    if places is None:
        is_fixed = False
        places = writing.supported_places(estimate, unit)
    if places is None:
        places = writing.natural_places(centre)
    up, down = high - centre, centre - low
    if up.is_finite() and abs(up - down) <= abs(up + down) / 10**6:
        up = down = (up + down) / 2  # or float error could round them differently
    if estimate.covers is not None:
        # Rounding must not move an end across the exact value, or the verdict would look false.
        exact = writing.decimal(estimate.exact).scaleb(unit.shift)
        for _ in range(writing.EXTRA_DIGITS):
            offset = exact - writing.rounded(centre, places)
            is_inside = -writing.rounded(down, places) <= offset <= writing.rounded(up, places)
            if is_inside == estimate.covers:
                break
            places += 1
    size = max(abs(part) for part in (centre, up, down) if part.is_finite())
    power = size.adjusted()
    is_extreme = not is_fixed and not writing.SMALLEST_PLAIN <= power < unit.vast
    if not size or not (unit.is_scientific or is_extreme):
        return _sides(centre, up, down, places, Unit(unit.prefix, unit.suffix))
    centre, up, down = (part.scaleb(-power) for part in (centre, up, down))
    sides = _sides(centre, up, down, places + power, Unit(unit.prefix))
    return writing.times_ten(Shown(f"({sides})", f"({sides.tex})"), power, unit.suffix)


def _sides(centre: Decimal, up: Decimal, down: Decimal, places: int, unit: Unit) -> Shown:
    value, above, below = (
        writing.to_precision(part, places, unit, is_fixed=True) for part in (centre, up, down)
    )
    if above == below:
        return _either_side(value, above)
    # A bootstrap's interval may lie wholly to one side of its value.
    if not above.startswith("−"):
        above = Shown(f"+{above}", f"+{above.tex}")
    if below.startswith("−"):
        below = Shown(f"+{below[1:]}", f"+{below.tex[1:]}")
    else:
        below = Shown(f"−{below}", f"-{below.tex}")
    text = f"{value}\xa0({above},\xa0{below})"
    return Shown(text, f"{value.tex}^{{{above.tex}}}_{{{below.tex}}}")


def _either_side(value: Shown, margin: Shown) -> Shown:
    return Shown(f"{value}\xa0±\xa0{margin}", rf"{value.tex}\pm {margin.tex}")
