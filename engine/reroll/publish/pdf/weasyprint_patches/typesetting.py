"""Two things that WeasyPrint lacks: a title with lines of even length, and figures that float.

Each wraps a function of its layout, so that neither needs a second layout of the report. They act
only where print.css asks for them.
"""

from functools import cache
from math import inf
from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.floating_figures import asks_for, with_floating_figures
from reroll.publish.pdf.weasyprint_patches.footnote_layout import mend_footnotes
from reroll.publish.pdf.weasyprint_patches.justifying import justify_with_care
from reroll.publish.pdf.weasyprint_patches.line_breaks import keep_line_breaks
from reroll.publish.pdf.weasyprint_patches.listing_rows import draw_rows_in_colour, row_as_one_box
from reroll.publish.pdf.weasyprint_patches.shortcuts import take_shortcuts
from reroll.publish.pdf.weasyprint_patches.whole_words import keep_words_whole

_block = weasyprint.layout.block
_lines_of = _block.iter_line_boxes


@cache
def extend_weasyprint() -> None:
    _block.iter_line_boxes = _lines
    _block._in_flow_layout = with_floating_figures
    mend_footnotes()
    justify_with_care()
    take_shortcuts()
    keep_line_breaks()
    keep_words_whole()
    draw_rows_in_colour()


def _lines(
    context: Any, text: Any, top: float, room_below: float, resume_at: Any, block: Any, *more: Any
) -> Any:
    *_, first_letter_style, first_line_style = more
    is_plain = not (resume_at or first_letter_style or first_line_style)
    if is_plain and (row := row_as_one_box(context, text, top, block)):
        return iter([(row, None)])
    if block.element_tag == "p" and not resume_at and asks_for(block, "balanced"):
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
