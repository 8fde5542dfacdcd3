"""What an unquoted YAML value means. It stays as typed until something asks for a type."""

import json
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any


class Typed(str):
    """An unquoted value: `029` is an ID to one reader and 29 to another."""

    text: str  # what it resolves to if it is no number, where plain text will not do


_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,_ \xa0\u202f])\d{3}(\1\d{3})*(\.\d+)?", re.ASCII)
_NUMBER = re.compile(
    r"[-+]?((0|[1-9](_?\d)*)(?P<point>\.\d*)?|(?P<bare>\.\d+))(?P<power>[eE][-+]?\d{1,3})?",
    re.ASCII,
)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_SPECIAL = {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan}


def meaning(text: str, decimal: Callable[[Decimal], Any] = float) -> Any:
    """YAML 1.2's core rules, and numbers as people type them: `1e5`, `10_000`, `10,000`."""
    if (word := text.lower()) in _WORDS or word in _SPECIAL:
        return (_WORDS | _SPECIAL)[word]
    digits = text.replace("−", "-")
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if len(digits) > 400 or not (match := _NUMBER.fullmatch(digits)):
        return getattr(text, "text", str(text))
    number = Decimal(digits)
    is_count = match["power"] and number == number.to_integral_value() and abs(number) < 2**63
    if is_count or not (match["point"] or match["bare"] or match["power"]):
        return int(number)
    return decimal(number)


def resolve(value: Any, scalar: Callable[[str], Any] = meaning) -> Any:
    """A copy of a YAML value in which every unquoted scalar has been given to `scalar`."""
    if isinstance(value, Typed):
        return scalar(value)
    if isinstance(value, list):
        return [resolve(item, scalar) for item in value]
    if isinstance(value, dict):
        return {resolve(key, scalar): resolve(item, scalar) for key, item in value.items()}
    return value


def as_yaml(value: Any) -> str:
    """One line of YAML that reads back as the value."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Typed):
        if not re.search(r"[,:\[\]{}#\n]", value):
            return str(value) or "null"
        value = meaning(value, Decimal)
    if isinstance(value, Mapping):
        pairs = (f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, Integral | Fraction | Decimal):
        return str(value)
    if isinstance(value, Real):
        if 1e16 <= abs(number := float(value)) < 2**63:  # with an exponent it would be a count
            return f"{number:.1f}"
        return repr(number).replace("inf", ".inf").replace("nan", ".nan")
    # JSON leaves these raw, and the reader takes them for plain spaces.
    quoted = json.dumps(str(value), ensure_ascii=False)
    return quoted.replace("\u2028", "\\L").replace("\u2029", "\\P").replace("\xa0", "\\_")
