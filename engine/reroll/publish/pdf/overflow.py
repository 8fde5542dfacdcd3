"""After layout, find content that is off its page, over the footer, clipped, or on no page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reroll.errors import shorten
from reroll.publish.pdf.weasy import weasyprint

boxes = weasyprint.formatting_structure.boxes

SLACK = 1.5  # CSS pixels
BELOW_THE_TEXT = 16  # pixels of the bottom margin that are clear of the footer
MARK = "data-place"  # the attribute by which a box says where it was typed


@dataclass(frozen=True)
class Overflow:
    page: int
    problem: str
    words: str  # the first that are lost
    mark: int | None  # of the nearest box that has one
    unbroken: int | None  # the mark of a box around it that cannot go on to the next page


@dataclass(frozen=True)
class _Edges:
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "_Edges") -> bool:
        across = other.left >= self.left - SLACK and other.right <= self.right + SLACK
        return across and other.top >= self.top - SLACK and other.bottom <= self.bottom + SLACK


@dataclass(frozen=True)
class _Surroundings:
    mark: int | None = None
    unbroken: int | None = None
    clips: tuple[_Edges, ...] = ()
    is_positioned: bool = False  # by a style sheet, which may mean it to be in a margin


def find_overflows(laid_out: Any) -> list[Overflow]:
    """The first in each marked block. `laid_out` is WeasyPrint's document."""
    found: dict[int | None, Overflow] = {}
    for number, page in enumerate(laid_out.pages, start=1):
        page_box = page._page_box  # WeasyPrint's only way to the boxes
        paper = _Edges(0, 0, page.width, page.height)
        foot = page_box.content_box_y() + page_box.height + BELOW_THE_TEXT
        flows = [box for box in page_box.children if not isinstance(box, boxes.MarginBox)]
        for box, around in _content(flows, _Surroundings()):
            if problem := _problem(_edges(box), around, paper, foot):
                words = getattr(box, "text", "") or box.element.get("alt", "")
                overflow = Overflow(
                    number, problem, shorten(words.strip(), 40), around.mark, around.unbroken
                )
                found.setdefault(around.mark, overflow)
    return [*found.values(), *_lost_footnotes(laid_out)]


def _lost_footnotes(laid_out: Any) -> list[Overflow]:
    """The footnotes that have a mark on some page but are printed on none."""
    calls: dict[Any, int] = {}
    printed: set[Any] = set()
    for number, page in enumerate(laid_out.pages, start=1):
        for box in page._page_box.descendants():
            if box.footnote:
                calls[box.footnote.element] = number
            elif isinstance(box, boxes.FootnoteAreaBox):
                printed.update(note.element for note in box.children)
    lost = []
    for note, number in calls.items():
        if note not in printed:
            words = shorten("".join(note.itertext()), 40)
            mark = int(note.get(MARK)) if note.get(MARK, "").isdecimal() else None
            lost.append(Overflow(number, "footnote has no room on any page", words, mark, None))
    return lost


def _content(siblings: list[Any], around: _Surroundings) -> Iterator[tuple[Any, _Surroundings]]:
    """The text and images that are to be seen."""
    for box in siblings:
        if isinstance(box, boxes.TextBox):
            if box.text.strip() and box.style["visibility"] == "visible":
                yield box, around
        elif box.style["transform"]:  # its boxes are not where it is drawn
            continue
        elif hasattr(box, "replacement"):
            yield box, _inside(box, around)
        else:
            yield from _content(getattr(box, "children", []), _inside(box, around))


def _inside(box: Any, around: _Surroundings) -> _Surroundings:
    mark, unbroken, clips = around.mark, around.unbroken, around.clips
    typed = box.element.get(MARK, "") if box.element is not None else ""
    if typed.isdecimal():
        mark = int(typed)
        if unbroken is None and box.style["display"] == ("inline", "flow-root"):
            unbroken = mark
    if box.style["overflow"] != "visible" and isinstance(box, boxes.BlockContainerBox):
        left, top = box.padding_box_x(), box.padding_box_y()
        clips += (_Edges(left, top, left + box.padding_width(), top + box.padding_height()),)
    is_positioned = around.is_positioned or box.style["position"] in ("fixed", "absolute")
    return _Surroundings(mark, unbroken, clips, is_positioned)


def _edges(box: Any) -> _Edges:
    left, top = box.content_box_x(), box.content_box_y()
    return _Edges(left, top, left + box.width, top + box.height)


def _problem(edges: _Edges, around: _Surroundings, paper: _Edges, foot: float) -> str | None:
    if not paper.holds(edges):
        return "runs off the page"
    if edges.bottom > foot and not around.is_positioned:
        return "runs over the foot of the page"
    if not all(clip.holds(edges) for clip in around.clips):
        return "is cut off by its box"
    return None
