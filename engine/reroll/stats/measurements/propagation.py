"""Carry the error of measurements through a model, by running it on inputs that might be true."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.random import Generator

from reroll.stats import cautions, diagnostics
from reroll.stats.cautioned_numbers import reasons
from reroll.stats.diagnostics import Diagnosis
from reroll.stats.estimates import USUAL_LEVEL, Approximate, Estimate, Exact
from reroll.stats.estimators import checked_level, t_critical
from reroll.stats.measured import with_unit
from reroll.stats.measurements.fits import DRIFTING, Fit, frozen
from reroll.stats.measurements.observations import Numbers
from reroll.stats.quantities import in_unit, plain, quantity, split, unit_of
from reroll.stats.replications import replicate
from reroll.stats.tally import as_sample

CENTRAL_RUNS = 20  # on the inputs as measured; part of the stored format
FEWEST_DRAWS = 100
FEWEST_TO_RESAMPLE = 20
LARGEST_SHARE = 0.25  # of the variance of the draws, that one measurement may explain
LOPSIDED = 2.0  # standard deviations between the value and the middle of the draws
NORMAL = NormalDist()


@dataclass(frozen=True)
class _Fitted:
    family: Any
    best: Numbers
    draws: Numbers

    def given(self, rng: Generator | None) -> tuple[Any, None]:
        params = self.best if rng is None else self.draws[rng.integers(len(self.draws))]
        return frozen(self.family, params), None


@dataclass(frozen=True)
class _Resampled:
    values: Numbers
    unit: Any

    def given(self, rng: Generator | None) -> tuple[Any, Numbers]:
        """The sample or a resample, and how much of it comes from the sample's two ends."""
        n = len(self.values)
        drawn = self.values.copy() if rng is None else self.values[rng.integers(n, size=n)]
        ends = np.array([(drawn == end).sum() for end in (self.values.min(), self.values.max())])
        return drawn if self.unit is None else quantity(drawn, self.unit), ends


@dataclass(frozen=True)
class _Run:
    outcome: Any
    ends: dict[str, Numbers]  # by the name of each resampled input
    cautions: list[tuple[str, str]]


def propagate(
    model: Callable[..., Any],
    inputs: Mapping[str, Any],
    rng: Generator,
    exact: Exact = None,
    level: float = USUAL_LEVEL,
    *,
    draws: int = 1000,
) -> Any:
    """The estimate of `model(rng, **inputs)`, allowing for the error of the measured inputs.

    A fit reaches the model as a frozen distribution, and a sample as an array. A model that
    returns a dict gives a dict of estimates.
    """
    level = checked_level(level)
    _check(model, inputs, rng, draws)
    # One fit under two names is one set of measurements, so both get the same draw.
    by_identity = {id(each): _source(name, each) for name, each in inputs.items()}
    sources = {name: by_identity[id(each)] for name, each in inputs.items()}
    central = list(replicate(partial(_run, model, sources, False), CENTRAL_RUNS, rng))
    varied = list(replicate(partial(_run, model, sources, True), draws, rng))
    sizes = [each.n if isinstance(each, Fit) else len(each) for each in inputs.values()]
    doubts = [*_doubts_of_inputs(inputs, sources), *_usual_cautions(central)]

    def estimate(pick: Callable[[Any], Any], exact: Exact) -> Estimate:
        outcomes = [pick(run.outcome) for run in (*central, *varied)]
        unit = next((u for each in outcomes if (u := unit_of(each)) is not None), None)
        rows = np.array([_value_and_ends(each, unit) for each in outcomes])
        at_centre, drawn = rows[:CENTRAL_RUNS, 0], rows[CENTRAL_RUNS:]
        resampled = [len(each.values) for each in sources.values() if isinstance(each, _Resampled)]
        low, high, doubt = _interval(at_centre, drawn, level, min(resampled, default=None))
        own = doubt or _rests_on_an_end(drawn[:, 0], varied, sources)
        notes = [cautions.warn("propagate", *each) for each in (*doubts, own) if each]
        caution = "\n".join(reasons(notes)) or None
        value, se, bias = _moments(at_centre, drawn[:, 0])
        numbers = (value, se, low, high, min(sizes), in_unit(exact, unit))
        return with_unit(Approximate(*numbers, own_bias=bias, level=level, caution=caution), unit)

    first = central[0].outcome
    if not isinstance(first, Mapping):
        return estimate(lambda outcome: outcome, exact)
    if exact is not None:
        raise ValueError("`exact` is one number, so it needs a model that returns one")
    return {name: estimate(partial(_part, name), None) for name in first}


def _check(model: object, inputs: object, rng: object, draws: int) -> None:
    if not callable(model):
        raise TypeError("propagate() takes a function of `rng` and the inputs, without calling it")
    if not isinstance(inputs, Mapping) or not inputs:
        raise TypeError('propagate() takes its inputs by name, such as {"bore": fitted}')
    if not isinstance(rng, Generator):
        raise TypeError(f"propagate() takes a Generator for `rng`, not a {type(rng).__name__}")
    if draws < FEWEST_DRAWS or draws % 1:
        raise ValueError(f"`draws` should be a whole number from {FEWEST_DRAWS} up, not {draws}")


def _source(name: str, given: Any) -> _Fitted | _Resampled:
    if isinstance(given, Fit):
        return _Fitted(given.evidence.family, given.evidence.best, given.evidence.draws)
    numbers, unit = split(given, f"`{name}`")
    if np.ndim(numbers) != 1 or len(numbers) < 2:
        raise TypeError(
            f"the input `{name}` should be what fit() gives, or a sample of two or more numbers; "
            "give the model its constants with functools.partial"
        )
    return _Resampled(as_sample(numbers), unit)


def _run(
    model: Callable[..., Any],
    sources: Mapping[str, _Fitted | _Resampled],
    is_varied: bool,
    rng: Generator,
) -> _Run:
    distinct = {id(source): source for source in sources.values()}
    drawn = {key: source.given(rng if is_varied else None) for key, source in distinct.items()}
    given = {name: drawn[id(source)] for name, source in sources.items()}
    with cautions.collecting() as raised:  # or each of a thousand runs would warn
        outcome = model(rng, **{name: value for name, (value, _) in given.items()})
    if outcome is None:
        raise TypeError("the model returned nothing; end it with `return` and its answer")
    if isinstance(outcome, Mapping):
        outcome = dict(outcome)  # a model may fill the same one again
    ends = {name: counts for name, (_, counts) in given.items() if counts is not None}
    return _Run(outcome, ends, list(dict.fromkeys((c.message, c.hint) for c in raised)))


def _part(name: Any, outcome: Any) -> Any:
    if not isinstance(outcome, Mapping) or name not in outcome:
        raise ValueError(f"the model returned {name!r} in one run and not in another")
    return outcome[name]


def _value_and_ends(outcome: Any, unit: Any) -> Numbers:
    """A plain number is its own interval. NaN stands for what is unknown."""
    number = in_unit(outcome, unit, "the model's answer")
    if isinstance(number, Estimate):
        return np.array([number.value, number.low, number.high], float)
    if np.ndim(plain(number)) != 0 or isinstance(number, str | Mapping):
        raise TypeError(
            "the model should return one number or estimate, such as mean(waits), "
            f"not a {type(outcome).__name__}"
        )
    return np.array([number] * 3, float)


def _moments(central: Numbers, drawn: Numbers) -> tuple[float | None, float | None, float]:
    """The value, its standard error, and a guess of its bias."""
    if not np.isfinite(central).all():
        return None, None, 0.0
    value = float(central[0] if np.ptp(central) == 0 else central.mean())
    if not np.isfinite(drawn).all():
        return value, None, 0.0
    return value, float(drawn.std(ddof=1)), float(drawn.mean()) - value


def _interval(
    central: Numbers, rows: Numbers, level: float, resampled: int | None
) -> tuple[float | None, float | None, Diagnosis | None]:
    """The middle of the draws. `resampled` is the size of the smallest raw sample."""
    drawn, lows, highs = rows.T
    if np.isnan(drawn).any() or np.isnan(central).any():
        reason = "the model has no answer for some plausible inputs, so there is no interval"
        return None, None, Diagnosis(reason, "return math.inf for an answer that is unbounded")
    reach = NORMAL.inv_cdf((1 + level) / 2)
    if resampled:  # A resample varies less than a new sample would, as z falls short of t.
        reach = t_critical(level, resampled - 1) * math.sqrt(resampled / (resampled - 1))
    # Error in many inputs can push most draws one way, so reach further on the other side.
    middle = _ranked(central, 0.5)
    below = ((drawn < middle).sum() + (drawn == middle).sum() / 2 + 0.5) / (len(drawn) + 1)
    lean = NORMAL.inv_cdf(below)
    low = _ranked(drawn, NORMAL.cdf(min(lean, 0) - reach))
    high = -_ranked(-drawn, NORMAL.cdf(-max(lean, 0) - reach))
    # An event too rare to be simulated is 0 in every draw, and only a run's own interval knows.
    low = min(low, _ranked(np.where(np.isnan(lows), drawn, lows), 0.5))
    high = max(high, _ranked(np.where(np.isnan(highs), drawn, highs), 0.5))
    if low == high:
        reason = "the model's answer hardly ever varies, so there is no interval"
        return None, None, Diagnosis(reason, "for a rare event, return proportion() of more runs")
    doubt = None
    if not np.isfinite(central).all():
        doubt = Diagnosis("the answer is unbounded for the inputs as measured", "check the model")
    else:
        low, high = min(low, float(central.mean())), max(high, float(central.mean()))
        if abs(lean) > LOPSIDED:
            reason = "nearly all plausible inputs move the answer one way, so the interval may miss"
            doubt = Diagnosis(reason, "measure more")
    return low if math.isfinite(low) else None, high if math.isfinite(high) else None, doubt


def _ranked(numbers: Numbers, share: float) -> float:
    """A quantile that is one of the numbers, since some may be infinite."""
    return float(np.sort(numbers)[max(0, int(share * (len(numbers) + 1)) - 1)])


def _doubts_of_inputs(
    inputs: Mapping[str, Any], sources: Mapping[str, _Fitted | _Resampled]
) -> list[Diagnosis]:
    doubts = []
    for name, source in sources.items():
        if isinstance(source, _Fitted):
            if caution := inputs[name].caution:
                reason, _, remedy = caution.rpartition("; ")
                doubts.append(Diagnosis(f"for `{name}`, {reason}", remedy))
        elif len(source.values) < FEWEST_TO_RESAMPLE:
            reason = f"{len(source.values)} measurements of `{name}` are too few to resample"
            doubts.append(Diagnosis(reason, "measure more, or use fit()"))
        elif diagnostics.about_order(source.values.astype(float)):
            doubts.append(Diagnosis(f"for `{name}`, {DRIFTING.reason}", DRIFTING.remedy))
    return doubts


def _usual_cautions(runs: list[_Run]) -> list[Diagnosis]:
    """Those that the model's own estimates raised in most runs, and so not by luck."""
    counts = Counter(caution for run in runs for caution in run.cautions)
    return [Diagnosis(*caution) for caution, count in counts.items() if count > len(runs) / 2]


def _rests_on_an_end(
    drawn: Numbers, runs: list[_Run], sources: Mapping[str, _Fitted | _Resampled]
) -> Diagnosis | None:
    """A resample never passes the sample's ends, which matters if the answer hangs on one."""
    ranks = np.searchsorted(np.sort(drawn), drawn)
    for name, source in sources.items():
        if isinstance(source, _Fitted) or np.ptp(ranks) == 0:
            continue
        values, counts = source.values, np.array([run.ends[name] for run in runs])
        for end, times in zip((values.min(), values.max()), counts.T, strict=True):
            is_rare = (values == end).sum() < diagnostics.FEWEST_EVENTS
            if is_rare and np.corrcoef(ranks, times)[0, 1] ** 2 > LARGEST_SHARE:
                reason = (
                    f"the answer rests on the most extreme of `{name}`, so its interval may miss"
                )
                return Diagnosis(reason, "measure more, or use fit()")
    return None
