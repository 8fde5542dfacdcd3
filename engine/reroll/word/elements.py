"""The elements of Pandoc's tree, as its JSON has them. These are the same in Pandoc 2.17 and 3."""

from collections.abc import Sequence
from typing import Any

from reroll.word.ooxml import LAYOUT, Layout

Json = dict[str, Any]

LINE_BREAK: Json = {"t": "LineBreak"}
_NO_ATTRIBUTES: list[Any] = ["", [], []]


def element(kind: str, content: Any) -> Json:
    return {"t": kind, "c": content}


def text(words: str) -> Json:
    return element("Str", words)


def raw_inline(xml: str) -> Json:
    return element("RawInline", ["openxml", xml])


def raw_block(xml: str) -> Json:
    return element("RawBlock", ["openxml", xml])


def span(content: Sequence[Json], key: str, value: str) -> Json:
    return element("Span", [["", [], [[key, value]]], content])


def styled(style: str, *content: Json) -> Json:
    return span(content, "custom-style", style)


def link_to_bookmark(name: str, content: Sequence[Json]) -> Json:
    """Some versions of Pandoc rename bookmarks, so it writes neither them nor the links to them."""
    start, end = raw_inline(f'<w:hyperlink w:anchor="{name}">'), raw_inline("</w:hyperlink>")
    return styled("Hyperlink", start, *content, end)


def link(address: str, content: Sequence[Json]) -> Json:
    return element("Link", [_NO_ATTRIBUTES, content, [address, ""]])


def image(file: str, description: str, width: float, height: float) -> Json:
    sizes = [["width", f"{width:.2f}pt"], ["height", f"{height:.2f}pt"]]
    return element("Image", [["", [], sizes], [text(description)], [file, ""]])


def paragraph(layout: Layout, *content: Json) -> Json:
    """Pandoc has no place for an indent or an alignment, so we put the layout first."""
    return element("Para", [raw_inline(f"<{LAYOUT}>{layout.xml}</{LAYOUT}>"), *content])


def gap(points: float | None = None) -> Json:
    """Word joins two tables that touch, and wants a paragraph at the end of each cell."""
    return paragraph(Layout("Gap", before=points))
