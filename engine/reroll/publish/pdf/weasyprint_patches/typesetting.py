"""Two things that WeasyPrint lacks: a title with lines of even length, and figures that float.

Each wraps a function of its layout, so that neither needs a second layout of the report. They act
only where print.css asks for them.
"""

from functools import cache
from math import inf
from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.footnote_layout import mend_footnotes
from reroll.publish.pdf.weasyprint_patches.listing_rows import draw_rows_in_colour, row_as_one_box
from reroll.publish.pdf.weasyprint_patches.shortcuts import take_shortcuts

_block = weasyprint.layout.block
_lines_of = _block.iter_line_boxes
_lay_out_child = _block._in_flow_layout

# A figure may come before these. Anything else, such as a list, may go on from the paragraph above.
_FRESH_TAGS = ("p", "figure", "h1", "h2", "h3", "h4", "h5", "h6")
_FRESH_CLASSES = {"answer", "table"}


@cache
def extend_weasyprint() -> None:
    _block.iter_line_boxes = _lines
    _block._in_flow_layout = _with_floating_figures
    mend_footnotes()
    take_shortcuts()
    draw_rows_in_colour()


def _asks_for(box: Any, variable: str) -> bool:
    """Whether the box has `--variable: yes`."""
    return any(getattr(token, "value", "") == "yes" for token in box.style[f"__{variable}"])


def _classes(box: Any) -> set[str]:
    return set(box.element.get("class", "").split()) if box.element is not None else set()


def _lines(
    context: Any, text: Any, top: float, room_below: float, resume_at: Any, block: Any, *more: Any
) -> Any:
    *_, first_letter_style, first_line_style = more
    is_plain = not (resume_at or first_letter_style or first_line_style)
    if is_plain and (row := row_as_one_box(context, text, top, block)):
        return iter([(row, None)])
    if block.element_tag == "p" and not resume_at and _asks_for(block, "balanced"):
        _narrow(context, text, block)
    return _lines_of(context, text, top, room_below, resume_at, block, *more)


def _narrow(context: Any, text: Any, block: Any) -> None:
    """Make a block as narrow as it can be with no more lines, and no word split."""

    def count_lines(width: float) -> int:
        block.width = width
        return len(list(_lines_of(context, text, 0, -inf, None, block, [], [], None, None)))

    whole = block.width
    count = count_lines(whole)
    if count < 2:
        return
    too_narrow = weasyprint.layout.preferred.inline_min_content_width(context, text, outer=False)
    enough = whole
    while enough - too_narrow > 2:
        middle = (enough + too_narrow) / 2
        if count_lines(middle) > count:
            too_narrow = middle
        else:
            enough = middle
    block.width = enough
    spare = whole - enough
    share_on_left = {"center": 0.5, "right": 1, "end": 1}.get(block.style["text_align_all"], 0)
    block.padding_left += spare * share_on_left
    block.padding_right += spare * (1 - share_on_left)


def _with_floating_figures(
    context: Any, parent: Any, index: int, given: Any, *arguments: Any
) -> Any:
    """A figure that does not fit changes places with the paragraph after it, if that fits."""
    if parent.element_tag != "main":
        return _lay_out_child(context, parent, index, given, *arguments)
    placed, is_empty, absolute, fixed, margins, *more = arguments
    position = given.position_x, given.position_y
    margins_before = list(margins)

    def lay_out(adjoining_margins: list[float]) -> tuple[Any, bool]:
        child = parent.children[index]  # the caller's list is from before any change of places
        child.position_x, child.position_y = position
        outcome = _lay_out_child(
            context,
            parent,
            index,
            child,
            placed,
            is_empty,
            absolute,
            fixed,
            adjoining_margins,
            *more,
        )
        return outcome, outcome[2] == {index: None}  # where the next page starts

    outcome, is_put_off = lay_out(margins)
    # WeasyPrint makes some pages again once it knows their numbers, and keeps those after them.
    is_new_page = len(context.page_maker) == context.current_page
    if not (is_put_off and is_new_page and _may_float(placed, *parent.children[index : index + 3])):
        return outcome
    _change_places(parent, index)
    outcome, is_put_off = lay_out(margins_before)
    if is_put_off:
        _change_places(parent, index)
    return outcome


def _may_float(placed: list[Any], figure: Any, paragraph: Any = None, after: Any = None) -> bool:
    if figure.element_tag != "figure" or not _asks_for(figure, "floats"):
        return False
    if figure.element.find("figcaption") is None:  # the text has no number to call it by
        return False
    if paragraph is None or paragraph.element_tag != "p" or not paragraph.is_in_normal_flow():
        return False
    pairs = [(placed[-1], paragraph), (figure, paragraph), (paragraph, figure)]
    if after is not None:
        if after.element_tag not in _FRESH_TAGS and not _classes(after) & _FRESH_CLASSES:
            return False
        if after.element_tag == "p":  # it may be an equation
            pairs.append((paragraph, after))
    is_free = all(_block.block_level_page_break(*pair) == "auto" for pair in pairs)
    return is_free and figure.page_values() == paragraph.page_values()


def _change_places(parent: Any, index: int) -> None:
    children = list(parent.children)
    children[index], children[index + 1] = children[index + 1], children[index]
    parent.children = children
