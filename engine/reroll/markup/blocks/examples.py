"""The labels of Pandoc's numbered examples: an item `(@good) …`, and `(@good)` for its number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.errors import Fault
from reroll.markup.inlines import references
from reroll.markup.reader import Reader

LABEL = r"\w+(?:-\w+)*"
_REFERENCE = re.compile(rf"(?<![\w/])@({LABEL})")


@dataclass
class Examples:
    """They are counted through the whole document."""

    count: int = 0
    numbers: dict[str, int] = field(default_factory=dict)  # by label

    def add(self, label: str | None) -> None:
        self.count += 1
        if label:
            self.numbers[label] = self.count


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("reference_or_citation", "example", _reference)


def so_far(env: Any) -> Examples:
    examples: Examples = env.setdefault("examples", Examples())
    return examples


def is_new_label(state: StateBlock, label: str) -> bool:
    """`(@eq-a)` refers to an equation, and a second `(@good)` to the first."""
    return label not in so_far(state.env).numbers and not re.fullmatch(references.NAME, label)


def _reference(state: StateInline, silent: bool) -> bool:
    match = _REFERENCE.match(state.src, state.pos, state.posMax)
    numbers = so_far(state.env).numbers
    if not match or match[1] not in numbers:
        return False
    if not silent:
        state.pending += str(numbers[match[1]])
    state.pos = match.end()
    return True


def too_early(reader: Reader, document: n.Document) -> Iterator[Fault]:
    """Each cell of a notebook is read by itself, and cannot know the examples of later ones."""
    numbers = so_far(reader.env).numbers
    for text in find(n.Text, document) if numbers else ():
        for label in _REFERENCE.findall(text.text):
            if label in numbers and f"\\@{label}" not in text.place.text:
                message = f"`@{label}` is printed as text, since its example comes later"
                yield Fault(message, text.place, "move the example above this line")
