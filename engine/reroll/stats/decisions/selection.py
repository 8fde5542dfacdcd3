"""The best of several systems, by multiple comparisons with the best.

Suppose that the true best is compared with each of the other k - 1, and that all those intervals
cover. By Bonferroni's inequality, that has at least the chance `level`. Then no system is clearly
ahead of the true best, so it is a candidate. And each system's gap lies in its interval against
one of the candidates. So the candidates and all the gaps are right together.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reroll.stats import diagnostics
from reroll.stats.cautioned_numbers import notice, reasons
from reroll.stats.comparisons import compared, without_dust
from reroll.stats.estimates import USUAL_LEVEL, Estimate, Exact
from reroll.stats.estimators import checked_level, t_interval, tail_of, with_diagnosis
from reroll.stats.measured import with_unit
from reroll.stats.quantities import in_unit, quantity, split, unit_of_gaps
from reroll.stats.tally import Tally, as_columns, tallied

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Best:
    name: Any  # of the system that did best in these runs
    candidates: list[Any]  # those that cannot be ruled out, the leader first
    gaps: dict[Any, Estimate]  # how far each is behind the true best; the intervals hold together
    means: dict[Any, Estimate]  # each with its own interval

    @property
    def level(self) -> float:
        return self.gaps[self.name].level

    @property
    def caution(self) -> str | None:
        return "\n".join(reasons(gap.caution for gap in self.gaps.values())) or None

    def __str__(self) -> str:
        notice(self.caution)
        confidence = f"({100 * self.level:.10g}% confidence)"
        if len(self.candidates) == 1:
            return f"the best is {self.name} {confidence}"
        *others, last = map(str, self.candidates)
        return f"the best is one of {', '.join(others)} and {last} {confidence}"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """What Jupyter shows."""
        printer.text(str(self))


def best(
    scenarios: Mapping[Any, Any],
    smallest: bool = False,
    paired: bool = False,
    exact: Mapping[Any, Exact] | None = None,
    level: float = USUAL_LEVEL,
) -> Best:
    """Which samples may have the largest mean, or the smallest. `exact` has true means by name.

    Samples are paired if run i of each used the same random numbers.
    """
    level = checked_level(level)
    samples, unit = _in_one_unit(scenarios)
    names, exact = list(samples), exact or {}
    if not isinstance(exact, Mapping) or exact.keys() - samples.keys():
        raise ValueError("`exact` is a dict of true means, with the names of the scenarios")
    if paired:
        columns = as_columns({f"{name!r}": sample for name, sample in samples.items()})
        samples = dict(zip(names, columns, strict=True))
    tallies, means = [], {}
    for name, sample in samples.items():
        tally, outcomes = tallied(sample, f"{name!r}")
        if not tally.n:
            raise ValueError(f"the scenario {name!r} has no outcomes")
        found = t_interval(tally, in_unit(exact.get(name), unit), level)
        diagnosis = diagnostics.about_mean(tally, outcomes)
        means[name] = with_unit(with_diagnosis(found, "best", diagnosis), unit)
        tallies.append(tally)

    scores = np.array([-tally.mean if smallest else tally.mean for tally in tallies])
    order = np.argsort(-scores, kind="stable")
    leads = without_dust(scores[:, None], scores)  # of the row's system over the column's
    errors, freedom = _paired_errors(columns) if paired else _welch_errors(tallies)
    reach = _reaches(errors, freedom, tail_of(level) / (len(names) - 1))
    kept = [i for i in order if (leads[i] + reach[i] >= 0).all()]
    lows = np.maximum((leads - reach)[kept].min(axis=0), 0)
    highs = (leads + reach)[kept].max(axis=0)

    leader, gaps = order[0], {}
    for i, name in enumerate(names):
        rival = order[1] if i == leader else leader
        pair, diagnosis = compared(samples[names[rival]], samples[name], paired, None, level)
        gap = Estimate(
            float(leads[leader, i]), pair.se or None, float(lows[i]),
            float(highs[i]) if np.isfinite(highs[i]) else None, tallies[i].n,
            level=level, caution=diagnostics.caution_for("best", diagnosis),
        )  # fmt: skip
        gaps[name] = with_unit(gap, None if unit is None else unit_of_gaps(unit))
    return Best(names[leader], [names[i] for i in kept], gaps, means)


def _in_one_unit(scenarios: Any) -> tuple[dict[Any, Any], Any]:
    """The samples in plain numbers of the first one's unit, and that unit."""
    if not hasattr(scenarios, "items") or len(scenarios.keys()) < 2:
        raise TypeError('best() takes two or more samples by name, as {"a": costs, "b": others}')
    parts = {}
    for name, sample in scenarios.items():
        if isinstance(sample, Estimate):
            raise TypeError("best() takes the samples, not the estimates made from them")
        parts[name] = split(sample, f"{name!r}")
    units = [unit for _, unit in parts.values()]
    if len({unit is None for unit in units}) > 1:
        raise ValueError("best() compares its samples, so they all need a unit, or none")
    samples = {name: _converted(name, *part, units[0]) for name, part in parts.items()}
    return samples, units[0]


def _converted(name: Any, numbers: Any, unit: Any, wanted: Any) -> Any:
    if unit == wanted:
        return numbers
    if isinstance(numbers, Tally):
        raise ValueError(f"{name!r} is in {unit}, not {wanted}; convert with .to() in `draw`")
    return in_unit(quantity(np.asanyarray(numbers), unit), wanted, f"{name!r}")


def _paired_errors(columns: list[Matrix]) -> tuple[Matrix, Any]:
    """The standard error of each pair's difference, and its degrees of freedom."""
    rows = np.array(columns)
    count, runs = rows.shape
    if runs < 2:
        return np.zeros((count, count)), 1
    errors = np.array([(rows - row).std(axis=1, ddof=1) for row in rows]) / np.sqrt(runs)
    sizes = np.abs(rows).max(axis=1)
    is_dust = without_dust(sizes + errors, sizes) == 0
    return np.where(is_dust | is_dust.T, 0, errors), runs - 1


def _welch_errors(tallies: list[Tally]) -> tuple[Matrix, Any]:
    sizes = np.array([tally.n for tally in tallies], float)
    with np.errstate(all="ignore"):  # one run, or no spread, gives NaN
        variances = np.array([tally.squares for tally in tallies]) / (sizes - 1) / sizes
        totals = variances[:, None] + variances
        shares = (variances / totals) ** 2 / (sizes - 1)
        return np.sqrt(totals), 1 / (shares + shares.T)


def _reaches(errors: Matrix, freedom: Any, tail: float) -> Matrix:
    """Half of each pair's interval. A pair with no spread has none, and so rules nothing out."""
    from scipy.special import stdtrit

    reach = np.where(errors > 0, -stdtrit(freedom, tail) * errors, np.inf)
    np.fill_diagonal(reach, 0)
    return reach
