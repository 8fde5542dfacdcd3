"""After layout, find content that is off its page, over other text, clipped, or on no page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from reroll.errors import shorten
from reroll.publish.pdf.weasy import weasyprint

boxes = weasyprint.formatting_structure.boxes

SLACK = 1.5  # CSS pixels
BELOW_THE_TEXT = 16  # pixels of the bottom margin that are clear of the footer
TILE = 48  # pixels; text is compared only with the text in the same squares of the page
LETTER_HEIGHT = 0.6  # ems above the baseline, which every line keeps to itself
MARK = "data-place"  # the attribute by which a box says where it was typed


@dataclass(frozen=True)
class Overflow:
    page: int
    problem: str
    words: str  # the first that are lost
    mark: int | None  # of the nearest box that has one
    unbroken: int | None  # the mark of a box around it that cannot go on to the next page
    is_crowded: bool = False  # it needs more width, or a place of its own


@dataclass(frozen=True)
class _Edges:
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "_Edges") -> bool:
        across = other.left >= self.left - SLACK and other.right <= self.right + SLACK
        return across and other.top >= self.top - SLACK and other.bottom <= self.bottom + SLACK

    def overlaps(self, other: "_Edges") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return across > SLACK and down > SLACK

    def tiles(self) -> Iterator[tuple[int, int]]:
        across = range(int(self.left // TILE), int(self.right // TILE) + 1)
        return product(across, range(int(self.top // TILE), int(self.bottom // TILE) + 1))


@dataclass(frozen=True)
class _Surroundings:
    mark: int | None = None
    unbroken: int | None = None
    clips: tuple[_Edges, ...] = ()
    is_positioned: bool = False  # by a style sheet, which may mean it to be in a margin
    is_backdrop: bool = False  # such as a watermark, which is meant to lie under the text
    line: Any = None
    column: _Edges | None = None  # of the box that `unbroken` marks
    is_in_table: bool = False  # one inside that box


_Placed = tuple[Any, _Surroundings]


def find_overflows(laid_out: Any) -> list[Overflow]:
    """The first in each marked block. `laid_out` is WeasyPrint's document."""
    found: dict[int | None, Overflow] = {}
    for number, page in enumerate(laid_out.pages, start=1):
        page_box = page._page_box  # WeasyPrint's only way to the boxes
        paper = _Edges(0, 0, page.width, page.height)
        foot = page_box.content_box_y() + page_box.height + BELOW_THE_TEXT
        flows = [box for box in page_box.children if not isinstance(box, boxes.MarginBox)]
        content = list(_content(flows, _Surroundings()))
        faults = [
            (box, around, problem, False)
            for box, around in content
            if (problem := _problem(_edges(box), around, paper, foot))
        ]
        faults += [(*each, "is wider than its column", True) for each in _too_wide(content)]
        faults += [
            (*each, "is printed over other text", True) for each in _overprinted(content, paper)
        ]
        for box, around, problem, is_crowded in faults:
            words = shorten((getattr(box, "text", "") or box.element.get("alt", "")).strip(), 40)
            overflow = Overflow(number, problem, words, around.mark, around.unbroken, is_crowded)
            found.setdefault(around.mark, overflow)
    return [*found.values(), *_lost_footnotes(laid_out)]


def _too_wide(content: list[_Placed]) -> Iterator[_Placed]:
    """The text of a table that reaches out of its column."""
    for box, around in content:
        if around.is_in_table and around.column and _edges(box).right > around.column.right + SLACK:
            yield box, around


def _overprinted(content: list[_Placed], paper: _Edges) -> Iterator[_Placed]:
    """Text that lies on text of another line. Of the two, the one in a column, else the later."""
    tiles: dict[tuple[int, int], list[tuple[_Edges, _Placed]]] = defaultdict(list)
    for box, around in content:
        if not isinstance(box, boxes.TextBox) or around.is_backdrop or box.style["color"].alpha < 1:
            continue
        ink = _letters(box)
        if not paper.holds(ink) or not ink.overlaps(ink):  # reported already, or a mere speck
            continue
        near = (each for tile in ink.tiles() for each in tiles[tile])
        for edges, (other, beside) in near:
            if beside.line is not around.line and ink.overlaps(edges):
                yield (box, around) if beside.unbroken is None else (other, beside)
                break
        else:  # a tile holds only text that lies apart, and so never much of it
            for tile in ink.tiles():
                tiles[tile].append((ink, (box, around)))


def _letters(text: Any) -> _Edges:
    baseline = text.position_y + text.baseline
    top = baseline - LETTER_HEIGHT * text.style["font_size"]
    return _Edges(text.position_x, top, text.position_x + text.width, baseline)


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


def _content(siblings: list[Any], around: _Surroundings) -> Iterator[_Placed]:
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
    column, is_in_table = around.column, around.is_in_table
    typed = box.element.get(MARK, "") if box.element is not None else ""
    if typed.isdecimal():
        mark = int(typed)
        if unbroken is None and box.style["display"] == ("inline", "flow-root"):
            unbroken, column, is_in_table = mark, _edges(box), False
    if box.style["overflow"] != "visible" and isinstance(box, boxes.BlockContainerBox):
        left, top = box.padding_box_x(), box.padding_box_y()
        clips += (_Edges(left, top, left + box.padding_width(), top + box.padding_height()),)
    is_positioned = around.is_positioned or box.style["position"] in ("fixed", "absolute")
    is_backdrop = around.is_backdrop or box.style["position"] == "fixed" or box.style["opacity"] < 1
    line = box if isinstance(box, boxes.LineBox) else around.line
    is_in_table = is_in_table or isinstance(box, boxes.TableBox)
    return _Surroundings(
        mark, unbroken, clips, is_positioned, is_backdrop, line, column, is_in_table
    )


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
