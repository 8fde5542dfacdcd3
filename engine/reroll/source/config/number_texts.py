"""Text that looks like a number, such as `023`, `0,15` and `1/6`. It refuses arithmetic."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from numbers import Number
from typing import Any, NoReturn

from reroll.errors import Place, ReportError
from reroll.source.config.scalars import Typed, meaning


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[["NumberText", Any], bool]:
    def method(self: "NumberText", other: Any) -> bool:
        if isinstance(other, Number):
            self.refuse()
        if not isinstance(other, str):
            return NotImplemented  # type: ignore[no-any-return]
        answer = compare(str(self), str(other))
        # As text, 10% comes before 5%.
        if isinstance(other, NumberText) and answer != compare(self.number, other.number):
            self.refuse()
        return answer

    return method


class NumberText(str):
    """A param that refuses arithmetic. Python would make "023023" of `"023" * 2`."""

    number: float
    hint: str

    def refuse(self, *_: Any) -> NoReturn:
        raise ReportError(f"the text {self!r} is used as a number", hint=self.hint)

    __mul__ = __rmul__ = __sub__ = __rsub__ = __pow__ = __rpow__ = __mod__ = refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = refuse
    __neg__ = __pos__ = __abs__ = __round__ = refuse
    __lt__, __le__ = _ordering(operator.lt), _ordering(operator.le)
    __gt__, __ge__ = _ordering(operator.gt), _ordering(operator.ge)

    def __add__(self, other: Any) -> str:
        if isinstance(other, Number | NumberText):
            self.refuse()
        return str(self) + other  # type: ignore[no-any-return]

    def __radd__(self, other: Any) -> str:
        if isinstance(other, Number):
            self.refuse()
        return other + str(self)  # type: ignore[no-any-return]


def guarded(value: Any, name: str, place: Callable[..., Place], *path: str | int) -> Any:
    """A copy of a param, in which each unquoted text of this kind will resolve to a NumberText."""
    if isinstance(value, dict):
        return {k: guarded(item, f"{name}.{k}", place, *path, k) for k, item in value.items()}
    if isinstance(value, list):
        return [guarded(item, f"{name}[{i}]", place, *path, i) for i, item in enumerate(value)]
    if isinstance(value, Typed) and (number := number_for(value)):
        text = NumberText(value)
        text.number, text.hint = float(number), advice(name, value, place(*path))
        value = Typed(value)
        value.text = text
    return value


def holds_number_text(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_number_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, NumberText)


def advice(name: str, text: str, place: Place) -> str:
    """The hint for a text param that was used as a number. Empty unless it looks like one."""
    if number := number_for(text):
        remedy = f"type {number}"
        if "/" in text:
            remedy += ", or annotate a simulation's argument as `Fraction`"
        if isinstance(text, Typed):
            remedy += "; for text, put it in quotes"
    elif not isinstance(text, Typed) and _is_number(text):
        remedy = f"type {text} without quotes"
    else:
        return ""
    where = f"line {place.line} of " if place.file and place.line else ""
    where += place.file or place.text
    return f"the param `{name}` ({where}) was read as the text {text!r}; for a number, {remedy}"


def _is_number(text: str) -> bool:
    return type(meaning(text)) in (int, float)


def number_for(text: str) -> str:
    """What to type for the number that some text stands for. Empty if it stands for none."""
    text = text.replace("−", "-")
    if len(text) >= 100 or _is_number(text):
        return ""
    if padded := re.fullmatch(r"([-+]?)0+([0-9]+(\.[0-9]+)?)", text):
        return f"{padded[1]}{padded[2]}"
    if re.fullmatch(r"[-+]?([0-9]+|[0-9]{1,3}(\.[0-9]{3})+),[0-9]+", text):
        return text.replace(".", "").replace(",", ".")
    if ratio := re.fullmatch(r"([-+]?[0-9]+(?:\.[0-9]+)?) ?/ ?([0-9]+(?:\.[0-9]+)?)", text):
        top, bottom = map(Fraction, ratio.groups())
        return repr(float(top / bottom)) if bottom else ""
    if power := re.fullmatch(r"(?:([-+]?[0-9.]+) ?[*x×] ?)?10 ?(?:\^|\*\*) ?(-?[0-9]{1,2})", text):
        number = f"{power[1] or 1}e{power[2]}"
        return number if _is_number(number) else ""
    if power := re.fullmatch(r"([0-9]{1,3}) ?(?:\^|\*\*) ?([0-9]{1,2})", text):
        return str(int(power[1]) ** int(power[2]))
    if re.fullmatch(r"0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+", text):
        return str(int(text, 0))
    if text.endswith("%") and _is_number(size := text[:-1].strip().replace(",", ".")):
        return f"{meaning(size) / 100:.12g}"
    if text.startswith(("$", "€", "£")) and _is_number(text[1:].strip()):
        return str(meaning(text[1:].strip()))
    return ""
