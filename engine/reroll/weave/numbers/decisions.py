"""A requirement and a choice of the best, in the report's language."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from reroll.stats.decisions.requirements import Requirement, Verdict, ends_of
from reroll.stats.decisions.selection import Best
from reroll.stats.estimates import Estimate
from reroll.stats.measured import with_unit
from reroll.stats.quantities import plain, quantity, unit_of, unit_of_gaps
from reroll.weave.numbers.formatted import Formatted
from reroll.weave.numbers.language import words
from reroll.weave.numbers.uncertainty import level_text
from reroll.weave.numbers.writing import Interval

Write = Callable[[Any], str]  # one number, in the form that the template asks for
EXACT_FIGURES = 4  # that a number with no interval usually prints


@dataclass(frozen=True)
class Parts:
    """What is said of a requirement. An exact number has no interval."""

    result: str
    interval: str | None
    level: float | None
    limit: str
    margin: str | None
    verdict: str


class Stated(Formatted):
    """A requirement in prose. It keeps its parts, so that it can still be a row of a table."""

    parts: Parts
    caution: str | None


def verdict_text(verdict: Verdict) -> str:
    return words()["verdict_" + verdict.replace(" ", "_")]


def stated(required: Requirement, write: Write) -> Stated:
    """`met: 3.2 (95% interval 3.0 to 3.4), required at most 4, margin 0.6`."""
    parts = _parts(required, write)
    result = parts.result
    if parts.level is not None and parts.interval:
        level = level_text(parts.level)
        result += f" ({words().fill('with_interval', level=level, interval=parts.interval)})"
    elif parts.level is not None:
        result += f" ({words()['no_interval']})"
    text = words().fill("requirement_text", verdict=parts.verdict, result=result, limit=parts.limit)
    if parts.margin:
        text += ", " + words().fill("with_margin", margin=parts.margin)
    made = Stated(text)
    made.parts, made.caution = parts, required.caution
    return made


def _parts(required: Requirement, write: Write) -> Parts:
    unit, number = unit_of(required.estimate), plain(required.estimate)
    shown = _finely_enough(required)
    result = required.estimate if shown is None else with_unit(shown, unit)
    interval = level = None
    if isinstance(number, Estimate):
        level = number.level
        if number.low is not None or number.high is not None:
            interval = write(Interval(result, states_level=False))
    margin = required.margin
    if margin is not None and shown is not None:
        size = plain(margin)
        rounded = replace(shown, value=size, low=size, high=size)
        margin = rounded if unit is None else with_unit(rounded, unit_of_gaps(unit))
    limits = {
        side: write(_as_decimal(limit))
        for side, limit in (("at_least", required.at_least), ("at_most", required.at_most))
        if limit is not None
    }
    if len(limits) == 2:
        limit = f"{limits['at_least']} {words()['to']} {limits['at_most']}"
    else:
        [(side, text)] = limits.items()
        limit = words().fill(side, limit=text)
    margin = None if margin is None else write(margin)
    return Parts(write(result), interval, level, limit, margin, verdict_text(required.verdict))


def _as_decimal(limit: Any) -> Any:
    number, unit = plain(limit), unit_of(limit)
    number = number if isinstance(number, int) else float(number)
    return number if unit is None else quantity(number, unit)


def _finely_enough(required: Requirement) -> Estimate | None:
    """The estimate, made to print so many digits that rounding moves no end onto a limit.

    Digits follow the standard error, and the last one is worth under a third of it. None is for
    an exact number that needs no more digits than usual.
    """
    number = plain(required.estimate)
    low, high = ends_of(number)
    limits = [plain(limit) for limit in (required.at_most, required.at_least) if limit is not None]
    distances = [abs(end - float(limit)) for end in (low, high) for limit in limits]
    nearest = min(filter(None, distances), default=0) if required.margin else 0
    if not isinstance(number, Estimate):
        is_close = 0 < nearest < abs(low) * 10 ** (1 - EXACT_FIGURES)
        return Estimate(low, 3 * nearest, low, high, 1) if is_close else None
    spread = number.se or (number.half_width or 0) / 2
    se = min(spread, 3 * nearest) if nearest else spread
    return Estimate(number.value, se, number.low, number.high, number.n, level=number.level)


def choice_text(choice: Best, write: Write) -> str:
    """`the best is one of A and B (95% confidence)`."""
    word = "best_is" if len(choice.candidates) == 1 else "best_is_among"
    confidence = words().fill("confidence", level=level_text(choice.level))
    return f"{words().fill(word, names=write(choice.candidates))} ({confidence})"
