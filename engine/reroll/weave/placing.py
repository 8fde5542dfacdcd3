"""Give each value that a template shows a slot, and its forms for prose and for math."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Any

import numpy as np
from jinja2 import Undefined
from markupsafe import Markup

from reroll.compute.values import Values
from reroll.document.image import Image
from reroll.errors import ReportError
from reroll.source import dates
from reroll.text.decoding import printable
from reroll.text.passage import END, NUMBER, TEXT
from reroll.weave import numbers
from reroll.weave.numbers import Shown
from reroll.weave.woven import Placed


@dataclass(frozen=True)
class Figure:
    """A figure of the simulation, which is drawn only if it is placed."""

    name: str


class Ungrouped(int):
    """An int that is placed without separators."""


class Placer:
    def __init__(self, values: Values) -> None:
        self.values = values
        self.placed: list[Placed] = []

    def place(self, value: Any) -> Markup:
        """The Markdown that stands for a value. Markup is Markdown already."""
        if isinstance(value, Markup):
            return value
        if isinstance(value, Figure):
            image = self.values.simulation.figure(value.name) if self.values.draws else None
            return self.image(image, value.name)
        text = as_text(value)
        if not text:
            return Markup("")
        tex = text.tex if isinstance(text, Shown) else None
        is_number = tex is not None or text.lstrip("-−")[:1].isdigit()
        return self._slot(Placed(printable(text), tex), NUMBER if is_number else TEXT)

    def image(self, image: Image | None, name: str) -> Markup:
        return self._slot(Placed(name, image=image, is_figure=True), TEXT)

    def _slot(self, placed: Placed, kind: str) -> Markup:
        self.placed.append(placed)
        return Markup(f"{kind}{len(self.placed) - 1}{END}")


def as_text(value: Any) -> str:
    """A value in its usual form."""
    if isinstance(value, Undefined):
        return str(value)  # raises the error that names it
    if isinstance(value, np.bool_) or (isinstance(value, np.ndarray) and not value.shape):
        value = value.item()
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Ungrouped):
        return Shown(str(int(value)))
    if isinstance(value, Fraction):
        return numbers.fraction(value, numbers.READABLE)
    if value is None or numbers.is_number(value):
        return numbers.write(value)
    if type(value) is date:
        return dates.spell(value)
    if callable(value) and hasattr(value, "__name__"):
        raise ReportError(f"`{value.__name__}` is a function", hint="call it, with ( and )")
    if isinstance(value, Mapping):
        return ", ".join(f"{as_text(key)}: {as_text(item)}" for key, item in value.items())
    if isinstance(value, Iterable):
        return _series(value)
    if " at 0x" in (text := str(value)):
        raise ReportError(f"a {type(value).__name__} has no text to show", hint="show its parts")
    return text


def _series(value: Iterable[Any]) -> str:
    """`1, 2 and 3` in prose; `1, 2, 3` in math. A tuple keeps its brackets."""
    items = [as_text(item) for item in (sorted(value) if isinstance(value, set) else value)]
    tex = ",\\ ".join(item.tex for item in items if isinstance(item, Shown))
    if isinstance(value, tuple):
        text, tex = f"({', '.join(items)})", f"({tex})"
    else:
        text = " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
    return Shown(text, tex) if items and all(isinstance(item, Shown) for item in items) else text
