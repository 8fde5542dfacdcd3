"""Results as JSON, and the names of the values nested in them."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from reroll import limits
from reroll.source.config.scalars import resolve
from reroll.source.job import Job
from reroll.stats.estimates import USUAL_LEVEL, Estimate
from reroll.stats.quantities import plain, unit_of

RECORDED_ITEMS = 1_000
WRITTEN_BITS = 12_000  # Python will not write out a longer whole number


def to_json(value: Any, abridge: bool = False, depth: int = 0) -> Any:
    """With `abridge`, a long list is replaced by its length and hash."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, int) and value.bit_length() > WRITTEN_BITS:
        return hex(value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Fraction):
        return _fraction(value)
    if isinstance(value, Estimate):
        return _estimate(value)
    if depth > limits.NESTING:
        return "…"
    if isinstance(value, np.ndarray):
        if abridge and value.size > RECORDED_ITEMS and value.dtype != object:
            return _abridged(value.size, value.tobytes())
        return to_json(value.tolist(), abridge, depth + 1)
    members = members_of(value)
    if members is not None:
        return {str(key): to_json(item, abridge, depth + 1) for key, item in members.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple | range):
        return _sequence(value, abridge, depth)
    text = str(value)
    if " at 0x" in text:  # an address, which differs from run to run
        return f"<{type(value).__name__}>"
    return text


def _sequence(sequence: Iterable[Any], abridge: bool, depth: int) -> Any:
    items = []
    for item in sequence:
        if type(item) is int and abs(item) < 2**63:  # the usual case, kept quick
            items.append(item)
        else:
            items.append(to_json(item, abridge, depth + 1))
    if abridge and len(items) > RECORDED_ITEMS:
        return _abridged(len(items), json.dumps(items).encode())
    return items


def params_json(job: Job) -> Any:
    """The params as they were given, whatever a function then made of them."""
    return to_json(resolve(dict(job.params)))


def members_of(value: Any) -> Mapping[Any, Any] | None:
    """The named parts of a mapping, a dataclass, a named tuple or a pandas object."""
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if type(value).__name__ == "DataFrame":
        return {column: np.asarray(value[column]) for column in value.columns}
    if type(value).__name__ == "Series":
        return dict(value.items())
    return None


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Every estimate and scalar in a result, named by its path: `runs[3]`, `grid.best`."""
    members = None if isinstance(value, Estimate) else members_of(value)
    depth = name.count(".") + name.count("[")
    if depth > limits.NESTING:
        return
    if members is not None:
        for key, item in members.items():
            yield from leaves(f"{name}.{key}", item)
    elif isinstance(value, list | tuple) and len(value) <= RECORDED_ITEMS:
        for index, item in enumerate(value):
            yield from leaves(f"{name}[{index}]", item)
    elif not isinstance(value, list | tuple | set | np.ndarray):
        yield name, value


class Difference(NamedTuple):
    path: str
    one: Any
    other: Any


def first_difference(name: str, one: Any, other: Any) -> Difference | None:
    """The path to the first place where two JSON values differ, and what each has there."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            path = f"{name}.{key}" if name else str(key)
            found = first_difference(path, one.get(key, "nothing"), other.get(key, "nothing"))
            if found:
                return found
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index in range(len(one)):
            found = first_difference(f"{name}[{index}]", one[index], other[index])
            if found:
                return found
    elif one != other:
        return Difference(name, one, other)
    return None


def _fraction(value: Fraction) -> dict[str, Any]:
    is_short = max(value.numerator.bit_length(), value.denominator.bit_length()) <= WRITTEN_BITS
    return {
        "value": float(value) if abs(value) < 1e308 else None,
        "exact": str(value) if is_short else None,
    }


def _estimate(estimate: Estimate) -> dict[str, Any]:
    if (unit := unit_of(estimate)) is not None:
        return _estimate(plain(estimate)) | {"unit": f"{unit:D}"}  # by its full name
    entries = {key: to_json(getattr(estimate, key)) for key in ("value", "n", "se", "low", "high")}
    exact = to_json(estimate.exact)
    if isinstance(exact, dict):  # a fraction, which is written out unless it is too long
        exact = exact["exact"] or exact["value"]
    entries["exact"] = exact
    if estimate.successes is not None:
        entries["successes"] = estimate.successes
    if estimate.level != USUAL_LEVEL:  # records that were made without a level must still match
        entries["level"] = estimate.level
    if estimate.caution:
        entries["caution"] = estimate.caution
    return entries


def _abridged(length: int, data: bytes) -> dict[str, Any]:
    return {"length": length, "sha256": hashlib.sha256(data).hexdigest()}
