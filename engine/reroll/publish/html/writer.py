"""Write nodes as HTML."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from html import escape
from typing import Literal
from urllib.parse import quote

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import plain_text
from reroll.document.tree import walk
from reroll.errors import Place
from reroll.publish.html import direction, floats, footnotes, formulas, listings, tables
from reroll.resolve.formal import landscape
from reroll.text.words import Words

_STYLE_TAGS: dict[n.Style, str] = {
    "emphasis": "em",
    "strong": "strong",
    "underline": "u",
    "struck": "s",
    "subscript": "sub",
    "superscript": "sup",
    "typewriter": "code",
    "highlighted": "mark",
    "unbroken": "nobr",
}
# A footnote stands inside a paragraph, which any of these would end.
_NOT_IN_FOOTNOTES = ("p", "div", "ul", "ol", "li", "blockquote", "figure", "figcaption")
_BLOCKS = (
    n.Div, n.ItemList, n.Table, n.Float, n.Heading, n.Quotation, n.CodeBlock, n.PageBreak,
    n.HorizontalRule,
)  # fmt: skip
# The text's font has only ¹, ² and ³, which would not match the rest of an exponent.
_EXPONENT = re.compile("(?<=×\xa010)[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_IN_ONE_FONT = r"""<span style="font-family:'Reroll Wide'">\g<0></span>"""
_LONGEST_RUN = 500  # characters with no place to break
_EMPTY_TAGS = ("area", "br", "col", "hr", "param", "source", "track", "wbr")
# How many columns narrower a listing is inside each of these.
_LIST_INSET, _DIV_INSET, _QUOTATION_INSET = 6, 4, 3


@dataclass(frozen=True)
class Writer:
    """For a PDF, an image's address is `image:N`, by its index in `images`."""

    medium: Literal["pdf", "html"]
    images: dict[Image, int] = field(default_factory=dict)
    places: dict[Place, int] | None = None  # if given, each block is marked with its own
    footnotes: dict[int, int] = field(default_factory=dict)  # their numbers, by identity
    has_both_directions: bool = False
    words: Words = field(default_factory=Words)
    inset: int = 0
    is_in_footnote: bool = False
    stretch: float = 1  # the width of the text, as a multiple of the usual width
    is_turned: bool = False  # on a landscape page

    def widened_to(self, inches: float) -> "Writer":
        stretch = inches / floats.TEXT_WIDTH
        spare = int(listings.COLUMNS * (stretch - self.stretch))
        return replace(self, stretch=stretch, inset=self.inset - spare)

    def write(self, nodes: n.Nodes) -> str:
        parts = [self._node(node) for node in nodes]
        if self.medium == "pdf":
            _make_safe_to_break(nodes, parts)
        return "".join(parts)

    def tag(self, name: str, content: str, attributes: n.Attributes, **more: str | int) -> str:
        """`more` are further attributes of the tag; an empty one is left out."""
        if self.is_in_footnote and name in _NOT_IN_FOOTNOTES:
            attributes = replace(attributes, classes=("block", f"as-{name}", *attributes.classes))
            name = "span"
        pairs = {
            "id": attributes.id,
            "class": " ".join(attributes.classes),
            "style": attributes.values.get("style", ""),
        }
        pairs |= {key.replace("_", "-"): str(value) for key, value in more.items()}
        written = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items() if value)
        return f"<{name}{written}>{content}</{name}>"

    def mark(self, node: n.Node) -> str:
        """For `data-place`, by which a fault of layout is traced to its line."""
        if self.places is None:
            return ""
        return str(self.places.setdefault(node.place, len(self.places)))

    def address(self, image: Image) -> str:
        if self.medium == "html":
            return image.url
        number = self.images.setdefault(image, len(self.images))
        return f"image:{number}?drawn" if image.drawn else f"image:{number}"

    def _parent(self, name: str, node: n.Parent, inset: int = 0, **more: str | int) -> str:
        inner = replace(self, inset=self.inset + inset) if inset else self
        if not isinstance(node, n.Styled | n.Link):
            more["data_place"] = self.mark(node)
        if isinstance(node, n.Paragraph | n.Item | n.Term | n.Definition):
            more["dir"] = self.direction(node)
        return self.tag(name, inner.write(node.children), node.attributes, **more)

    def direction(self, block: n.Parent) -> str:
        return "rtl" if self.has_both_directions and direction.is_right_to_left(block) else ""

    def _node(self, node: n.Node) -> str:
        match node:
            case n.Text():
                return _breakable(node.text, _escaped)
            case n.Value():
                # Unicode allows a line to break between a minus and a currency's sign.
                html = _breakable(node.text, escape)
                html = re.sub(r"−[$€£¥][\d,.]+", r"<nobr>\g<0></nobr>", html)
                return _EXPONENT.sub(_IN_ONE_FONT, html)
            case n.Math():
                return formulas.write(self, node)
            case n.Code():
                return f"<code>{_breakable(node.text, escape)}</code>"
            case n.Styled():
                return self._parent(_STYLE_TAGS[node.style], node)
            case n.Span() | n.Anchor():
                return self._parent("span", node)
            case n.Link():
                return self._parent("a", node, href=safe_address(node.address))
            case n.LineBreak():
                return "<br>"
            case n.Footnote():
                return footnotes.write(self, node)
            case n.Picture():
                return floats.write_picture(self, node)
            case n.Element():
                return self._element(node)
        return self._block(node)

    def _block(self, node: n.Node) -> str:
        match node:
            case n.Paragraph():
                return self._paragraph(node)
            case n.Heading():
                return self._heading(node) + "\n"
            case n.Div() if self.medium == "pdf" and landscape.is_landscape(node):
                turned = replace(self.widened_to(landscape.WIDTH), is_turned=True)
                return turned._parent("div", node, 0) + "\n"
            case n.Div():
                return self._parent("div", node, _DIV_INSET) + "\n"
            case n.Quotation():
                return self._parent("blockquote", node, _QUOTATION_INSET) + "\n"
            case n.ItemList():
                name = "ol" if node.is_ordered else "ul"
                start = "" if node.start == 1 else node.start
                return self._parent(name, node, _LIST_INSET, start=start) + "\n"
            case n.Item():
                return self._item(node)
            case n.DefinitionList():
                return self._parent("dl", node, _LIST_INSET) + "\n"
            case n.Term():
                return self._parent("dt", node)
            case n.Definition():
                return self._parent("dd", node)
            case n.CodeBlock():
                return listings.write(self, node)
            case n.Table():
                return tables.write(self, node)
            case n.Float():
                return floats.write(self, node)
            case n.Columns():
                return floats.write_columns(self, node)
            case n.HorizontalRule():
                return "<hr>\n"
            case n.PageBreak():
                return self.tag("div", "", n.styled_as("page-break"))
        raise TypeError(f"a {type(node).__name__} should not have reached the writer")

    def _paragraph(self, paragraph: n.Paragraph) -> str:
        if paragraph.is_tight:
            return self.write(paragraph.children)
        if any(map(_is_block, paragraph.children)):  # from LaTeX; a <p> cannot hold one
            return self._parent("div", paragraph.with_class("paragraph")) + "\n"
        return self._parent("p", paragraph) + "\n"

    def _heading(self, heading: n.Heading) -> str:
        content, bookmark = self.write(heading.children), plain_text(heading)
        if heading.lead:
            content = f'<span class="number">{escape(heading.lead)}</span> {content}'
            separator = ": " if " " in heading.lead else " "
            bookmark = f"{heading.lead}{separator}{bookmark}".strip(": ")
        if heading.points:
            content = f'<span class="points">{escape(heading.points)}</span>{content}'
        more = {"data_bookmark": bookmark, "data_place": self.mark(heading)}
        more["dir"] = self.direction(heading)
        return self.tag(f"h{heading.level}", content, heading.attributes, **more)

    def _item(self, item: n.Item) -> str:
        if not item.marker:
            return self._parent("li", item)
        content = f"<b>{self.write(item.marker)}</b> {self.write(item.children)}"
        return self.tag("li", content, item.with_class("own-marker").attributes)

    def _element(self, element: n.Element) -> str:
        if element.tag == "table" and (fitted := tables.write_if_too_wide(self, element)):
            return fitted
        if element.tag == "style":
            rules = "".join(child.text for child in element.children if isinstance(child, n.Text))
            return f"<style>{rules}</style>"
        attributes = element.attributes
        pairs = {"id": attributes.id, "class": " ".join(attributes.classes)}
        pairs = {key: value for key, value in pairs.items() if value} | dict(attributes.values)
        if mark := self.mark(element):
            pairs["data-place"] = mark
        written = "".join(f' {key}="{escape(value)}"' for key, value in pairs.items())
        if element.tag in _EMPTY_TAGS:
            return f"<{element.tag}{written}>"
        if self.is_in_footnote and element.tag in _NOT_IN_FOOTNOTES:
            return self._parent(element.tag, element)
        return f"<{element.tag}{written}>{self.write(element.children)}</{element.tag}>"


def _breakable(words: str, escaped: Callable[[str], str]) -> str:
    """WeasyPrint measures all that is left of a word for each line that it breaks off it."""
    if len(words) <= _LONGEST_RUN:
        return escaped(words)
    html, start = "", 0
    for word in re.finditer(r"[^ \n]+", words):
        for cut in range(word.start() + _LONGEST_RUN, word.end(), _LONGEST_RUN):
            html += escaped(words[start:cut]) + "<wbr>"
            start = cut
    return html + escaped(words[start:])


def _escaped(words: str) -> str:
    return escape(words, quote=False).replace('"', "&quot;")


def safe_address(address: str) -> str:
    if address.startswith("#"):
        return address
    if re.match(r"\s*(javascript|vbscript|data):", address, re.IGNORECASE):
        return ""
    return quote(address, safe="%/:?#[]@!$&()*+,;=~'")


def _is_block(node: n.Node) -> bool:
    if isinstance(node, n.Footnote):
        return False
    return any(isinstance(part, _BLOCKS) for part in walk(node))


def _make_safe_to_break(nodes: n.Nodes, parts: list[str]) -> None:
    """Give the space before a formula, a link or emphasis a box of its own.

    When only the last space of a run of text is too much for the line, WeasyPrint 70 keeps the
    run's first word and sends all the rest to the next line.
    """
    ending = ""  # of the run of text so far
    for index, node in enumerate(nodes):
        if isinstance(node, n.Text | n.Value):
            ending = (ending + node.text)[-2:]
            continue
        if _has_own_box(node) and re.fullmatch(r"\S[ \n]", ending) and parts[index - 1]:
            parts[index - 1] = parts[index - 1][:-1] + "<span> </span>"
        ending = ""


def _has_own_box(node: n.Node) -> bool:
    if isinstance(node, n.Styled):
        return node.style in ("strong", "emphasis", "typewriter")
    return isinstance(node, n.Math | n.Link | n.Code | n.Span | n.Anchor | n.Footnote)
