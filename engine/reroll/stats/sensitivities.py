"""Which inputs move an output most."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike, NDArray

from reroll.stats.cautions import FEW_RUNS, warn
from reroll.stats.diagnostics import about_order, caution_for
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Estimate, Exact
from reroll.stats.estimators import checked_level, normal_critical
from reroll.stats.steady_state import rank_correlation
from reroll.stats.tally import as_columns


def sensitivity(
    inputs: Mapping[str, ArrayLike],
    output: ArrayLike,
    exact: Mapping[str, Exact] | None = None,
    level: float = USUAL_LEVEL,
) -> dict[str, Estimate]:
    """Spearman's rank correlation of each input with the output, the largest in size first."""
    level = checked_level(level)
    if not hasattr(inputs, "keys"):
        raise TypeError('sensitivity() takes its inputs by name, as in {"load": loads}')
    inputs = dict(inputs)
    exact = {} if exact is None else exact
    if not isinstance(exact, Mapping) or not exact.keys() <= inputs.keys():
        names = ", ".join(map(str, inputs))
        raise ValueError(f"`exact` should be a dict whose keys are among the inputs: {names}")
    found = {}
    for name, sample in inputs.items():
        x, y = as_columns({f"`{name}`": sample, "the output": output})
        found[name] = _estimate(name, x, y, exact.get(name), level)
    order = sorted(found, key=lambda name: abs(found[name].value or 0), reverse=True)
    return {name: found[name] for name in order}


def _estimate(name: str, x: NDArray[Any], y: NDArray[Any], exact: Exact, level: float) -> Estimate:
    n = len(x)
    found = Approximate(None, None, None, None, n, exact, level=level)
    if n < 4:
        reason = "fewer than four runs give no interval"
        return replace(found, caution=warn("sensitivity", reason, "make more runs"))
    for what, sample in ((f"the input “{name}”", x), ("the output", y)):
        if sample.min() == sample.max():
            reason = f"{what} never changes, so it has no correlation"
            return replace(found, caution=warn("sensitivity", reason, "vary it from run to run"))
    r = rank_correlation(y, x)  # in this order it rounds as SciPy's does
    # Fisher's z, with the variance that Bonett and Wright give for ranks.
    z_se = math.sqrt((1 + r**2 / 2) / (n - 3))
    shift = math.tanh(normal_critical(level) * z_se)
    low = (r - shift) / (1 - r * shift)  # tanh(atanh(r) - margin), which holds at r = 1 too
    high = (r + shift) / (1 + r * shift)
    found = replace(found, value=r, se=(1 - r**2) * z_se, low=low, high=high)
    if n < FEW_RUNS:
        reason = f"{n} runs are too few for the interval of a correlation"
        return replace(found, caution=warn("sensitivity", reason, "make more runs"))
    # Order narrows the interval of a correlation only if both samples have it.
    return replace(found, caution=caution_for("sensitivity", about_order(x) and about_order(y)))
