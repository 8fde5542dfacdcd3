"""Find what the author's CSS hides in finished HTML, where any selector can be decided."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from reroll.resolve.hiding.styles import StyleRule

_VOID = "area base br col embed hr img input link meta param source track wbr".split()
# These selectors can start to match when the reader hovers or clicks.
_READERS_STATE = re.compile(r":(?:hover|focus(?:-\w+)?|active|target|checked)\b|\[open\]")


@dataclass(frozen=True)
class Unseen:
    """The content of a hidden element, as offsets into the HTML."""

    selector: str
    start: int
    end: int


def without_unseen(html: str, rules: list[StyleRule]) -> str:
    for part in reversed(find_unseen(html, rules)):
        html = html[: part.start] + html[part.end :]
    return html


def find_unseen(html: str, rules: list[StyleRule]) -> list[Unseen]:
    """In order. A rule under a condition, such as `@media`, may show a part but never hides it."""
    if not any(rule.hides for rule in rules):
        return []
    import cssselect2  # type: ignore[import-untyped]

    matcher = cssselect2.Matcher()
    for rule in rules:
        if rule.hides and rule.condition:
            continue
        typed = rule.selector if rule.hides else _READERS_STATE.sub(":nth-child(n)", rule.selector)
        try:
            for selector in cssselect2.compile_selector_list(typed):
                matcher.add_selector(selector, rule)
        except cssselect2.SelectorError:  # WeasyPrint, which uses this library, skips it too
            continue
    outline = _Outline(html)

    def within(parent: Any) -> Iterator[Unseen]:
        for child in parent.iter_children():
            element = child.etree_element
            # The matches come weakest first, and the sort keeps that order among equals.
            found = sorted((m[-1] for m in matcher.match(child)), key=lambda r: r.is_important)
            if found and found[-1].hides and element in outline.ends and _may_go(element):
                yield Unseen(found[-1].selector, outline.starts[element], outline.ends[element])
            else:
                yield from within(child)

    return list(within(cssselect2.ElementWrapper.from_html_root(outline.root)))


def _may_go(element: Element) -> bool:
    """A style applies even when hidden, and an element's own `display` outranks the sheet."""
    has_own = re.search(r"(?<![\w-])(display|visibility)\s*:", element.get("style", ""))
    return not has_own and next(element.iter("style"), None) is None


class _Outline(HTMLParser):
    """The elements, and where the content of each starts and ends."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.root = Element("document")
        self.starts: dict[Element, int] = {}
        self.ends: dict[Element, int] = {}
        self._open = [self.root]
        self._lines = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
        self.feed(html)
        self.close()

    def _here(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        SubElement(self._open[-1], tag, {key: value or "" for key, value in attrs})

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_startendtag(tag, attrs)
        if tag not in _VOID:
            self._open.append(self._open[-1][-1])
            self.starts[self._open[-1]] = self._here() + len(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        while any(element.tag == tag for element in self._open[1:]):
            if (element := self._open.pop()).tag == tag:
                self.ends[element] = self._here()
                return

    def handle_data(self, data: str) -> None:
        self._open[-1].text = data  # so that `:empty` is right
