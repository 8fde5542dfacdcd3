"""HTML that an author typed or a chunk showed, as the nodes that say the same."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree import ElementTree

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import find, rewrite
from reroll.publish.html.tables import with_minus
from reroll.publish.html.writer import Writer
from reroll.resolve.images.pictures import check
from reroll.weave.tables.grid import with_html_header
from reroll.word.tables import CELL_CONTENT

_STYLES: dict[str, n.Style] = {
    "b": "strong", "strong": "strong", "i": "emphasis", "em": "emphasis", "cite": "emphasis",
    "var": "emphasis", "dfn": "emphasis", "u": "underline", "ins": "underline", "s": "struck",
    "del": "struck", "strike": "struck", "sub": "subscript", "sup": "superscript",
    "code": "typewriter", "kbd": "typewriter", "samp": "typewriter", "tt": "typewriter",
    "mark": "highlighted", "nobr": "unbroken",
}  # fmt: skip
_PARENTS: dict[str, type[n.Parent]] = {
    "p": n.Paragraph, "blockquote": n.Quotation, "li": n.Item, "dl": n.DefinitionList,
    "dt": n.Term, "dd": n.Definition, "summary": n.Term,
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), n.Term),
    **dict.fromkeys(
        "div section article aside header footer main nav details figure figcaption address "
        "fieldset legend form caption tr td th option".split(),
        n.Div,
    ),
}  # fmt: skip
_TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")


def without_html(document: n.Document) -> n.Document:
    return rewrite(document, n.Element, _native)


def _native(element: n.Element) -> n.Node | n.Nodes:
    place, children, tag = element.place, element.children, element.tag
    values = element.attributes.values
    attributes = element.attributes
    match tag:
        case "style":
            return ()
        case "br":
            return n.LineBreak(place)
        case "hr":
            return n.HorizontalRule(place)
        case "a":
            attributes = replace(attributes, id=attributes.id or values.get("name", ""))
            return n.Link(place, children, attributes, address=values.get("href", ""))
        case "ul" | "ol":
            start = int(values["start"]) if re.fullmatch(r"\d{1,9}", values.get("start", "")) else 1
            return n.ItemList(place, children, attributes, is_ordered=tag == "ol", start=start)
        case "pre" | "textarea" if not any(find(n.Math, element)):
            return n.CodeBlock(place, text=_verbatim(element).strip("\n"))
        case "center":
            return n.Div(place, children, attributes).with_class("center")
        case "font":
            return n.Span(place, children, n.styled_as(style=f"color:{values.get('color')}"))
        case "q":
            return n.Span(place, (n.Text(place, "“"), *children, n.Text(place, "”")), attributes)
        case "table":
            return _table(element)
        case "svg":
            return _drawing(element)
    if tag in _STYLES:
        return n.Styled(place, children, attributes, style=_STYLES[tag])
    return _PARENTS.get(tag, n.Span)(place, children, attributes)


def _verbatim(node: n.Node) -> str:
    if isinstance(node, n.Element) and node.tag == "br":
        return "\n"
    if isinstance(node, n.Text | n.Value | n.Code | n.CodeBlock):
        return node.text
    return "".join(map(_verbatim, node.children)) if isinstance(node, n.Parent) else ""


def _table(element: n.Element) -> n.Node:
    place, table = element.place, with_html_header(_with_styles_in_cells(element))
    outside = tuple(_outside_cells(element))
    above = (n.Paragraph(place, outside, n.styled_as("caption")),) if outside else ()
    return n.Div(place, (*above, table), n.Attributes(element.attributes.id))


def _with_styles_in_cells(element: n.Element, inherited: str = "") -> n.Element:
    """Our own cells and rows have no style, so a span in each cell takes theirs."""
    style = f"{inherited};{element.attributes.values.get('style', '')}".strip(";")
    children = element.children
    if element.tag not in ("td", "th"):
        children = tuple(
            _with_styles_in_cells(child, style)
            if isinstance(child, n.Element) and child.tag in _TABLE_PARTS
            else child
            for child in children
        )
    elif re.search("color|background|font-(weight|style)|text-decoration", style):
        content = with_minus(n.Cell(element.place, children)) if _is_number(element) else element
        children = (
            n.Span(element.place, content.children, n.styled_as(CELL_CONTENT, style=style)),
        )
    return replace(element, children=children)


def _is_number(cell: n.Element) -> bool:
    return bool(re.match(r"-[\d.]", plain_text(cell)))


def _outside_cells(element: n.Element) -> Iterator[n.Node]:
    """Its caption, and any stray words, which a browser too puts above the table."""
    for child in element.children:
        tag = child.tag if isinstance(child, n.Element) else ""
        if isinstance(child, n.Element) and tag in ("thead", "tbody", "tfoot", "tr", "colgroup"):
            yield from _outside_cells(child)
        elif tag in ("td", "th") and element.tag == "tr":
            continue
        elif tag != "col" and not is_blank(child):
            yield child


def _drawing(element: n.Element) -> n.Node:
    """Tags were read in lower case; an HTML parser gives SVG its capitals back."""
    from reroll.publish.pdf.weasy import weasyprint

    page = weasyprint.HTML(string=Writer("html").write((element,))).etree_element
    image = Image(ElementTree.tostring(page.find(".//{http://www.w3.org/2000/svg}svg")))
    description = (n.Text(element.place, plain_text(element)),)
    ratio = check(image, "<svg>", element.place)
    return n.Picture(
        element.place, description, element.attributes, name="Drawing", image=image, ratio=ratio
    )
