"""Shape each line of text once. When it comes again, repeat the operators that drew it."""

import re
from dataclasses import dataclass
from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.line_breaks import kept_with_fonts, manner_of

_draw_text = weasyprint.draw.draw_text
_GLYPH = re.compile(r"[0-9a-f]{4}(?=[0-9a-f]*>)")


@dataclass(frozen=True)
class _Line:
    font_key: Any
    size: float
    operand: str  # the glyphs, and the spaces between them
    widths: dict[int, int]  # of its glyphs in the PDF's font, from which the spaces were worked out


class _Watched:
    """A page's stream, which notes what is drawn on it."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.fonts: list[tuple[Any, Any, float]] = []
        self.operands: list[str] = []
        self.is_raised = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def set_font_size(self, name: str, size: float) -> None:
        fonts = self._stream._fonts.items()
        self.fonts += [(key, font, size) for key, font in fonts if font.hash == name]
        self._stream.set_font_size(name, size)

    def show_text(self, operand: str) -> None:
        self.operands.append(operand)
        self._stream.show_text(operand)

    def set_text_rise(self, rise: float) -> None:
        self.is_raised = True
        self._stream.set_text_rise(rise)

    def line(self) -> _Line | None:
        """None unless it was all on the baseline, in one plain font that lacked no character."""
        if len(self.fonts) != 1 or len(self.operands) != 1 or self.is_raised:
            return None
        (key, font, size), operand = self.fonts[0], self.operands[0]
        if font.missing or font.bitmap or font.svg or font.png or font.colr:
            return None
        glyphs = {int(code, 16) for code in _GLYPH.findall(operand)}
        return _Line(key, size, operand, {glyph: font.widths[glyph] for glyph in glyphs})


def draw_text(stream: Any, box: Any, offset: float, overflow: str, ellipsis: Any) -> None:
    style, manner = box.style, manner_of(box.style)
    is_whole = overflow != "ellipsis" and ellipsis == "none" and style["visibility"] == "visible"
    if not (manner and is_whole and style["text_decoration_line"] == "none" and box.text.strip()):
        _draw_text(stream, box, offset, overflow, ellipsis)
        return
    known = kept_with_fonts(style, "drawn_lines")
    key = box.pango_layout.text, manner, box.pango_layout.justification_spacing
    if key in known and known[key] is None:
        _draw_text(stream, box, offset, overflow, ellipsis)
    elif key not in known or not _repeat(known[key], stream, box):
        watched = _Watched(stream)
        _draw_text(watched, box, offset, overflow, ellipsis)
        known[key] = watched.line()


def _repeat(line: _Line, stream: Any, box: Any) -> bool:
    """Drawing also adds new glyphs to the font, so only a line that has none can be repeated."""
    font = stream._fonts.get(line.font_key)
    if font is None or not line.widths.items() <= font.widths.items():
        return False
    if not line.widths.keys() <= font.to_unicode.keys():
        return False
    stream.set_color(box.style["color"])
    stream.begin_text()
    stream.set_text_matrix(1, 0, 0, -1, box.position_x, box.position_y + box.baseline)
    stream.set_font_size(font.hash, line.size)
    stream.show_text(line.operand)
    stream.end_text()
    return True
