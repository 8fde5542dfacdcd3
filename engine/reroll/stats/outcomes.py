"""The outcomes of a model's runs, as arrays with a row for each run."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reroll.errors import ReportError
from reroll.stats.cautions import warn
from reroll.stats.quantities import quantity, split
from reroll.stats.trials import pickled


def gathered(outcomes: list[Any], label: str) -> NDArray[Any] | dict[Any, Any]:
    """An array, or a dict of arrays if each run gave a dict. `label` names the scenario."""
    if outcomes and all(outcome is None for outcome in outcomes):
        message = f"the model{label} returned nothing"
        raise ReportError(message, hint="end it with `return` and the outcome of the run")
    return _by_name(outcomes, label)


def warn_of_twins(models: Mapping[Any, Any], outcomes: list[Any]) -> None:
    """Warn of scenarios that are one function of the same variables, and gave the same outcomes."""
    scenarios = zip(models.items(), outcomes, strict=True)
    for ((name, model), found), ((other, twin), again) in pairwise(scenarios):
        code = getattr(model, "__code__", None)
        is_same_code = code is not None and code is getattr(twin, "__code__", None)
        if not is_same_code or model is twin or pickled(found) != pickled(again):
            continue
        # A loop's variable is one cell or one global, shared by every function made in the loop.
        if _bindings(model) == _bindings(twin):
            reason = (
                f"the scenarios {name!r} and {other!r} are identical, because a function made in "
                "a loop sees only the last value of the loop's variable"
            )
            warn("replicate", reason, "bind the variable, as in `lambda rng, x=x: model(rng, x)`")
            return


def _bindings(model: Any) -> list[int]:
    defaults = [*(model.__defaults__ or ()), *(model.__kwdefaults__ or {}).values()]
    owner = getattr(model, "__self__", None)
    return [id(part) for part in (owner, *defaults, *(model.__closure__ or ()))]


def _by_name(outcomes: list[Any], label: str) -> NDArray[Any] | dict[Any, Any]:
    if not any(isinstance(outcome, Mapping) for outcome in outcomes):
        array: NDArray[Any] = _array(outcomes)
        return array
    first = outcomes[0]
    for number, outcome in enumerate(outcomes[1:], start=2):
        are_dicts = isinstance(first, Mapping) and isinstance(outcome, Mapping)
        if not are_dicts or outcome.keys() != first.keys():
            message = f"run {number:,}{label} gave {_kind(outcome)}, but run 1 gave {_kind(first)}"
            raise ReportError(message, hint="return a dict with the same keys from every run")
    return {name: _by_name([outcome[name] for outcome in outcomes], label) for name in first}


def _kind(outcome: Any) -> str:
    if isinstance(outcome, Mapping):
        return f"the keys {list(outcome)}"
    return "no dict"


def _array(outcomes: list[Any]) -> Any:
    numbers, unit = split(outcomes, "the outcomes")
    if unit is not None:
        return quantity(_array(numbers), unit)
    try:
        if any(np.ma.isMaskedArray(outcome) for outcome in outcomes):
            return np.ma.stack(outcomes)
        array = np.array(outcomes)
    except ValueError:  # series of unequal lengths
        array = np.empty(len(outcomes), dtype=object)
        for index, outcome in enumerate(outcomes):
            array[index] = outcome
    if array.dtype.kind in "US":  # or NumPy would turn the numbers among words into words
        return np.array(outcomes, dtype=object)
    return array
