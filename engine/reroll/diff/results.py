"""Compare recorded results, and judge each estimate's change against its sampling error."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from reroll.errors import shorten
from reroll.source.record import ESTIMATE_KEYS, LEFT_OUT, Record
from reroll.stats.estimates import ROUNDING, USUAL_LEVEL
from reroll.text.intervals import with_interval

FALSE_ALARMS = 0.01  # the chance that a new seed alone puts any estimate beyond sampling error
VERDICTS = ("met", "not met", "not shown")

Change = Literal["verdict", "beyond error", "within error", "no error", "added", "removed"]


@dataclass(frozen=True)
class ResultChange:
    name: str
    change: Change
    old: Any
    new: Any
    errors: float | None = None  # the change, in standard errors of the difference
    p_value: float | None = None  # before any allowance for the number of estimates
    note: str = ""


@dataclass(frozen=True)
class _Verdict:
    text: str


def changed_results(old: Record, new: Record) -> tuple[list[ResultChange], int]:
    """The changes, and how many results cannot be compared as one PDF leaves them out."""
    before, after = dict(_leaves("", old.results)), dict(_leaves("", new.results))
    changes: list[ResultChange] = []
    unrecorded = 0
    for name in before | after:
        one, other = before.get(name), after.get(name)
        if name in before and name in after:
            if not _is_same(one, other):
                changes += _changes(name, one, other)
        elif (new if name in before else old).results_left_out:
            unrecorded += 1
        elif isinstance(one or other, _Verdict):
            changes.append(ResultChange(name, "verdict", _plain(one), _plain(other)))
        else:
            changes.append(ResultChange(name, "removed" if name in before else "added", one, other))
    return _allowing_for_many(changes), unrecorded


def _is_estimate(value: Any) -> bool:
    if not isinstance(value, dict) or not value.keys() >= ESTIMATE_KEYS:
        return False
    numbers = [value[key] for key in ESTIMATE_KEYS]
    level = value.get("level", USUAL_LEVEL)
    are_numbers = all(each is None or _is_finite(each) for each in numbers)
    return are_numbers and _is_finite(level) and 0 < level < 1


def _is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _is_whole(value: Any) -> bool:
    """A fraction, the hash of a long list, or a list of plain values, is one result."""
    if isinstance(value, dict):
        return _is_estimate(value) or value.keys() in ({"value", "exact"}, {"length", "sha256"})
    if isinstance(value, list):
        return all(
            not isinstance(item, dict) and item != LEFT_OUT and _is_whole(item) for item in value
        )
    return True


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if value == LEFT_OUT:
        return
    if name and _is_whole(value):
        yield name, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(f"{name}[{index}]", item)
    else:
        for key, item in value.items():
            path = f"{name}.{key}" if name else key
            if key == "verdict" and item in VERDICTS:
                yield name or key, _Verdict(item)
            elif key == "candidates" and "gaps" in value and isinstance(item, list):  # from `best`
                yield path, _Verdict(", ".join(sorted(map(str, item))))
            else:
                yield from _leaves(path, item)


def _plain(value: Any) -> Any:
    return value.text if isinstance(value, _Verdict) else value


def _is_same(one: Any, other: Any) -> bool:
    """Another processor may round the last digits differently."""
    if _is_finite(one) and _is_finite(other) and float in (type(one), type(other)):
        return math.isclose(one, other, rel_tol=ROUNDING)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    if _is_estimate(one) and _is_estimate(other):  # Releases differ in what else they record.
        keys = (*ESTIMATE_KEYS, "unit", "exact")
        return all(_is_same(one.get(key), other.get(key)) for key in keys)
    return bool(one == other)


def _changes(name: str, old: Any, new: Any) -> Iterator[ResultChange]:
    if isinstance(old, _Verdict) or isinstance(new, _Verdict):
        yield ResultChange(name, "verdict", _plain(old), _plain(new))
    elif not (_is_estimate(old) and _is_estimate(new)):
        yield ResultChange(name, "no error", old, new)
    else:
        if not _is_same(old | {"exact": None}, new | {"exact": None}):
            yield _judged(name, old, new)
        if old.get("unit") == new.get("unit") and not _is_same(old.get("exact"), new.get("exact")):
            yield ResultChange(f"{name}.exact", "no error", old.get("exact"), new.get("exact"))


def _judged(name: str, old: dict[str, Any], new: dict[str, Any]) -> ResultChange:
    """Welch's test, with each error taken from the side of its interval that faces the other."""
    from scipy.special import stdtr

    unjudged = ResultChange(name, "no error", old, new)
    converted = _in_unit(new, old.get("unit"))
    if converted is None:
        return replace(unjudged, note="the units cannot be converted")
    if old["value"] is None or converted["value"] is None:
        return unjudged
    gap = 0 if _is_same(converted["value"], old["value"]) else converted["value"] - old["value"]
    first = _error(old, "high" if gap > 0 else "low")
    second = _error(converted, "low" if gap > 0 else "high")
    if first is None or second is None or not (error := math.hypot(first, second)):
        return unjudged
    freedom = 1 / ((first / error) ** 4 / _freedom(old) + (second / error) ** 4 / _freedom(new))
    p_value = 2 * float(stdtr(freedom, -abs(gap / error)))
    note = "an estimate has a caution" if old.get("caution") or new.get("caution") else ""
    return ResultChange(name, "within error", old, new, gap / error, p_value, note)


def _freedom(estimate: dict[str, Any]) -> float:
    return float(max((estimate["n"] or 0) - 1, 1))


def _error(estimate: dict[str, Any], side: str) -> float | None:
    """A share of 0 in 100 has a standard error of 0, but its interval shows the doubt."""
    from scipy.special import stdtrit

    if estimate[side] is None:
        is_open = estimate["low"] is not None or estimate["high"] is not None
        return None if is_open else estimate["se"]
    reach = stdtrit(_freedom(estimate), (1 + estimate.get("level", USUAL_LEVEL)) / 2)
    return float(max(abs(estimate[side] - estimate["value"]) / reach, estimate["se"] or 0))


def _in_unit(estimate: dict[str, Any], unit: Any) -> dict[str, Any] | None:
    own = estimate.get("unit")
    if own == unit:
        return estimate
    if not (isinstance(own, str) and isinstance(unit, str)):
        return None
    try:
        import pint

        units: Any = pint.get_application_registry()  # type: ignore[no-untyped-call]
        zero, one = (float(units.Quantity(x, own).to(unit).magnitude) for x in (0.0, 1.0))
    except Exception:  # Pint may be missing, and raises all kinds on a unit that it cannot read.
        return None
    offsets = {"value": zero, "low": zero, "high": zero, "se": 0}
    return estimate | {
        key: offset + (one - zero) * estimate[key]
        for key, offset in offsets.items()
        if estimate[key] is not None
    }


def _allowing_for_many(changes: list[ResultChange]) -> list[ResultChange]:
    """Holm's method: the more estimates there are, the further one may move by chance."""
    tested = sorted((each.p_value, i) for i, each in enumerate(changes) if each.p_value is not None)
    for rank, (p_value, index) in enumerate(tested):
        if p_value > FALSE_ALARMS / (len(tested) - rank):
            break
        changes[index] = replace(changes[index], change="beyond error")
    return changes


def written(value: Any) -> str:
    """A recorded value, for a reader."""
    if _is_estimate(value):
        numbers = (value[key] for key in ("value", "se", "low", "high"))
        text = with_interval(*numbers, value.get("level", USUAL_LEVEL))  # type: ignore[call-arg]
        return shorten(f"{text} {value.get('unit', '')}".strip(), 120)
    if isinstance(value, dict) and value.keys() == {"value", "exact"}:
        return written(value["exact"] if len(str(value["exact"])) < 20 else value["value"])
    if isinstance(value, dict) and value.keys() == {"length", "sha256"}:
        return shorten(f"{value['length']} values, hash {str(value['sha256'])[:8]}")
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        return shorten("[" + ", ".join(map(written, value[:30])) + "]", 60)
    if value is None:
        return "none"
    return shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
