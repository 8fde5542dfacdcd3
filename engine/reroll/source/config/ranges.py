"""A variant may be a range: `{from: 4, to: 20, step: 2}` stands for the list of its values."""

from decimal import Decimal
from typing import Any

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.source.config.scalars import Typed, meaning
from reroll.source.config.yaml_reader import Tree

HINT = "write {from: 4, to: 20}, with `step: 2` if the step is not 1"
SCHEMA = {
    "type": "object",
    "properties": {key: {"type": "number"} for key in ("from", "to", "step")},
    "required": ["from", "to"],
    "additionalProperties": False,
}


def expand_ranges(tree: Tree) -> None:
    variants = tree.value.get("variants")
    if not isinstance(variants, dict):
        return
    expanded = dict(variants)
    for name, given in variants.items():
        if isinstance(given, dict):
            try:
                expanded[name] = _values(given, tree.place("variants", name))
            except ReportError as error:
                tree.faults += error.faults
                del expanded[name]
    tree.value["variants"] = expanded


def _values(given: dict[str, Any], place: Place) -> list[Typed]:
    if given.keys() - {"step"} != {"from", "to"}:
        raise ReportError("variants are a list, or a range with `from` and `to`", place, HINT)
    first = _number(given["from"], "from", place)
    last = _number(given["to"], "to", place)
    if "step" not in given and (first != int(first) or last != int(last)):
        raise ReportError("a range of decimals needs a `step`", place, "add one, as in `step: 0.1`")
    step = _number(given.get("step", Typed("1")), "step", place)
    if step <= 0 or last < first:
        raise ReportError("a range runs upwards, by a step above 0", place, HINT)
    count = int((last - first) / step) + 1
    limits.check(count, limits.RANGE_VALUES, "values in a range", place)
    return [Typed(f"{first + index * step:f}") for index in range(count)]


def _number(typed: Any, key: str, place: Place) -> Decimal:
    value = meaning(typed, Decimal) if isinstance(typed, Typed) else None
    if isinstance(value, bool) or not isinstance(value, int | Decimal) or not -1e18 < value < 1e18:
        raise ReportError(f"a range's `{key}` should be a number of up to 18 digits", place, HINT)
    return Decimal(value)
