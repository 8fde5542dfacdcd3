"""Give each value that a template shows a slot, and its forms for prose and for math."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from html import escape
from typing import Any

import numpy as np
from jinja2 import Undefined
from markupsafe import Markup

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import ReportError
from reroll.source.config import dates
from reroll.source.job import Job
from reroll.stats.decisions.requirements import Requirement, Verdict
from reroll.stats.decisions.selection import Best
from reroll.text.decoding import printable
from reroll.text.passage import END, NUMBER, TEXT
from reroll.weave.fragments import Block, Fragment
from reroll.weave.numbers import decisions, uncertainty, units, writing
from reroll.weave.numbers.cautions import cautions_of, with_cautions_of
from reroll.weave.numbers.filters import unit
from reroll.weave.numbers.language import words
from reroll.weave.numbers.writing import Shown
from reroll.weave.rendered import PrintedValue
from reroll.weave.syntax import without_marks


@dataclass(frozen=True)
class Figure:
    """A figure of the simulation, which is drawn only if it is placed."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)

    def __call__(self, /, *unnamed: Any, **named: Any) -> "Figure":
        """`{{ histogram(servers=2) }}`"""
        if unnamed:
            hint = f"write `{self.name}(name=value)`"
            raise ReportError(f"the figure `{self.name}` takes its arguments by name", hint=hint)
        for value in named.values():
            if isinstance(value, Undefined):
                str(value)  # raises Jinja's error for an undefined name
        return Figure(self.name, self.arguments | named)


class Ungrouped(int):
    """An int that is placed without separators."""


class Placer:
    def __init__(self, job: Job, values: Values | None = None) -> None:
        self.job = job
        self.values = values
        self.slots: list[n.Node] = []
        self.printed_values: list[PrintedValue] = []

    def place(self, value: Any) -> str:
        """Put a value in a slot and return the slot's Markdown. Later changes to it do not show."""
        if isinstance(value, Fragment):
            return value.markdown
        if isinstance(value, Markup):  # from a user's function, or from Jinja's `escape`
            return printable(str(value))
        return "".join(map(self.slot, self.nodes(value)))

    def nodes(self, value: Any) -> n.Nodes:
        if isinstance(value, Fragment | Markup):
            return (n.Unread(n.UNPLACED, without_marks(self.place(value)), "inline"),)
        if isinstance(value, Block):
            return (value.node,)
        if isinstance(value, Figure):
            image = None
            if self.values:
                self.values.simulation.check_placing(value.name, value.arguments)
            if self.values and self.values.draws:
                image = self.values.simulation.figure(value.name, value.arguments)
            return (n.Picture(n.UNPLACED, name=value.name, image=image),)
        if isinstance(value, Iterator):  # as from `map`, which could be read only once
            value = list(value)
        text = as_text(value)
        tex = text.tex if isinstance(text, Shown) else None
        cautions = cautions_of(value, whole=True)
        return (n.Value(n.UNPLACED, printable(text), tex, cautions=cautions),) if text else ()

    def slot(self, node: n.Node) -> str:
        """A number's slot counts as a digit, so that `$` before it is a price and not math."""
        self.slots.append(node)
        is_number = isinstance(node, n.Value) and (
            node.tex is not None or node.text.lstrip("-−")[:1].isdigit()
        )
        return f"{NUMBER if is_number else TEXT}{len(self.slots) - 1}{END}"

    def mark(self, cautions: Iterable[str]) -> str:
        """A slot that holds only a caution mark, to put after the text that it applies to."""
        return self.slot(n.Value(n.UNPLACED, "", cautions=tuple(cautions)))

    def joined(self, *parts: Any) -> str:
        """Jinja's `~`. Beside Markdown a string is Markdown too, as in `"**" ~ macro() ~ "**"`."""
        if not any(isinstance(part, Fragment | Markup | Block) for part in parts):
            return with_cautions_of("".join(map(str, parts)), *parts)  # type: ignore[no-any-return]
        markdown = ""
        for part in parts:
            if isinstance(part, Fragment | Markup | Block):
                markdown += self.place(part)
            else:
                markdown += escape(printable(str(part)), quote=False)
                markdown += self.mark(cautions_of(part)) if cautions_of(part) else ""
        return Fragment(markdown, self)


def as_text(value: Any) -> str:
    """A value in its usual form."""
    if isinstance(value, Undefined):
        return str(value)  # raises Jinja's error for an undefined name
    if isinstance(value, np.bool_) or (isinstance(value, np.ndarray) and not value.shape):
        value = value.item()
    if isinstance(value, Verdict):
        return decisions.verdict_text(value)
    if isinstance(value, str):
        return value
    if isinstance(value, Requirement):
        return decisions.stated(value, as_text)
    if isinstance(value, Best):
        return decisions.choice_text(value, as_text)
    if isinstance(value, bool):
        return words()["true" if value else "false"]
    if isinstance(value, Ungrouped):
        return Shown(str(int(value)).replace("-", "−"))
    if isinstance(value, Fraction):
        return writing.fraction(value, writing.READABLE)
    if value is None or writing.is_number(value):
        return uncertainty.write(value)
    if units.is_quantity(value):
        return _quantity(value)
    if type(value) is date:
        return dates.spell(value, words=words())
    if callable(value) and hasattr(value, "__name__"):
        raise ReportError(f"`{value.__name__}` is a function", hint="call it, with ( and )")
    if type(value).__name__ == "DataFrame":  # as a list, it would be only its column names
        hint = "write {{ name | table }} on a line of its own"
        raise ReportError("a DataFrame cannot be placed as text", hint=hint)
    if isinstance(value, Mapping):
        return ", ".join(f"{as_text(key)}: {as_text(item)}" for key, item in value.items())
    if getattr(value, "is_Matrix", False) is True:  # SymPy's
        return Shown(_series(value.tolist()), sys.modules["sympy"].latex(value))
    if isinstance(value, Iterable):
        return _matrix(value) or _series(value)
    if " at 0x" in (text := str(value)):
        raise ReportError(f"a {type(value).__name__} has no text to show", hint="show its parts")
    return text


def _quantity(value: Any) -> str:
    size = value.magnitude
    if isinstance(size, np.ndarray):
        size = as_text(size)
    return unit(size, units.name_of(value)) if size != "" else ""


def _matrix(value: Any) -> str:
    """Rows of numbers, all of one length, are a matrix in math. Anything else gives ""."""
    rows = np.asarray(value) if isinstance(value, np.matrix) else value
    if not (_is_list(rows) and all(map(_is_list, rows)) and len(set(map(len, rows))) == 1):
        return ""
    if any(_is_list(entry) for row in rows for entry in row):
        return ""
    text = _series(rows)
    if not isinstance(text, Shown):
        return text
    lines = (" & ".join(getattr(as_text(entry), "tex", "") for entry in row) for row in rows)
    return Shown(text, r"\begin{bmatrix}" + r" \\ ".join(lines) + r"\end{bmatrix}")


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _item(value: Any) -> str:
    """A list inside a list has brackets, or the rows of a matrix would run together."""
    return _series(value, is_inner=True) if _is_list(value) else as_text(value)


def _series(value: Iterable[Any], is_inner: bool = False) -> str:
    """`1, 2 and 3` in prose; `1, 2, 3` in math. A tuple keeps its brackets."""
    items = [_item(item) for item in (sorted(value) if isinstance(value, set) else value)]
    tex = ",\\ ".join(item.tex for item in items if isinstance(item, Shown))
    if isinstance(value, tuple):
        text, tex = f"({', '.join(items)})", f"({tex})"
    elif is_inner:
        text, tex = f"[{', '.join(items)}]", f"[{tex}]"
    else:
        text = f" {words()['and']} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
    return Shown(text, tex) if items and all(isinstance(item, Shown) for item in items) else text
