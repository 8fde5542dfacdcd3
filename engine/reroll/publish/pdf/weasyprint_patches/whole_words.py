"""Keep words whole in a line that is all bold, italic or a link.

Only a word that starts a line may be split for being too long. WeasyPrint takes every piece of
text in a line's first element for the start, so it splits a word after a formula or code there.
"""

from typing import Any

from reroll.publish.pdf.weasy import weasyprint

_inline = weasyprint.layout.inline
_split_box, _split_text = _inline.split_inline_box, _inline.split_text_box
_LineBox = weasyprint.formatting_structure.boxes.LineBox


def keep_words_whole() -> None:
    _inline.split_inline_box = _noting_line_start
    _inline.split_text_box = _knowing_line_start


def _noting_line_start(context: Any, box: Any, left: float, *more: Any, **named: Any) -> Any:
    if not isinstance(box, _LineBox):
        return _split_box(context, box, left, *more, **named)
    outer = getattr(context, "line_start", left)  # A line may hold a block with lines of its own.
    context.line_start = left
    try:
        return _split_box(context, box, left, *more, **named)
    finally:
        context.line_start = outer


def _knowing_line_start(
    context: Any, text: Any, width: Any, skip: int, is_line_start: bool = True
) -> Any:
    is_prose = text.style["overflow_wrap"] == "break-word" and text.style["white_space"] == "normal"
    if is_line_start and is_prose and width is not None:
        is_line_start = text.position_x <= context.line_start
    return _split_text(context, text, width, skip, is_line_start)
