"""Nodes as plain text, for a bookmark, a description or a message."""

import re

from reroll.document import nodes as n
from reroll.text.tex import words


def plain_text(*nodes: n.Node, with_math: bool = True) -> str:
    """What the nodes say, on one line and without footnotes."""
    return " ".join(_text(nodes, with_math).split())


def is_blank(*nodes: n.Node) -> bool:
    for node in nodes:
        if isinstance(node, n.Paragraph) and is_blank(*node.children):
            continue
        if not isinstance(node, n.Text) or node.text.strip():
            return False
    return True


def _text(nodes: n.Nodes, with_math: bool) -> str:
    return "".join(_text_of(node, with_math) for node in nodes)


def _text_of(node: n.Node, with_math: bool) -> str:
    match node:
        case n.Text() | n.Value() | n.Code() | n.CodeBlock() | n.Unread():
            return node.text
        case n.LineBreak():
            return " "
        case n.Math() if with_math:
            has_commands = re.search(r"[\\{}]", node.description)
            return words(f"${node.description}$") if has_commands else node.description
        case n.Footnote() | n.Picture():
            return ""
        case n.Paragraph() | n.Cell() | n.Item():
            return _text(node.children, with_math) + " "
        case n.Parent():
            return _text(node.children, with_math)
    return ""
