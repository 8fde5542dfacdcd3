r"""What follows the last `\hfill` of a line, such as a proof's square, ends at the right."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.document.tree import rewrite, walk
from reroll.source.job import Job

_WORDS = (n.Text, n.Value, n.Code, n.Styled, n.Link)


def push_right(document: n.Document, job: Job) -> n.Document:
    if not any(map(_is_fill, walk(document))):
        return document
    return rewrite(document, n.Parent, _with_fills)


def _is_fill(node: n.Node) -> bool:
    if isinstance(node, n.Math):  # $\hfill\square$
        return not node.is_display and node.description.lstrip().startswith("\\hfill")
    return isinstance(node, n.Span) and "hfill" in node.attributes.classes


def _ends_a_line(node: n.Node) -> bool:
    if isinstance(node, n.Span):
        return bool({"par", "vspace"} & set(node.attributes.classes))
    return isinstance(node, n.LineBreak)


def _with_fills(parent: n.Parent) -> n.Node:
    if not isinstance(parent, n.Paragraph | n.Div | n.Item):
        return parent
    children: list[n.Node] = []
    line: list[n.Node] = []
    for node in parent.children:
        if _ends_a_line(node):
            children += [*_pushed(line), node]
            line = []
        else:
            line.append(node)
    last_line = _pushed(line)
    if last_line is not line:  # if it needs a line of its own, the next block must stay below
        last_line.append(n.Span(parent.place, (), n.styled_as("end-of-fill")))
    return replace(parent, children=(*children, *last_line))


def _pushed(line: list[n.Node]) -> list[n.Node]:
    fills = [index for index, node in enumerate(line) if _is_fill(node)]
    if not fills:
        return line
    before, (fill, *rest) = line[: fills[-1]], line[fills[-1] :]
    after = (fill, *rest) if isinstance(fill, n.Math) else tuple(rest)
    if is_blank(*after) or not all(map(_is_small, walk(*after))):
        return line
    return [*before, n.Span(after[0].place, after, n.styled_as("flush-right"))]


def _is_small(node: n.Node) -> bool:
    """Between two pictures or minipages, or before a display, a fill stays a space."""
    if isinstance(node, n.Math):
        return not node.is_display
    if isinstance(node, n.Span):
        return "parbox" not in node.attributes.classes
    return isinstance(node, _WORDS)
