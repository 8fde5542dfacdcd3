"""Warn of `100 * p | round(1)`, which Jinja reads as `100 * (p | round(1))`.

These filters give numbers, so the calculation goes on, and its answer is wrong.
"""

import re
from collections.abc import Iterator

from jinja2 import nodes

from reroll.errors import Fault
from reroll.source.document import Template

_FILTERS = ("round", "abs", "int")
_OPERATIONS = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.Pow)


def doubtful_filters(tree: nodes.Template, template: Template) -> Iterator[Fault]:
    for operation in tree.find_all(_OPERATIONS):
        assert isinstance(operation, nodes.BinExpr)
        last = operation.right
        if not isinstance(last, nodes.Filter) or last.name not in _FILTERS:
            continue
        if isinstance(operation.left, nodes.Filter) and operation.left.name == last.name:
            continue  # each term has its own
        place = template.places[min(last.lineno, len(template.places)) - 1]
        # The tree keeps no brackets, so look for them in what was typed.
        if not re.search(rf"\|\s*{last.name}\s*(\([^()]*\))?\s*\)", place.text):
            message = f"`{last.name}` applies only to the value just before it"
            hint = f"write (a * b) | {last.name}, or a * (b | {last.name}) if that is meant"
            yield Fault(message, place, hint)
