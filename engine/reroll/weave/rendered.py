"""What weaving gives: a document that is mostly unread Markdown, and what goes in its slots.

A value stays out of the text until the Markdown has been parsed, so no character of it can be
taken for markup, and it can be typeset for wherever its slot turns out to be.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.text.passage import VALUE_SLOT


@dataclass(frozen=True)
class PrintedValue:
    """A value that a template printed."""

    names: tuple[str, ...]  # the results and params that it may have come from
    value: Any  # as JSON
    keys: tuple[str, ...] = ()  # the keys used to reach it, such as `mean` in `waits.mean`


@dataclass(frozen=True)
class Rendered:
    document: n.Document
    slots: Sequence[n.Node]
    printed_values: Sequence[PrintedValue] = ()


def plain(text: str, slots: Sequence[n.Node]) -> str:
    """Text with its slots filled, for a path, a listing or a message."""
    return VALUE_SLOT.sub(lambda slot: _text(slots[int(slot[1])], slots), text)


def _text(node: n.Node, slots: Sequence[n.Node]) -> str:
    if isinstance(node, n.Value):
        return node.text
    if isinstance(node, n.Picture):
        return node.name
    return plain(plain_text(node), slots)
