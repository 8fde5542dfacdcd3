"""What the reader must be told of a claim, beyond whether its condition holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reroll.stats.doubted import notice, notice_comparison, noticing, reasons
from reroll.stats.estimates import Estimate
from reroll.weave.numbers.language import words
from reroll.weave.numbers.writing import Interval
from reroll.weave.placing import as_text


@dataclass(frozen=True)
class Verdict:
    holds: bool
    not_shown: tuple[str, ...]  # why the sample does not settle it
    cautions: tuple[str, ...]  # of the numbers that it rests on


def judge(condition: Callable[[], Any]) -> Verdict:
    """Work a condition out, and watch what it does with estimates."""
    with noticing(comparisons=True) as noticed:
        holds = bool(condition())
    compared = noticed.comparisons or []
    not_shown = (_why_not(estimate, other) for estimate, other, settled in compared if not settled)
    sides = (side for estimate, other, _ in compared for side in (estimate, other))
    cautions = (getattr(side, "caution", None) for side in sides)
    return Verdict(holds, reasons(not_shown), reasons((*noticed.cautions, *cautions)))


def end_of(estimate: Estimate, end: str) -> Any:
    """`.low` or `.high`, to be compared. If it is absent the value stands in, and shows nothing."""
    notice(estimate.caution)
    if (number := getattr(estimate, end)) is not None:
        return number
    notice_comparison(estimate, None, lambda: False)
    return estimate.value


def _why_not(estimate: Estimate, other: Any) -> str:
    estimates = [side for side in (estimate, other) if isinstance(side, Estimate)]
    if other is None or any(side.low is None and side.high is None for side in estimates):
        return words()["not_shown_no_interval"]
    if isinstance(other, Estimate):
        return words()["not_shown_overlap"]
    return words().fill("not_shown", threshold=as_text(other), interval=as_text(Interval(estimate)))
