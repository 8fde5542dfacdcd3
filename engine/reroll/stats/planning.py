"""How many runs a wanted precision takes."""

import math

from reroll.stats.cautioned_numbers import Count
from reroll.stats.cautions import FEW_RUNS, warn
from reroll.stats.diagnostics import NO_SPREAD
from reroll.stats.estimates import Estimate
from reroll.stats.estimators import normal_critical, t_critical
from reroll.stats.quantities import keeps_unit


@keeps_unit
def runs_needed(estimate: Estimate, half_width: float) -> Count:
    """The fewest runs in all whose t interval, at the estimate's level, is as narrow as wanted.

    It supposes that the spread of the pilot runs behind `estimate` will hold.
    """
    if not isinstance(estimate, Estimate):
        raise TypeError("runs_needed() takes an estimate from pilot runs, such as mean(sample)")
    if not 0 < half_width < math.inf:
        raise ValueError(f"`half_width` should be a positive number, not {half_width}")
    if estimate.se is None and estimate.caution and estimate.caution.startswith(NO_SPREAD.reason):
        flat = "the pilot runs show no spread to plan by"
        return Count(2, warn("runs_needed", flat, "make more pilot runs"))
    if estimate.se is None or estimate.half_width is None:
        raise ValueError("runs_needed() takes an estimate with an interval; make more pilot runs")
    z = normal_critical(estimate.level)
    se = estimate.se or estimate.half_width / z  # an event never seen still has an interval
    spread = se * math.sqrt(estimate.n) / float(half_width)
    runs = max(2, math.ceil((z * spread) ** 2))  # t is over z, so no fewer will do
    while runs < 2**53 and t_critical(estimate.level, runs - 1) * spread > math.sqrt(runs):
        runs += 1
    caution = None
    if reason := _doubt(estimate):
        caution = warn("runs_needed", reason, "make more pilot runs")
    elif estimate.caution:
        reason, _, remedy = estimate.caution.partition("; ")
        caution = warn("runs_needed", reason, remedy or "make more pilot runs")
    return Count(runs, caution)


def _doubt(pilot: Estimate) -> str | None:
    if pilot.se == 0:
        return "the pilot runs show no spread to plan by"
    if pilot.n < FEW_RUNS:
        return f"{pilot.n} pilot runs give only a rough idea of the spread"
    return None
