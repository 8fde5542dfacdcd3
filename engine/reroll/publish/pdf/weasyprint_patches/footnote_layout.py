"""Keep WeasyPrint 70 from losing a footnote that has to go on to the next page.

Each mend wraps a function of its layout. overflow.py checks afterwards that no note is lost.
"""

from typing import Any

from reroll.publish.pdf.weasy import weasyprint

_layout = weasyprint.layout
_make_pages = _layout.make_all_pages
_name_of_new_page = _layout.block.block_level_page_name


def mend_footnotes() -> None:
    _layout.make_all_pages = _all_pages_again
    _layout.block.block_level_page_name = _no_break_between_footnotes


def _all_pages_again(context: Any, root: Any, html: Any, old_pages: list[Any]) -> Any:
    """WeasyPrint makes some pages again once it knows the page numbers, and keeps the others.

    It forgets which footnotes a kept page handed to the next, so if any was, we keep no page.
    """
    if any(map(_has_an_earlier_footnote, old_pages)):
        old_pages = []
    return _make_pages(context, root, html, old_pages)


def _has_an_earlier_footnote(page: Any) -> bool:
    text, footnotes, _ = page.children
    if not footnotes.children:
        return False
    called = {box.footnote.element for box in text.descendants() if box.footnote}
    return any(note.element not in called for note in footnotes.children)


def _no_break_between_footnotes(before: Any, after: Any) -> str | None:
    """A note from an upright page and one from a landscape page may share the foot of a page."""
    if after.element is not None and "footnote" in after.element.get("class", "").split():
        return None
    name: str | None = _name_of_new_page(before, after)
    return name
