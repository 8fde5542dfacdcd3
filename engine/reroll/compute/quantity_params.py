"""A param that is annotated as one of pint's quantities is typed with its unit: `0.02 mm`."""

import operator
import re
import sys
from collections.abc import Mapping
from functools import partial, reduce
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\s\d.,].*)")
_POWER_OF_NUMBER = re.compile(r"\d[\s)]*(\*\*|\^)")  # pint would work out 9**9**9


def reading_quantities(annotation: Any, namespace: Mapping[str, Any]) -> Any:
    """The annotation, with each quantity in it made one that pydantic can read from text."""
    pint = sys.modules.get("pint")
    if pint is None:
        return annotation
    origin, parts = get_origin(annotation), get_args(annotation)
    kind = origin or annotation
    if isinstance(kind, type) and issubclass(kind, pint.facets.plain.PlainQuantity):
        from pydantic import PlainValidator

        registry = vars(kind).get("_REGISTRY") or _registry(pint, namespace)
        return Annotated[Any, PlainValidator(partial(_read, registry))]
    read = tuple(reading_quantities(part, namespace) for part in parts)
    if all(map(operator.is_, read, parts)):
        return annotation
    return reduce(operator.or_, read) if origin in (Union, UnionType) else origin[read]


def _registry(pint: Any, namespace: Mapping[str, Any]) -> Any:
    """The simulation's own if it has one, since quantities of two registries do not mix."""
    own = (value for value in namespace.values() if isinstance(value, pint.UnitRegistry))
    return next(own, pint.get_application_registry())


def _read(registry: Any, typed: Any) -> Any:
    """The number is read apart from the unit, as pint refuses to multiply 20 by °C."""
    found = _QUANTITY.fullmatch(str(typed).replace("−", "-").replace("\xa0", " ").strip())
    if not found or not isinstance(typed, str) or _POWER_OF_NUMBER.search(found[2]):
        raise ValueError("it should be a number and a unit, such as 0.02 mm")
    number, name = found.groups()
    try:
        unit = registry.Unit(f"1 {name}" if name.startswith("/") else name)
    except Exception:  # pint's parser fails in many ways
        raise ValueError(f"pint knows no unit `{name}`") from None
    return registry.Quantity(float(number), unit)
