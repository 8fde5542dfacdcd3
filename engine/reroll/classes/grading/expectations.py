"""What the key expects of one result, and whether a student's recorded result meets it.

Both are in the JSON of a record. The student's may hold anything.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from typing import Any, Literal

from reroll.classes.grading.bands import TAIL, Band, Run, band
from reroll.errors import shorten
from reroll.source.record import ESTIMATE_KEYS, LEFT_OUT, Steps, steps_to

ABSENT = "(absent)"
RELATIVE_TOLERANCE = 1e-9  # Two ways to compute one number may differ by rounding.
TOLERANCE_AT_ZERO = 1e-12
HUGE = 10**300
_FACTOR = r"(1|[^\W\d]\w{0,60})( \*\* -?\d(\.\d+)?)?"
_UNIT = re.compile(rf"{_FACTOR}( [*/] {_FACTOR}){{0,9}}")
_FRACTION = re.compile(r"-?\d{1,300}(/[1-9]\d{0,299})?")


@dataclass(frozen=True)
class Expectation:
    """What the key expects of one number, text or estimate in a result."""

    steps: Steps  # the path to it within the results
    value: Any = None
    band: Band | None = None
    doubt: str = ""  # why an answer that differs might still be right
    is_checkable: bool = True
    wants_more_runs: bool = False
    unit: str | None = None  # of the band
    is_length: bool = False  # of a list


@dataclass(frozen=True)
class Finding:
    verdict: Literal["right", "wrong", "undecided"]
    reason: str = ""


def part_at(value: Any, steps: Steps) -> Any:
    for step in steps:
        if isinstance(value, dict) and str(step) in value:
            value = value[str(step)]
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        elif isinstance(value, list) and step == "length":
            value = len(value)
        else:
            return ABSENT
    return value


def expectations(name: str, runs: Sequence[Mapping[str, Any]], draws: bool) -> list[Expectation]:
    """`runs` are the key's results under several seeds. `draws`: the result takes `rng`."""
    parts = list(_parts(part_at(runs[0], steps_to(name)), steps_to(name)))
    estimates = sum(is_estimate(part_at(runs[0], steps)) for steps in parts)
    tail = TAIL / max(estimates, 1)  # Bonferroni: the estimates share one check's error rate.
    found = []
    for steps in parts:
        values = [part_at(run, steps) for run in runs]
        if all(is_estimate(value) for value in values):
            found.append(_of_estimate(steps, values, tail))
        else:
            is_length = steps[-1] == "length" and isinstance(part_at(runs[0], steps[:-1]), list)
            found.append(replace(_of_exact(steps, values, draws), is_length=is_length))
    return found


def _parts(value: Any, steps: Steps) -> Iterator[Steps]:
    if isinstance(value, list) and value:
        yield (*steps, "length")
        for index, item in enumerate(value):
            yield from _parts(item, (*steps, index))
    elif isinstance(value, dict) and value and not _is_one_value(value):
        for key, item in value.items():
            yield from _parts(item, (*steps, key))
    else:
        yield steps


def _is_one_value(value: dict[str, Any]) -> bool:
    return is_estimate(value) or value.keys() == {"value", "exact"} or _is_abridged(value)


def is_estimate(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= ESTIMATE_KEYS


def _is_abridged(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"length", "sha256"}


def _of_exact(steps: Steps, values: list[Any], draws: bool) -> Expectation:
    if any(value != values[0] for value in values):
        return Expectation(steps, doubt="it is random, but not an Estimate", is_checkable=False)
    doubt = ""
    if _is_abridged(values[0]):
        doubt = "a record holds only the hash of so long a list"
    elif draws:
        doubt = "it comes from random numbers, but is not an Estimate"
    return Expectation(steps, values[0], doubt=doubt)


def _of_estimate(steps: Steps, values: list[Any], tail: float) -> Expectation:
    if any(value["value"] is None for value in values):
        doubt = "under some seeds the key's estimate has no value"
        return Expectation(steps, doubt=doubt, is_checkable=False)
    runs = [
        Run(value["value"], value["se"], value["n"], value.get("successes")) for value in values
    ]
    if len(set(runs)) == 1 and runs[0].se:
        doubt = "the key's estimate does not change with the seed"
        return Expectation(steps, doubt=doubt, is_checkable=False)
    exact = values[0]["exact"]
    if isinstance(exact, str):
        exact = float(Fraction(exact))
    if any(value["exact"] != values[0]["exact"] for value in values):
        exact = None
    found = band(runs, exact, tail)
    if found is None:
        doubt = "the key's runs all gave one value, so its sampling error is unknown"
        return Expectation(steps, runs[0].value, doubt=doubt, wants_more_runs=True)
    return Expectation(
        steps, band=found, wants_more_runs=found.wants_more_runs, unit=values[0].get("unit")
    )


def judge(
    name: str,
    expected: Sequence[Expectation],
    results: Mapping[str, Any],
    tolerance: float,
    some_left_out: bool = False,
) -> Finding:
    """A result is wrong if any part is, and right if every part is.

    One of another name or shape cannot be compared with the key, so it is never wrong.
    """
    paths = [steps_to(name), *(expectation.steps for expectation in expected)]
    if some_left_out and any(part_at(results, steps) in (ABSENT, LEFT_OUT) for steps in paths):
        reason = "it has another name, or the PDF lacks `attach: true`"
        return Finding("undecided", f"{name} is not in the record: {reason}")
    if part_at(results, steps_to(name)) == ABSENT:
        return Finding("undecided", f"there is no result named {name}")
    for expectation in expected:
        given = part_at(results, expectation.steps)
        if expectation.is_checkable and not _has_shape(expectation, given):
            wanted = "an estimate" if expectation.band else _shown(expectation.value)
            found = f"{shown_name(expectation.steps)} is {_shown(given)}"
            return Finding("undecided", f"{name} has another shape: {found}; the key has {wanted}")
    undecided = None
    for expectation in expected:
        finding = _judge_part(expectation, part_at(results, expectation.steps), tolerance)
        if finding.verdict == "wrong":
            return finding
        if finding.verdict == "undecided":
            undecided = undecided or finding
    return undecided or Finding("right")


def _has_shape(expected: Expectation, given: Any) -> bool:
    if given == ABSENT:
        return False
    if expected.band:
        return _number(given) is not None
    if expected.is_length:
        return bool(given == expected.value)
    if _number(expected.value) is not None:
        return _number(given) is not None
    return type(given) is type(expected.value)


def _judge_part(expected: Expectation, given: Any, tolerance: float) -> Finding:
    name = shown_name(expected.steps)
    if not expected.is_checkable:
        return Finding("undecided", f"{name} cannot be checked: {expected.doubt}")
    if expected.band and expected.unit and is_estimate(given):
        unit = given.get("unit", expected.unit)
        try:
            given = _in_unit(given, unit, expected.unit)
        except TypeError:  # pint's DimensionalityError
            return Finding("wrong", f"Your {name} is in {unit}, and the key's in {expected.unit}.")
        except Exception:  # pint is missing, or fails in one of many ways to read the unit
            units = f"{name} is in {_shown(unit)}, and the key's in {expected.unit}"
            return Finding("undecided", f"{units}; pint could not convert it")
    if expected.band:
        return _judge_estimate(name, expected.band, given, tolerance)
    if _matches(expected.value, given, tolerance):
        return Finding("right")
    difference = f"{name} is {_shown(given)}, and the key has {_shown(expected.value)}"
    if doubt := expected.doubt or _why_incomparable(expected.value, given):
        return Finding("undecided", f"{difference}; {doubt}")
    within = f", give or take {tolerance:g}" if tolerance else ""
    return Finding("wrong", f"Your {difference}{within}.")


def _why_incomparable(expected: Any, given: Any) -> str:
    if is_estimate(given):
        return "it is an estimate, and the key's is exact"
    if isinstance(expected, str) and isinstance(given, str):
        is_same_text = expected.casefold().split() == given.casefold().split()
        return "they differ only in capitals or spaces" if is_same_text else ""
    return ""


def _in_unit(estimate: dict[str, Any], unit: Any, wanted: str) -> dict[str, Any]:
    converted = estimate | {"value": _converted(estimate["value"], unit, wanted)}
    if isinstance(estimate["se"], int | float):  # It is a difference, and 0 °C is not 0 K.
        converted["se"] = _converted(estimate["se"], unit, wanted) - _converted(0, unit, wanted)
    return converted


def _converted(value: Any, unit: Any, wanted: str) -> Any:
    if unit == wanted or not isinstance(value, int | float):
        return value
    if not isinstance(unit, str) or not _UNIT.fullmatch(unit):  # pint would work out 9 ** 9 ** 9
        raise ValueError(unit)
    return import_module("pint").Quantity(value, unit).m_as(wanted)


def _judge_estimate(name: str, allowed: Band, given: Any, tolerance: float) -> Finding:
    number = _float(given)
    low = allowed.low - tolerance
    high = allowed.high + tolerance
    is_in_range = low <= number <= high
    right = f"a right program gives {_shown_range(low, high, number)}"
    wrong = Finding("wrong", f"Your {name} is {_shown(given)}; {right}.")
    if not is_estimate(given):
        plain = f"{name} is the plain number {_shown(given)}, not an Estimate, so it may be typed"
        return Finding("undecided", plain) if is_in_range else wrong

    key = allowed.precision
    n, se = int(_float(given["n"])), _float(given["se"])
    has_enough_trials = n >= allowed.least_n
    is_borne_out = key.bears_out(number, se, n, tolerance)
    errors = f"its standard error is {se:.2g} from {n:,} trials, and the key's {key.se:.2g}"
    too_rough = Finding("undecided", f"{name} is less precise than the key: {errors}")
    if not is_in_range:
        if has_enough_trials:
            may_be_right = is_borne_out and se > key.most_se
        else:  # A few trials may show no spread at all.
            may_be_right = is_borne_out or se <= 0
        return too_rough if may_be_right else wrong
    if has_enough_trials and se >= key.least_se:
        return Finding("right")  # It claims no more than the key does.
    # A proportion's precision depends only on its trials, whatever error it happens to show.
    if not has_enough_trials and ("successes" in given or not key.is_reached_by(se, n)):
        return too_rough
    if not is_borne_out:
        claim = f"{name} is {_shown(given)}, and may be less precise than it claims"
        return Finding("undecided", f"{claim}: {errors}")
    return Finding("right")


def _shown_range(low: float, high: float, number: float) -> str:
    """With enough digits to show its width, and on which side of each end the number lies."""
    for digits in range(3, 18):
        start, end = (float(f"{each:.{digits}g}") for each in (low, high))
        is_close = abs(start - low) + abs(end - high) <= (high - low) / 50
        if is_close and (start <= number <= end) == (low <= number <= high):
            break
    return f"from {start:.15g} to {end:.15g}"


def _float(value: Any) -> float:
    """0 for what is not a number. A record may hold a whole number too big for a float."""
    return float(max(min(_number(value) or 0, HUGE), -HUGE))


def _matches(expected: Any, given: Any, tolerance: float) -> bool:
    wanted = None if isinstance(expected, str) else _number(expected)
    number = _number(given)
    if wanted is None or number is None:
        return bool(expected == given)
    allowed = Fraction(str(tolerance))
    if not (isinstance(expected, int) and isinstance(given, int)):
        allowed += (
            abs(wanted) * Fraction(RELATIVE_TOLERANCE) if wanted else Fraction(TOLERANCE_AT_ZERO)
        )
    return abs(number - wanted) <= allowed


def _number(value: Any) -> Fraction | None:
    """A bare number, or the value of a fraction or an estimate."""
    if isinstance(value, dict) and _is_one_value(value):
        value = value.get("value")
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return Fraction(value)
    if isinstance(value, str) and _FRACTION.fullmatch(value):  # as SymPy's numbers are recorded
        return Fraction(value)
    return None


def shown_name(steps: Steps) -> str:
    name = str(steps[0])
    for step in steps[1:]:
        name += f"[{step}]" if isinstance(step, int) else f".{step}"
    return name


def _shown(value: Any) -> str:
    if value == ABSENT:
        return "missing"
    if isinstance(value, dict) and _is_one_value(value):
        value = value.get("value", value)
    if isinstance(value, float):
        return f"{value:.10g}"
    return shorten(repr(value), 60)
