"""Pandoc's task lists: an item that starts with `[ ]` or `[x]` gets an empty or a ticked box."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.reader import Reader

_TYPED_BOX = re.compile(r"\[(?P<mark>[ xX])\][ \t]+")
_BOXES = {" ": "☐", "x": "☑", "X": "☑"}


def plugin(md: MarkdownIt) -> None:
    # Before the inline rules, which would make `[x]` a link if one of that name is defined.
    md.core.ruler.before("inline", "tasks", _find_tasks)
    rules.reads(md, "task_open", _read)


def _find_tasks(state: StateCore) -> None:
    tokens = state.tokens
    for item, paragraph, text in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if item.type != "list_item_open" or paragraph.type != "paragraph_open":
            continue
        if typed := _TYPED_BOX.match(text.content):
            item.type = "task_open"
            item.meta["box"] = _BOXES[typed["mark"]]
            text.content = text.content[typed.end() :]


def _read(reader: Reader, token: Token) -> n.Node:
    """The box is text, so it can be copied, and is kept in a footnote, which has no markers."""
    place = rules.place(token)
    box = n.Span(place, (n.Text(place, token.meta["box"]),), n.styled_as("task-box"))
    children = reader.children(token)
    if children and isinstance(first := children[0], n.Paragraph):
        opening = replace(first, children=(box, *first.children))
        children = children[1:]
    else:  # the paragraph was a figure or a table
        opening = n.Paragraph(place, (box,), is_tight=True)
    return n.Item(place, (opening, *children), n.styled_as("task"))
