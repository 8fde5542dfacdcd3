"""Which nodes share a paragraph. HTML and LaTeX mix words and blocks, and Word cannot."""

from dataclasses import replace
from itertools import groupby, takewhile

from reroll.document import nodes as n
from reroll.document.plain import is_blank

_WRAPPERS = (n.Styled, n.Span, n.Anchor, n.Link)
_LEAVES = (n.Text, n.Value, n.Code, n.LineBreak, n.Footnote, n.Picture)
_BLOCK_SPANS = {"block", "par", "vspace", "tall", "flush-right"}


def is_inline(node: n.Node) -> bool:
    if isinstance(node, n.Math):
        return not node.is_display
    if isinstance(node, _WRAPPERS):
        is_block = _BLOCK_SPANS.intersection(node.attributes.classes)
        return not is_block and all(map(is_inline, node.children))
    return isinstance(node, _LEAVES)


def trimmed(line: n.Nodes) -> n.Nodes:
    """Word shows every space, where a browser drops those at the ends of a line and doubles."""
    trimmed: list[n.Node] = []
    is_after_space = True
    for node in line:
        if isinstance(node, n.Text):
            node = replace(node, text=node.text.lstrip(" \t\n")) if is_after_space else node
            is_after_space = node.text[-1] in " \t\n" if node.text else is_after_space
        else:
            is_after_space = isinstance(node, n.LineBreak)
        trimmed.append(node)
    if trimmed and isinstance(last := trimmed[-1], n.Text):
        trimmed[-1] = replace(last, text=last.text.rstrip(" \t\n"))
    return tuple(trimmed)


def pieces(nodes: n.Nodes) -> list[n.Nodes]:
    """Each is one block, or the words that stand between two."""
    found: list[n.Nodes] = []
    for in_line, group in groupby(nodes, is_inline):
        if not in_line:
            found += [(block,) for block in group]
        elif not is_blank(*(line := tuple(group))):
            found.append(line)
    return found


def first_line(nodes: n.Nodes) -> tuple[n.Nodes, n.Nodes]:
    """What may follow a marker or a lead on its line, and the rest."""
    while nodes and is_blank(nodes[0]):
        nodes = nodes[1:]
    if nodes and isinstance(first := nodes[0], n.Paragraph):
        line, rest = first_line(first.children)
        if first.attributes != n.Attributes():  # its label and its colour
            line = (n.Span(first.place, line, first.attributes),)
        return line, ((replace(first, children=rest),) if rest else ()) + nodes[1:]
    line = tuple(takewhile(is_inline, nodes))
    return line, nodes[len(line) :]


def leans_back(block: n.Node) -> bool:
    """A display or an answer does not open a page."""
    if isinstance(block, n.Paragraph):
        return any(map(leans_back, block.children[:1]))
    if isinstance(block, n.Div):
        return "answer" in block.attributes.classes
    return isinstance(block, n.Math) and block.is_display
