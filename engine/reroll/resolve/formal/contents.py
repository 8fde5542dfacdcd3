r"""The contents, where a `\tableofcontents` stands. A writer adds the page number to each link."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.document.tree import find, repeatable, rewrite
from reroll.errors import Place

_CLASSES = ("contents", "in-the-body")


def is_contents(div: n.Div) -> bool:
    return div.attributes.classes == _CLASSES


def is_mark(node: n.Node, name: str) -> bool:
    """Whether this is the empty span that the LaTeX command of that name leaves."""
    return isinstance(node, n.Span) and node.attributes.classes == (f"latex-{name}",)


def has_mark(document: n.Document, name: str) -> bool:
    return any(is_mark(span, name) for span in find(n.Span, *document.body))


def at_mark(document: n.Document, name: str, section: n.Node) -> n.Document:
    """Put a section at each mark. A paragraph cannot hold it, so it follows such a paragraph."""

    def placed(node: n.Parent) -> n.Node | n.Nodes:
        if is_mark(node, name):
            return section
        if isinstance(node, n.Paragraph) and any(is_mark(part, name) for part in node.children):
            rest = tuple(part for part in node.children if not is_mark(part, name))
            return section if is_blank(*rest) else (replace(node, children=rest), section)
        return node

    return rewrite(document, n.Parent, placed)


def contents(document: n.Document, place: Place, title: str, depth: int) -> n.Node:
    entries = (
        _entry(heading)
        for heading in find(n.Heading, document)
        if heading.level <= depth and "unlisted" not in heading.attributes.classes
    )
    heading = n.Paragraph(place, (n.Text(place, title),), n.styled_as("front-title"))
    return n.Div(place, (heading, *entries), n.styled_as(*_CLASSES))


def _entry(heading: n.Heading) -> n.Node:
    place, words = heading.place, repeatable(heading.children)
    if heading.lead:
        number = n.Span(place, (n.Text(place, heading.lead),), n.styled_as("number"))
        words = (number, n.Text(place, " "), *words)
    attributes = n.styled_as(f"level-{heading.level}")
    link = n.Link(place, words, attributes, address=f"#{heading.attributes.id}")
    return n.Paragraph(place, (link,), n.styled_as(style="margin:0"))
