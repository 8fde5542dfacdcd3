"""Justify a line without stretching the spaces in code, or leaving holes between its words."""

from typing import Any

from reroll.publish.pdf.weasy import weasyprint

_inline = weasyprint.layout.inline
_count = _inline.count_expandable_spaces
_widen = _inline.add_word_spacing
_justify = _inline.justify_line

_CODE = ("code", "kbd", "samp", "tt")
MOST_STRETCH = 1  # ems added to a space; a line that needs more is left short


def justify_with_care() -> None:
    _inline.count_expandable_spaces = _count_outside_code
    _inline.add_word_spacing = _widen_outside_code
    _inline.justify_line = _justify_if_near


def _count_outside_code(box: Any) -> int:
    return 0 if box.element_tag in _CODE else int(_count(box))


def _widen_outside_code(context: Any, box: Any, spacing: float, advance: float) -> float:
    return float(_widen(context, box, 0 if box.element_tag in _CODE else spacing, advance))


def _justify_if_near(context: Any, line: Any, spare: float) -> None:
    most = MOST_STRETCH * line.style["font_size"] * _count_outside_code(line)
    if spare <= most or line.style["direction"] == "rtl":  # which would be short at its start
        _justify(context, line, spare)
