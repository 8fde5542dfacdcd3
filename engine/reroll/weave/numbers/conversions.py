"""Jinja's `int` and `float` make 0 of what they cannot read, such as the param `1/6`."""

from collections.abc import Callable
from typing import Any

from jinja2.filters import do_float, do_int

from reroll.source.config.number_texts import NumberText
from reroll.weave.fragments import keeping_fragments


def _strict(convert: Callable[..., Any]) -> Callable[..., Any]:
    def checked(value: Any, *arguments: Any, **named: Any) -> Any:
        has_default = arguments or named
        if isinstance(value, NumberText) and not has_default and convert(value, None) is None:
            value.refuse()
        return convert(value, *arguments, **named)

    return keeping_fragments(checked)


CONVERSIONS = {"int": _strict(do_int), "float": _strict(do_float)}
