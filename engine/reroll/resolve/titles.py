"""Keep HTML such as `<center>` and `<h1>` from breaking up the title block."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.source.job import Job

# The title, the names and the date are each a paragraph, which any of these would end.
_BLOCK_TAGS = ("center", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6")


def flatten_titles(document: n.Document, job: Job) -> n.Document:
    return replace(
        document,
        title=_as_lines(document.title),
        subtitle=_as_lines(document.subtitle),
        authors=_as_lines(document.authors),
        date=_as_lines(document.date),
    )


def _as_lines(nodes: n.Nodes) -> n.Nodes:
    """Each block becomes a span on a line of its own, and keeps its class and style."""
    done: list[n.Node] = []
    follows_block = False
    for node in nodes:
        is_block = isinstance(node, n.Element) and node.tag in _BLOCK_TAGS
        if isinstance(node, n.Parent) and not isinstance(node, n.Footnote):
            node = replace(node, children=_as_lines(node.children))
            if is_block and is_blank(*node.children):
                continue
            if is_block:
                node = n.Span(node.place, node.children, node.attributes)
        if not is_blank(node):
            if (is_block or follows_block) and not is_blank(*done):
                done.append(n.LineBreak(node.place))
            follows_block = is_block
        done.append(node)
    return tuple(done)
