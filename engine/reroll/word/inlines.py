"""Write inline nodes, such as text, emphasis, links and footnotes."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.publish.html import direction
from reroll.publish.html.writer import safe_address
from reroll.word import css, pictures
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.math import formulas
from reroll.word.ooxml import Layout, run_by_reader, w

if TYPE_CHECKING:
    from reroll.word.writer import Writer

# By a node's style or class: Pandoc's own element, or else a style of characters.
_ELEMENTS = {
    "emphasis": "Emph", "strong": "Strong", "underline": "Underline", "struck": "Strikeout",
    "subscript": "Subscript", "superscript": "Superscript", "smallcaps": "SmallCaps",
    "rule": "Underline",
}  # fmt: skip
_STYLES = {
    "typewriter": "Verbatim Char", "highlighted": "Highlighted", "mark": "Highlighted",
    "lead": "Lead", "unanswered": "Unanswered", "stand-in": "Stand In", "fbox": "Framed",
}  # fmt: skip
_NO_BREAK_SPACE = 0.25  # ems
# LibreOffice would break a line between a minus and a currency's sign. Word may show this as a box.
_JOINER = e.raw_inline(run_by_reader("", w("t", "\u2060")))


def write(writer: "Writer", nodes: n.Nodes) -> list[Json]:
    return [part for node in nodes for part in _node(writer, node)]


def _node(writer: "Writer", node: n.Node) -> list[Json]:
    match node:
        case n.Text() | n.Value():
            return _words(writer, node)
        case n.Code():
            return [e.styled("Verbatim Char", e.text(node.text.replace("\n", " ")))]
        case n.LineBreak():
            return [e.LINE_BREAK]
        case n.Math():
            return [formulas.write_inline(writer, node)]
        case n.Footnote():
            return _footnote(writer, node)
        case n.Picture():
            return [*writer.bookmark(node), _picture(writer, node)]
        case n.Span() if "hspace" in node.attributes.classes:
            width = min(css.points(css.declared(node).get("width"), writer.width), writer.width)
            blank = e.text("\xa0" * round(width / (_NO_BREAK_SPACE * writer.size)))
            return dressed(writer, node, [blank])
        case n.Span() if "task-box" in node.attributes.classes:
            return [*write(writer, node.children), e.text(" ")]
        case n.Styled() | n.Span() | n.Anchor() | n.Link():
            return [*writer.bookmark(node), *dressed(writer, node, write(writer, node.children))]
    raise TypeError(f"a {type(node).__name__} should not have reached the writer")


def _words(writer: "Writer", node: n.Text | n.Value) -> list[Json]:
    first, *others = re.split(r"(?<=−)(?=[$€£¥])", re.sub(r"[ \t\r\n]+", " ", node.text))
    words = [e.text(first)]
    for piece in others:
        words += [_JOINER, e.text(piece)]
    if writer.has_both_directions and direction.is_right_to_left(n.Span(node.place, (node,))):
        return [e.span(words, "dir", "rtl")]
    return words


def dressed(writer: "Writer", node: n.Parent, content: list[Json]) -> list[Json]:
    """The content, with the look that a node gives to what it holds."""
    names = list(node.attributes.classes)
    if isinstance(node, n.Styled):
        names.append(node.style)
    if writer.is_framed(node):
        names.remove("fbox")
    style = css.declared(node)
    if style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
        names.append("strong")
    if style.get("font-style") == "italic":
        names.append("emphasis")
    if "line-through" in style.get("text-decoration", ""):
        names.append("struck")
    if "lead" in names and "strong" in names:  # in Word, bold upon a bold style may cancel it
        names.remove("strong")
    for name in dict.fromkeys(names):
        if name in _ELEMENTS:
            content = [e.element(_ELEMENTS[name], content)]
        elif name in _STYLES:
            content = [e.styled(_STYLES[name], *content)]
    colour = css.colour_of(style.get("color", ""))
    background = css.background(node)
    if colour or background:
        content = [e.styled(writer.parts.coloured(colour, background), *content)]
    if isinstance(node, n.Link) and (address := safe_address(node.address)):
        if address.startswith("#"):
            return [e.link_to_bookmark(writer.parts.bookmark(address.removeprefix("#")), content)]
        return [e.link(address, content)]
    return content


def _footnote(writer: "Writer", note: n.Footnote) -> list[Json]:
    if writer.is_in_footnote:  # Word refuses a file with a note in a note
        return [e.text(f" [{plain_text(*note.children)}]")]
    inner = replace(writer.afresh(), layout=Layout("Footnote Text"), is_in_footnote=True)
    return [e.element("Note", inner.write(note.children))]


def _picture(writer: "Writer", picture: n.Picture) -> Json:
    given = picture.attributes.values.get("fig-alt")
    description = given or plain_text(*picture.children) or picture.name
    image = pictures.sized(picture, writer.room, writer.paper.tallest_picture)
    return e.image(writer.parts.file_of(image), description, image.width, image.height)
