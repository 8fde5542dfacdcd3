"""A param becomes what its function asks for, converted from the text that was typed."""

import inspect
import operator
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field, is_dataclass, make_dataclass
from decimal import Decimal
from functools import lru_cache, partial, reduce
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from reroll.errors import Fault, ReportError, all_at_once, raise_all
from reroll.source.config.scalars import Typed, meaning, resolve
from reroll.source.job import Job

# A param that is annotated as a pint quantity is typed with its unit: `0.02 mm`.
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\s\d.,].*)")
_POWER_OF_NUMBER = re.compile(r"\d[\s)]*(\*\*|\^)")  # pint would work out 9**9**9
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")


def warm_up() -> None:
    """pydantic takes far longer over its first type than over the next."""
    from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

    limited = PositiveInt, NonNegativeInt, PositiveFloat, list[PositiveInt]
    for kind in (int, float, str, list[int], list[float], *limited):
        _adapter(kind)


def convert(
    job: Job, name: str, annotation: Any, asker: str, namespace: Mapping[str, Any] | None = None
) -> Any:
    """The param `name` as the function `asker`, whose globals are `namespace`, annotates it."""
    typed = job.params[name]
    if annotation in (inspect.Parameter.empty, Any):
        return resolve(typed)
    if np.ndarray in (annotation, get_origin(annotation)):
        return np.array(resolve(typed))
    from pydantic import ValidationError

    hint = f"`{asker}` in {job.simulation} sets what it may be"
    annotation = _with_quantity_readers(annotation, namespace or {})
    try:
        adapter = _adapter(annotation)
    except TypeError:  # an annotation that cannot be a key of the cache
        adapter = _adapter.__wrapped__(annotation)
    findings = []
    # Try the exact digits first, then floats (which a Literal needs), and last the text.
    for read in (_exact, meaning, str):
        reading = resolve(typed, read)
        try:
            value = adapter.validate_python(reading, extra="forbid")
        except ValidationError as error:
            findings.append(error.errors())
            continue
        except (ZeroDivisionError, OverflowError, TypeError) as error:
            message = f"`{name}` cannot be {typed}: {error}"
            raise ReportError(message, job.place("params", name), hint) from None
        raise_all(
            Fault(why, job.place("params", name), hint) for why in _misread(name, typed, value)
        )
        return value if "Decimal" in repr(annotation) else _without_decimals(value)
    faults: dict[Any, Fault] = {}
    for found in findings[0]:
        path = _typed_part(typed, found["loc"])
        # A union finds fault with one value once for each of its members.
        about = found["loc"] if found["type"].startswith("missing") else path
        fault = Fault(_complaint(name, path, found), job.place("params", name, *path), hint)
        faults.setdefault(about, fault)
    raise all_at_once(faults.values())


def _typed_part(typed: Any, location: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """The steps of pydantic's location that lead through what was typed."""
    path: tuple[str | int, ...] = ()
    for step in location:
        key = str(step) if isinstance(typed, dict) else step
        if isinstance(typed, dict | list) and key in dict(_parts(typed)):
            path, typed = (*path, key), dict(_parts(typed))[key]
    return path


def _parts(value: dict[Any, Any] | list[Any]) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value)


def _named(name: str, *path: str | int) -> str:
    return name + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)


def _complaint(name: str, path: tuple[str | int, ...], found: Mapping[str, Any]) -> str:
    from reroll.source.config.validation import complaint

    if found["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        return f"`{_named(name, *path[:-1])}` has the unknown key `{found['loc'][-1]}`"
    if found["type"].startswith("missing"):
        key = found["loc"][-1]
        lack = "needs more items" if isinstance(key, int) else f"lacks the key `{key}`"
        return f"`{_named(name, *path)}` {lack}"
    return complaint(_named(name, *path), found)


def _exact(text: str) -> Any:
    return meaning(text, Decimal)


@lru_cache(maxsize=256)
def _adapter(annotation: Any) -> Any:
    from pydantic import PydanticUserError, TypeAdapter

    try:
        return TypeAdapter(annotation, config={"arbitrary_types_allowed": True})
    except PydanticUserError:  # a dataclass or a model brings its own config
        return TypeAdapter(annotation)


def _misread(name: str, typed: Any, value: Any) -> Iterator[str]:
    """Find values that pydantic accepts but the user cannot have meant."""
    if isinstance(typed, Typed):
        if isinstance(meaning(typed), bool) and not isinstance(value, bool | str):
            yield f"`{name}` should be a number, not {typed}"
        elif type(value) is int and _THOUSANDS.fullmatch(typed):
            yield f"`{name}` is {typed}, which may mean {value} or {value}000; write one of those"
    elif isinstance(typed, dict) and not isinstance(value, dict):
        for key, item in typed.items():
            yield from _misread(_named(name, key), item, getattr(value, key, ""))
    elif isinstance(typed, dict | list) and isinstance(value, dict | list | tuple):
        made = value.values() if isinstance(value, dict) else value
        for (key, item), part in zip(_parts(typed), made, strict=False):
            yield from _misread(_named(name, key), item, part)


def _without_decimals(value: Any) -> Any:
    """Decimals carried the typed digits; where nothing asked for a type they are floats."""
    if type(value) in (list, tuple, set):
        return type(value)(map(_without_decimals, value))
    if type(value) is dict:
        return {_without_decimals(key): _without_decimals(item) for key, item in value.items()}
    return float(value) if isinstance(value, Decimal) else value


def _with_quantity_readers(
    annotation: Any, namespace: Mapping[str, Any], within: tuple[type, ...] = ()
) -> Any:
    """The annotation, with each quantity in it made one that pydantic can read from text."""
    pint = sys.modules.get("pint")
    if pint is None:
        return annotation
    origin, parts = get_origin(annotation), get_args(annotation)
    kind = origin or annotation
    if isinstance(kind, type) and issubclass(kind, pint.facets.plain.PlainQuantity):
        from pydantic import PlainValidator

        registry = vars(kind).get("_REGISTRY") or _registry(pint, namespace)
        return Annotated[Any, PlainValidator(partial(_read_quantity, registry))]
    is_record = is_dataclass(annotation) or hasattr(annotation, "_fields")
    if is_record and isinstance(annotation, type) and annotation not in within:
        return _record_with_readers(annotation, namespace, (*within, annotation))
    read = tuple(_with_quantity_readers(part, namespace, within) for part in parts)
    if all(map(operator.is_, read, parts)):
        return annotation
    return reduce(operator.or_, read) if origin in (Union, UnionType) else origin[read]


def _record_with_readers(kind: type, namespace: Mapping[str, Any], within: tuple[type, ...]) -> Any:
    """pydantic takes a class's fields from the class itself, so it fills in a stand-in first."""
    from pydantic import AfterValidator

    try:
        hints = get_type_hints(kind, include_extras=True)
    except NameError:  # pydantic reports it
        return kind
    read = {name: _with_quantity_readers(hint, namespace, within) for name, hint in hints.items()}
    if all(read[name] is hint for name, hint in hints.items()):
        return kind
    left_out = object()  # so that the class supplies its own default
    fields = [
        (name, read.get(name, Any), field() if p.default is p.empty else field(default=left_out))
        for name, p in inspect.signature(kind).parameters.items()
    ]

    def made(given: Any) -> Any:
        return kind(**{name: value for name, value in vars(given).items() if value is not left_out})

    return Annotated[make_dataclass(kind.__name__, fields, kw_only=True), AfterValidator(made)]


def _registry(pint: Any, namespace: Mapping[str, Any]) -> Any:
    """The simulation's own if it has one, since quantities of two registries do not mix."""
    own = (value for value in namespace.values() if isinstance(value, pint.UnitRegistry))
    return next(own, pint.get_application_registry())


def _read_quantity(registry: Any, typed: Any) -> Any:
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
