"""Whether a result keeps within its limits, judged by its whole interval."""

import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

from reroll.stats.cautioned_numbers import notice, with_caution
from reroll.stats.estimates import ROUNDING, Estimate
from reroll.stats.measured import Measured
from reroll.stats.quantities import in_unit, plain, quantity, unit_of, unit_of_gaps


class Verdict(str):
    """English in code, and in the report's language on a page."""


MET, NOT_MET, NOT_SHOWN = Verdict("met"), Verdict("not met"), Verdict("not shown")


@dataclass(frozen=True)
class Requirement:
    """An estimate or an exact number, and its limits in the same unit. It is true only if met."""

    estimate: Any
    at_most: Any
    at_least: Any
    verdict: Verdict

    @property
    def caution(self) -> str | None:
        return getattr(plain(self.estimate), "caution", None)

    @property
    def margin(self) -> Any:
        """How far the whole interval is inside the limits: negative if any of it is outside."""
        room = _room(*ends_of(self.estimate), plain(self.at_most), plain(self.at_least))
        if not math.isfinite(room):
            return None
        room, unit = with_caution(room, self.caution), unit_of(self.estimate)
        return room if unit is None else quantity(room, unit_of_gaps(unit))

    def __bool__(self) -> bool:
        notice(self.caution)
        return self.verdict == MET

    def __str__(self) -> str:
        sides = (("at least", self.at_least), ("at most", self.at_most))
        limits = (f"{side} {_text(limit)}" for side, limit in sides if limit is not None)
        return f"{self.verdict}: {_text(self.estimate)}, required {' and '.join(limits)}"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """What Jupyter shows."""
        printer.text(str(self))


def requirement(estimate: Any, at_most: Any = None, at_least: Any = None) -> Requirement:
    """Met if all of the interval is within the limits, and not met if none of it is.

    A number that is no estimate counts as exact. One with a caution shows nothing.
    """
    if at_most is None and at_least is None:
        raise TypeError("requirement() needs a limit: `at_most`, `at_least` or both")
    if not isinstance(estimate, Estimate) and not _is_number(estimate):
        raise TypeError(
            "requirement() takes an estimate, such as mean(sample), or one exact number, "
            f"not {_described(estimate)}"
        )
    estimate = _in_unit_of_limits(estimate, at_most, at_least)
    at_most = _limit("`at_most`", at_most, unit_of(estimate))
    at_least = _limit("`at_least`", at_least, unit_of(estimate))
    most, least = plain(at_most), plain(at_least)
    if most is not None and least is not None and least > most:
        raise ValueError(f"`at_least`, {_text(at_least)}, is over `at_most`, {_text(at_most)}")
    low, high = ends_of(estimate)
    if getattr(plain(estimate), "caution", None):
        verdict = NOT_SHOWN
    elif _room(low, high, most, least) >= 0:
        verdict = MET
    elif _room(high, low, most, least) < 0:  # even the end that is nearest to each limit fails it
        verdict = NOT_MET
    else:
        verdict = NOT_SHOWN
    return Requirement(estimate, at_most, at_least, verdict)


def ends_of(estimate: Any) -> tuple[float, float]:
    """The interval in plain numbers. An end that the sample cannot give is infinite."""
    number = plain(estimate)
    if not isinstance(number, Estimate):
        return float(number), float(number)
    low, high = number.low, number.high
    return -math.inf if low is None else float(low), math.inf if high is None else float(high)


def _room(low: float, high: float, most: Any, least: Any) -> float:
    under = math.inf if most is None else _gap(float(most), high)
    over = math.inf if least is None else _gap(low, float(least))
    return min(under, over)


def _gap(a: float, b: float) -> float:
    """a - b, without rounding dust, so that 0.1 + 0.2 is at most 0.3."""
    return 0.0 if math.isclose(a, b, rel_tol=ROUNDING) else a - b


def _in_unit_of_limits(estimate: Any, *limits: Any) -> Any:
    """A plain share takes the unit of a limit in ppm or percent."""
    unit = next((unit for unit in map(unit_of, limits) if unit is not None), None)
    if unit is None or unit_of(estimate) is not None:
        return estimate
    if not unit.dimensionless:
        raise ValueError(f"the limit is in {unit}, and the estimate has no unit")
    if isinstance(estimate, Estimate):
        return Measured(estimate, unit / unit).to(unit)
    return quantity(estimate, unit / unit).to(unit)


def _limit(name: str, limit: Any, unit: Any) -> Any:
    """The limit in the estimate's unit."""
    if limit is None:
        return None
    if isinstance(limit, Estimate):
        raise TypeError(f"{name} is a fixed number; to compare two samples, use difference()")
    if not _is_number(limit):
        raise TypeError(f"{name} is one finite number, not {_described(limit)}")
    if unit is None:
        return limit
    if unit_of(limit) is None:
        # Zero is zero in any unit, unless the unit's scale starts elsewhere.
        if limit == 0 and unit_of_gaps(unit) == unit:
            return quantity(limit, unit)
        if not unit.dimensionless:
            raise ValueError(f"the estimate is in {unit}, so {name} needs a unit too")
        limit = quantity(limit, unit / unit)
    return quantity(in_unit(limit, unit, name), unit)


def _is_number(value: Any) -> bool:
    number = plain(value)
    is_real = isinstance(number, Real | Decimal) and not isinstance(number, bool)
    return is_real and math.isfinite(number)


def _described(value: Any) -> str:
    number = plain(value)
    is_short = number is None or isinstance(number, Real | str)
    return repr(number) if is_short else f"a {type(number).__name__}"


def _text(number: Any) -> str:
    if isinstance(number, Estimate):
        return str(number)
    unit = unit_of(number)
    return f"{float(plain(number)):.10g}" + ("" if unit is None else f" {unit:~P}")
