"""Hints for those who write Python between a template's braces."""

import re
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any

from reroll.errors import suggest

_FILTER_FOR = {
    "abs": "abs",
    "float": "float",
    "int": "int",
    "len": "length",
    "max": "max",
    "min": "min",
    "round": "digits(2)",
    "sorted": "sort",
    "str": "string",
    "sum": "sum",
}
# By the token that Jinja stopped at.
_HINT_FOR = {
    ":": "to set the decimals, write {{ x | digits(2) }}",
    "string": "an operator or a comma may be missing; a template has no f-strings",
    "=": "to compare two values, write ==",
    "if": "write `elif`, and not `else if`",
    "^": "for a power, write **",
    "for": "there are no comprehensions here; use {% for x in xs %}, or compute it in a @result",
}
_UNEXPECTED = re.compile(r"(?:expected token '[^']*', got|unexpected char) '(.+)'(?: at \d+)?")


def for_unknown_name(name: str, known: Iterable[str], members: Mapping[str, Any]) -> str:
    """`members` are all that the simulation defines, of which a template sees only some."""
    member = members.get(name, len)
    if not (callable(member) or isinstance(member, ModuleType)):
        return (
            f"a template cannot see the simulation's variables; return `{name}` from a function "
            f"marked @result, or call it `{name.upper()}` if it is a constant"
        )
    if name in _FILTER_FOR:
        return f"for Python's {name}(x), write `x | {_FILTER_FOR[name]}`"
    return suggest(name, known)


def for_syntax(message: str) -> str:
    """A hint for one of Jinja's complaints about a tag, if there is one."""
    unexpected = _UNEXPECTED.fullmatch(message)
    return _HINT_FOR.get(unexpected[1], "") if unexpected else ""
