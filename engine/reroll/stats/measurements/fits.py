"""A distribution fitted to measurements, with what they leave in doubt."""

import copy
from dataclasses import InitVar, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from reroll.stats import diagnostics
from reroll.stats.cautioned_numbers import notice
from reroll.stats.cautions import FEW_RUNS
from reroll.stats.diagnostics import Diagnosis
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Estimate
from reroll.stats.estimators import checked_level
from reroll.stats.measured import with_unit
from reroll.stats.measurements import goodness
from reroll.stats.measurements.likelihood import FINAL_DRAWS, Model, Plausible, names_of
from reroll.stats.measurements.observations import Numbers, Observations
from reroll.stats.quantities import in_unit, split, unit_of_gaps

POOR_FIT = 0.01  # a p-value; a study has several fits, and 0.05 would doubt too many good ones
DRIFTING = Diagnosis(
    "successive measurements are correlated, so the intervals are too narrow",
    "look for drift in the process, or measure further apart",
)


class Evidence(NamedTuple):
    """What the plots and `propagate` need. It is no field of a fit, so no record holds it."""

    family: Any  # by its name if it is one of SciPy's own, so that the cache can keep it
    seen: Observations
    unit: Any
    best: Numbers
    draws: Numbers


@dataclass(frozen=True)
class Fit:
    """`params` are those that were estimated, and `fixed` those that were given."""

    name: str
    params: dict[str, Estimate]
    fixed: dict[str, float]
    n: int
    aic: float
    p_value: float | None
    caution: str | None
    basis: InitVar[Evidence]

    def __post_init__(self, basis: Evidence) -> None:
        vars(self)["_evidence"] = basis

    @property
    def evidence(self) -> Evidence:
        found: Evidence = vars(self)["_evidence"]
        return found

    @property
    def distribution(self) -> Any:
        """SciPy's frozen distribution, in plain numbers of the sample's unit."""
        return frozen(self.evidence.family, self.evidence.best)

    def __str__(self) -> str:
        notice(self.caution)
        return f"{self.name} with " + ", ".join(f"{k} = {v}" for k, v in self.params.items())

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """What Jupyter shows."""
        printer.text(str(self))


def frozen(family: Any, params: Numbers) -> Any:
    """`family(*params)`. That takes SciPy a millisecond, so one frozen earlier is copied."""
    *shapes, loc, scale = params.tolist()
    if not isinstance(family, str):
        return family(*shapes, loc=loc, scale=scale)
    distribution = copy.copy(_any_frozen(family))
    distribution.args, distribution.kwds = tuple(shapes), {"loc": loc, "scale": scale}
    if shapes:
        distribution.a, distribution.b = distribution.dist.support(*shapes)
    return distribution


@lru_cache
def _any_frozen(name: str) -> Any:
    from scipy import stats

    family = getattr(stats, name)
    return family(*[1.0] * family.numargs)


def fit(
    sample: Any, family: Any, rng: Generator, *, level: float = USUAL_LEVEL, **fixed: Any
) -> Fit:
    """Fit a continuous family of `scipy.stats` by maximum likelihood. Keywords fix parameters."""
    from scipy import stats

    level = checked_level(level)
    numbers, unit = split(sample)
    units = {"loc": unit, "scale": None if unit is None else unit_of_gaps(unit)}
    held = {name: float(in_unit(x, units.get(name), f"`{name}`")) for name, x in fixed.items()}
    model, seen = Model(family, held), Observations.of(numbers)
    _check(model, seen, rng)
    best = _best(model, seen)
    height = float(seen.log_likelihood(family, best[None])[0])
    plausible = model.plausible(seen, best, rng)
    p_value = goodness.p_value(model, seen, best, rng)
    doubt = _doubt(model, seen, best, height, plausible) or _poor_fit(family, p_value)
    caution = diagnostics.caution_for("fit", doubt)
    params = {
        name: with_unit(_estimate(value, draws, len(seen), level, caution), units.get(name))
        for name, value, draws in zip(names_of(family), best, plausible.draws.T, strict=True)
        if name not in held
    }
    is_scipys = vars(stats).get(family.name) is model.family
    kept = family.name if is_scipys else family
    evidence = Evidence(kept, seen, unit, best, plausible.draws)
    aic = 2 * len(params) - 2 * height
    return Fit(family.name, params, held, len(seen), aic, p_value, caution, evidence)


def _check(model: Model, seen: Observations, rng: object) -> None:
    from scipy import stats

    if isinstance(model.family, stats.rv_discrete):
        raise TypeError("fit() takes a continuous family; give counts to propagate() as they are")
    if not isinstance(model.family, stats.rv_continuous):
        raise TypeError("fit() takes a family without its parameters, such as scipy.stats.norm")
    if not isinstance(rng, Generator):
        raise TypeError(f"fit() takes a NumPy Generator for `rng`, not a {type(rng).__name__}")
    names = names_of(model.family)
    for name in model.fixed:
        if name not in names:
            raise ValueError(f"{model.family.name} has no `{name}`; it has {', '.join(names)}")
    free = sum(model.is_free)
    if not free:
        raise ValueError("every parameter is fixed, so there is nothing to fit")
    different = len(np.unique(seen.high[np.isfinite(seen.high)]))
    if different <= free:
        raise ValueError(
            f"fit() needs at least {free + 1} different measurements that are not right-censored, "
            f"and has {different}"
        )


def _best(model: Model, seen: Observations) -> Numbers:
    from scipy.stats import FitError

    fixed = "".join(f" and {name}={value:g}" for name, value in model.fixed.items())
    ends = seen.known_ends
    message = (
        f"no fit was found with {model.family.name}{fixed} to measurements from {ends.min():g} "
        f"to {ends.max():g}; check that the family can give such values"
    )
    try:
        best = model.best(seen)
    except (FitError, ValueError) as error:
        raise ValueError(message) from error
    if not np.isfinite(seen.log_likelihood(model.family, best[None])[0]):
        raise ValueError(message)
    return best


def _estimate(value: float, draws: Numbers, n: int, level: float, caution: str | None) -> Estimate:
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2]).tolist()
    value = float(value)
    # The best guess of where a range ends is the last value seen, which is itself a bound.
    low, high = min(low, value), max(high, value)
    return Approximate(value, float(draws.std()), low, high, n, level=level, caution=caution)


def _doubt(
    model: Model, seen: Observations, best: Numbers, height: float, plausible: Plausible
) -> Diagnosis | None:
    has_end = np.isfinite(model.family.support(*best)).any()
    if has_end and "loc" not in model.fixed and any(model.is_free[:-2]):
        reason = "both the shape and an end of the range were fitted, so the intervals may miss"
        return Diagnosis(reason, "fix the end, as with loc=0")
    if plausible.effective_draws < FINAL_DRAWS / 20 or plausible.highest > height + 0.1:
        reason = "the measurements do not settle the parameters, so the intervals may miss"
        return Diagnosis(reason, "fix a parameter, or choose a simpler family")
    if (known := np.isfinite(seen.high).sum()) < FEW_RUNS:
        reason = f"{known} measured values are too few to check the fit"
        return Diagnosis(reason, "measure more")
    if seen.is_exact.all() and diagnostics.about_order(seen.low):
        return DRIFTING
    return None


def _poor_fit(family: Any, p_value: float | None) -> Diagnosis | None:
    if p_value is None or p_value > POOR_FIT:
        return None
    reason = f"the measurements do not follow the fitted {family.name} distribution"
    return Diagnosis(reason, "look at plots.qq(), and try another family")
