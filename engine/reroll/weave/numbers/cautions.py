"""If a number has a caution, anything that a template computes from it gets that caution too."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any

from markupsafe import Markup

from reroll.stats.cautioned_numbers import (
    CautionedFloat,
    Count,
    Sentence,
    noticing,
    reasons,
    with_caution,
)
from reroll.stats.decisions.requirements import Requirement
from reroll.stats.decisions.selection import Best
from reroll.stats.estimates import Estimate
from reroll.weave.fragments import Fragment
from reroll.weave.numbers import units
from reroll.weave.numbers.formatted import Formatted
from reroll.weave.numbers.writing import Interval


class _Text(str):
    caution: str


def cautions_of(value: Any, whole: bool = False) -> tuple[str, ...]:
    """With `whole`, include the cautions of the items in a list or a dict."""
    if isinstance(value, Interval):
        value = value.estimate
    if isinstance(value, Estimate | CautionedFloat | Count | Sentence | Formatted | _Text):
        return reasons([getattr(value, "caution", None)])
    if isinstance(value, Requirement | Best):
        return reasons([value.caution])
    if units.is_quantity(value):
        return cautions_of(value.magnitude)
    if whole and isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        return reasons(each for item in items for each in cautions_of(item, whole))
    return ()


def with_cautions_of(made: Any, *sources: Any) -> Any:
    """`made`, with the cautions of the values that it was made from."""
    return with_cautions(made, (each for source in sources for each in cautions_of(source)))


def with_cautions(made: Any, cautions: Iterable[str]) -> Any:
    added = tuple(cautions)
    if not added or isinstance(made, Fragment | Markup):  # a fragment's slots have their own
        return made
    caution = "\n".join(reasons((*cautions_of(made), *added)))
    if not isinstance(made, str):
        return with_caution(made, caution)
    text: Any = copy(made) if isinstance(made, Formatted) else _Text(made)
    text.caution = caution
    return text


def propagating_cautions(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that its result has the cautions of the numbers that it used."""

    def call(*arguments: Any, **named: Any) -> Any:
        with noticing() as noticed:
            made = function(*arguments, **named)
        return with_cautions_of(with_cautions(made, noticed.cautions), *arguments, *named.values())

    vars(call).update(getattr(function, "__dict__", {}))
    return call
