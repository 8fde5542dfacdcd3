"""Points and marks as they are printed."""

from decimal import ROUND_HALF_UP, Decimal

TYPED_PLACES = 4  # enough for sixteenths; a longer mark is what a division left
_ROUNDING = Decimal("1e-6")  # three parts of 6.666666667 are full marks out of 20


def round_points(points: Decimal) -> Decimal:
    """6.666666667 becomes 6.67, and 7.125 stays. Add marks up only after this."""
    decimals = f"{points:f}".partition(".")[2].rstrip("0")
    if len(decimals) <= TYPED_PLACES:
        return points
    hundredths = (points * 100).to_integral_value(ROUND_HALF_UP)
    return hundredths / 100


def format_points(points: Decimal | None) -> str:
    """Without trailing zeros, and empty for None."""
    if points is None:
        return ""
    return f"{round_points(Decimal(str(points))).normalize():f}"


def format_change(points: Decimal) -> str:
    """Extra or lost points, with their sign."""
    sign = "−" if points < 0 else "+"
    return sign + format_points(abs(points))


def is_above(mark: Decimal, worth: Decimal | None) -> bool:
    return worth is not None and mark > worth + _ROUNDING
