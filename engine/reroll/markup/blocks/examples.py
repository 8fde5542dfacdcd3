"""The labels of Pandoc's numbered examples: an item `(@good) …`, and `(@good)` for its number."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.errors import Fault
from reroll.markup import rules
from reroll.markup.inlines import references
from reroll.markup.reader import Reader

LABEL = r"\w+(?:-\w+)*"
_REFERENCE = re.compile(rf"(?<![\w/])@({LABEL})")


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("reference_or_citation", "example", _reference)
    rules.reads(md, "example", _read_reference)


def labels_so_far(env: Any) -> set[str]:
    """Only the labels are kept here. resolve/numbers.py counts the examples that are shown."""
    labels: set[str] = env.setdefault("examples", set())
    return labels


def is_new_label(state: StateBlock, label: str) -> bool:
    """`(@eq-a)` refers to an equation, and a second `(@good)` to the first."""
    return label not in labels_so_far(state.env) and not re.fullmatch(references.NAME, label)


def _reference(state: StateInline, silent: bool) -> bool:
    match = _REFERENCE.match(state.src, state.pos, state.posMax)
    if not match or match[1] not in labels_so_far(state.env):
        return False
    if not silent:
        state.push("example", "", 0).content = match[1]
    state.pos = match.end()
    return True


def _read_reference(reader: Reader, token: Token) -> n.Node:
    return n.ExampleNumber(rules.place(token), token.content)


def too_early(reader: Reader, document: n.Document) -> Iterator[Fault]:
    """Each cell of a notebook is read by itself, and cannot know the examples of later ones."""
    labels = labels_so_far(reader.env)
    for text in find(n.Text, document) if labels else ():
        for label in _REFERENCE.findall(text.text):
            if label in labels and f"\\@{label}" not in text.place.text:
                message = f"`@{label}` is printed as text, since its example comes later"
                yield Fault(message, text.place, "move the example above this line")
