"""An estimate and its interval as plain text, for a terminal or a notebook."""

import math
from decimal import Decimal

MOST_FIGURES = 15


def with_interval(
    value: float | None, se: float | None, low: float | None, high: float | None, level: float
) -> str:
    """`0.812 (95% interval 0.809 to 0.814)`, to the digits that the standard error supports."""
    if value is None:
        return "undefined"
    if low is None and high is None:
        return f"{value:.6g} (no interval)"
    low = -math.inf if low is None else low
    high = math.inf if high is None else high
    centre, start, end = _written([value, low, high], se or (high - low) / 4)
    return f"{centre} ({100 * level:.10g}% interval {start} to {end})"


def _written(numbers: list[float], spread: float) -> list[str]:
    if not 0 < spread < math.inf:
        return [f"{number:.6g}" for number in numbers]
    error = Decimal(f"{spread:.12g}")
    places = -error.adjusted() + (error.scaleb(-error.adjusted()) < Decimal("3.55"))
    finite = [number for number in numbers if math.isfinite(number)]
    # An interval must not seem to have no width, but a zero that all three end with says nothing.
    while numbers[1] < numbers[2] and round(numbers[1], places) == round(numbers[2], places):
        places += 1
    while places > 0 and all(round(x, places) == round(x, places - 1) for x in finite):
        places -= 1
    power = Decimal(max(map(abs, finite), default=0)).adjusted()
    if -5 <= power < MOST_FIGURES:
        return [f"{round(number, places):z.{max(places, 0)}f}" for number in numbers]
    decimals = min(max(power + places, 0), MOST_FIGURES)
    return [f"{number:.{decimals}e}" if number else "0" for number in numbers]
