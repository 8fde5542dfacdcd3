"""The outcomes of a model's runs, as arrays with a row for each run."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reroll.errors import ReportError


def gathered(outcomes: list[Any], label: str) -> NDArray[Any] | dict[Any, Any]:
    """An array, or a dict of arrays if each run gave a dict. `label` names the scenario."""
    if outcomes and all(outcome is None for outcome in outcomes):
        message = f"the model{label} returned nothing"
        raise ReportError(message, hint="end it with `return` and the outcome of the run")
    return _by_name(outcomes, label)


def _by_name(outcomes: list[Any], label: str) -> NDArray[Any] | dict[Any, Any]:
    if not any(isinstance(outcome, Mapping) for outcome in outcomes):
        return _array(outcomes)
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


def _array(outcomes: list[Any]) -> NDArray[Any]:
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
