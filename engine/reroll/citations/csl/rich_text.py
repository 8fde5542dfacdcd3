"""citeproc's HTML as nodes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser

from reroll.document import nodes as n
from reroll.errors import Place

_STYLES: dict[str, n.Style] = {
    "i": "emphasis",
    "em": "emphasis",
    "b": "strong",
    "sup": "superscript",
    "sub": "subscript",
    "text-decoration:underline;": "underline",
}
_SPANS = {"font-variant:small-caps;": "smallcaps", "font-style:normal;": "upright"}


@dataclass
class _Open:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list[n.Node] = field(default_factory=list)


class RichText(HTMLParser):
    """`label` is what an entry has in its margin, such as [1]. `anchors` are by the works' ids."""

    def __init__(self, html: str, place: Place, anchors: Mapping[str, str]) -> None:
        super().__init__()
        self.place = place
        self.anchors = anchors
        self.label: n.Nodes = ()
        self.open = [_Open("")]
        self.feed("".join(line.strip(" ") for line in html.split("\n")))
        self.close()
        self.nodes = tuple(node for element in self.open for node in element.children)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open.append(_Open(tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(n.Text(self.place, data))

    def handle_endtag(self, tag: str) -> None:
        if self.open[-1].tag == tag:
            closed = self.open.pop()
            self.open[-1].children += self._nodes(closed)

    def _nodes(self, element: _Open) -> n.Nodes:
        place, children, given = self.place, tuple(element.children), element.attributes
        look = given.get("style") or element.tag
        if look in _STYLES:
            return (n.Styled(place, children, style=_STYLES[look]),)
        if look in _SPANS:
            return (n.Span(place, children, n.styled_as(_SPANS[look])),)
        if anchor := self.anchors.get(given.get("work") or ""):
            return (n.Link(place, children, address=f"#{anchor}"),)
        # citeproc takes any address that does not start with http for a DOI.
        if re.match(r"https?://(?!doi\.org/(?!10\.))", address := given.get("href") or ""):
            return (n.Link(place, children, address=address),)
        if given.get("class") == "csl-left-margin":
            self.label = children
            return ()
        if given.get("class") in ("csl-block", "csl-indent") and self.open[-1].children:
            return (n.LineBreak(place), *children)
        if given.get("class") == "csl-block":
            return (*children, n.LineBreak(place))
        return children
