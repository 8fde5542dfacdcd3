"""Decide which parts get pages that are turned on their side: divs of the class `landscape`."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.document.tree import find, rewrite_all
from reroll.errors import Fault, warn
from reroll.source.job import Job

WIDTH, HEIGHT = 9.0, 6.55  # inches of text on such a page, on either paper


def is_landscape(node: n.Node) -> bool:
    return isinstance(node, n.Div | n.Float | n.Columns) and "landscape" in node.attributes.classes


def turn_pages(document: n.Document, job: Job) -> n.Document:
    """Afterwards each is a div with something in it, within nothing but other divs."""
    if not any(map(is_landscape, find(n.Parent, document))):
        return document

    def refused(node: n.Parent) -> n.Node:
        if not is_landscape(node):
            return node
        hint = "put `::: landscape` around the whole list, table, figure or box that holds it"
        warn(Fault("the page cannot be turned here", node.place, hint))
        return _upright(node)

    def turned(blocks: n.Nodes) -> n.Nodes:
        done: list[n.Node] = []
        for block in blocks:
            if isinstance(block, n.Parent) and is_landscape(block):
                content = rewrite_all((block,), n.Parent, _upright)
                if block.children:
                    content = (*_take_headings(done), *content)
                    content = (n.Div(block.place, content, n.styled_as("landscape")),)
                done += content
            elif done and is_landscape(done[-1]) and _is_page_break(block):
                continue
            elif isinstance(block, n.Div):
                done.append(replace(block, children=turned(block.children)))
            else:
                done += rewrite_all((block,), n.Parent, refused)
        return tuple(done)

    abstract = rewrite_all(document.abstract, n.Parent, refused)
    return replace(document, abstract=abstract, body=turned(document.body))


def _upright(node: n.Parent) -> n.Node:
    if not is_landscape(node):
        return node
    classes = tuple(name for name in node.attributes.classes if name != "landscape")
    return replace(node, attributes=replace(node.attributes, classes=classes))


def _take_headings(above: list[n.Node]) -> n.Nodes:
    """Headings just above move to the landscape page, or they would end the page before it."""
    headings: n.Nodes = ()
    while above and (isinstance(above[-1], n.Heading) or _is_page_break(above[-1])):
        block = above.pop()
        if isinstance(block, n.Heading):  # a page break would leave a blank page
            headings = (block, *headings)
    return headings


def _is_page_break(block: n.Node) -> bool:
    if isinstance(block, n.Paragraph):
        shown = [child for child in block.children if not is_blank(child)]
        return bool(shown) and all(map(_is_page_break, shown))
    return isinstance(block, n.PageBreak)
