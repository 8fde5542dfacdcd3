"""The output of a macro, a block or `join`. Jinja sees a string, but it also holds slots."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

from reroll.document import nodes as n
from reroll.errors import ReportError
from reroll.text.passage import VALUE_SLOT
from reroll.weave.numbers.writing import Shown
from reroll.weave.rendered import plain
from reroll.weave.syntax import without_marks

if TYPE_CHECKING:
    from reroll.weave.placing import Placer

_MARKUP = re.compile(r"[\\`*_\[\]<>$#|~^&{}\n]")
_CURLED = re.compile(r"""["']|--|\.\.\.""")


class Fragment(str):
    """Rendered Markdown. As a string it has its values written in; `markdown` has their slots."""

    markdown: str
    placer: "Placer"

    def __new__(cls, markdown: str, placer: "Placer") -> Self:
        fragment = super().__new__(cls, plain(without_marks(markdown), placer.slots))
        fragment.markdown = markdown
        fragment.placer = placer
        return fragment

    def __add__(self, other: str) -> str:
        return self.placer.joined(self, other) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> str:
        return self.placer.joined(other, self) if isinstance(other, str) else NotImplemented

    def __mul__(self, times: SupportsIndex) -> "Fragment":
        return Fragment(self.markdown * times, self.placer)

    __rmul__ = __mul__

    def __mod__(self, values: Any) -> "Fragment":
        return self._as_a_whole(super().__mod__(values))

    def __getitem__(self, index: Any) -> "Fragment":
        return self._as_a_whole(super().__getitem__(index))

    def respaced(self, change: Callable[[str], str]) -> "Fragment":
        """Apply a change that affects only white space, so the slots can stay."""
        return Fragment(change(without_marks(self.markdown)), self.placer)

    def changed(self, change: Callable[[str], Any]) -> Any:
        """Apply a filter or a string method. Markup stays markup, and values stay text."""
        made = change(self)
        if type(made) is not str:
            return made
        with suppress(ValueError, TypeError):  # it may not work on a part
            if (in_parts := self._part_by_part(change)) == made:
                return in_parts
        return self._as_a_whole(made)

    def _part_by_part(self, change: Callable[[str], str]) -> "Fragment":
        """Change the typed text and each value apart, as `replace` and `upper` allow."""
        parts = VALUE_SLOT.split(without_marks(self.markdown))
        markdown = change(parts[0])
        for number, typed in zip(parts[1::2], parts[2::2], strict=True):
            node = self.placer.slots[int(number)]
            if isinstance(node, n.Value) and (text := change(node.text)) != node.text:
                is_plain_number = node.tex == Shown(node.text).tex
                tex = Shown(text).tex if is_plain_number else None
                node = n.Value(node.place, text, tex, cautions=node.cautions)
            markdown += self.placer.slot(node) + change(typed)
        return Fragment(markdown, self.placer)

    def _as_a_whole(self, text: str) -> "Fragment":
        """Wrap changed text whose slots are lost. Refuse if a value could be read as markup."""
        if text == self:
            return self
        if text == self.strip():
            return self.respaced(str.strip)
        typed = VALUE_SLOT.sub("", without_marks(self.markdown))
        placed = [self.placer.slots[int(number)] for number in VALUE_SLOT.findall(self.markdown)]
        values = "".join(node.text for node in placed if isinstance(node, n.Value))
        has_only_values = all(isinstance(node, n.Value) for node in placed)
        has_markup = bool(_MARKUP.search(typed))
        is_in_tex = bool(placed) and ("$" in typed or "\\" in typed)
        could_be_misread = is_in_tex or _MARKUP.search(values) or _CURLED.search(values)
        cautions = [each for node in placed if isinstance(node, n.Value) for each in node.cautions]
        mark = self.placer.mark(dict.fromkeys(cautions)) if cautions else ""
        if has_only_values and not could_be_misread and (has_markup or _CURLED.search(typed)):
            return Fragment(text + mark, self.placer)
        if has_only_values and not has_markup:
            return Fragment(self.placer.place(str(text)) + mark, self.placer)
        raise ReportError(
            "this changes text in which a value is already typeset",
            hint="apply the filter to the value, before it is placed",
        )


class Block:
    """A table or the like. It can be placed, and has no text for a filter to change."""

    def __init__(self, node: n.Node) -> None:
        self.node = node

    def __str__(self) -> str:
        hint = "change the data before `table`"
        raise ReportError("a table is not text, and can only be placed", hint=hint)


def keeping_fragments(jinja_filter: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a Jinja filter so that it returns a Fragment when it is given one."""
    position = 1 if hasattr(jinja_filter, "jinja_pass_arg") else 0  # of the value, after a context

    def call(*arguments: Any, **named: Any) -> Any:
        before, value, after = arguments[:position], arguments[position], arguments[position + 1 :]
        if isinstance(value, Fragment):
            return value.changed(lambda text: jinja_filter(*before, text, *after, **named))
        return jinja_filter(*arguments, **named)

    vars(call).update(getattr(jinja_filter, "__dict__", {}))
    return call


def method_of(fragment: Fragment, name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **named: Any) -> Any:
        return fragment.changed(lambda text: getattr(text, name)(*arguments, **named))

    return call
