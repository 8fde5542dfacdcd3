"""Set a row of a listing as one box, and draw it in its colours without asking Pango.

WeasyPrint would make two boxes for each coloured word, and shape its text twice. In our monospaced
font each ASCII character is one glyph of one width, so counting is enough. Any other row, such as
one that a style sheet makes bold, is left to WeasyPrint.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.drawn_lines import draw_text
from reroll.publish.pdf.weasyprint_patches.shortcuts import is_below_floats, kept_by_style

boxes = weasyprint.formatting_structure.boxes
_ffi = weasyprint.text.ffi
_lines_of = weasyprint.layout.inline.iter_line_boxes

_ASCII = "".join(map(chr, range(32, 127)))
_PLAIN_ROW = {
    "font_family": ("Reroll Mono", "monospace"),
    "white_space": "pre-wrap",
    "direction": "ltr",
    "text_align_all": "left",
    "text_align_last": "left",
    "letter_spacing": "normal",
    "word_spacing": 0,
    "text_decoration_line": "none",
    "visibility": "visible",
    "font_variant_caps": "normal",
    "font_variant_ligatures": "normal",
    "font_variant_numeric": "normal",
    "font_feature_settings": "normal",
    "block_ellipsis": "none",
}


@dataclass(frozen=True)
class _Type:
    """What all the rows of one style share."""

    line: Any  # laid out, as a pattern for the others
    layout: Any  # Pango's, which keeps the font alive
    font: Any
    glyphs: dict[int, str]  # in hexadecimal, by code point
    advance: float  # in CSS pixels


def draw_rows_in_colour() -> None:
    weasyprint.draw.draw_text = _draw


def row_as_one_box(context: Any, text: Any, top: float, block: Any) -> Any:
    """The row's one line, laid out, or None if it is no plain row."""
    if block.element_tag != "div" or not is_below_floats(context, top):
        return None
    kind = _type_of(block.style, context, text, top, block)
    runs = kind and _runs(text)
    if not runs:
        return None
    words = "".join(run.text for run in runs)
    width = len(words) * kind.advance
    if not (words.isascii() and words.isprintable()) or width > block.width:
        return None
    row = kind.line.children[0].copy_with_text(words)
    row.runs, row.type = runs, kind
    line = kind.line.copy_with_children([row])
    line.element = row.element = block.element
    line.width = row.width = width
    line.translate(block.content_box_x() - line.position_x, top - line.position_y)
    return line


@kept_by_style
def _type_of(style: Any, context: Any, text: Any, top: float, block: Any) -> _Type | None:
    if any(style[name] != value for name, value in _PLAIN_ROW.items()):
        return None
    if getattr(style["text_indent"], "value", None) != 0 or style["font_size"] < 1:
        return None
    layout = weasyprint.text.line_break.create_layout(_ASCII, style, context, None, 0)
    shaped = layout.get_first_line()[0].runs[0].data
    glyphs = shaped.glyphs.glyphs[0 : shaped.glyphs.num_glyphs]
    widths = {glyph.geometry.width for glyph in glyphs}
    if len(glyphs) != len(_ASCII) or len(widths) != 1:  # a user's font has taken the name
        return None
    pattern = text.copy_with_children([boxes.TextBox.anonymous_from(block, "x")])
    line, _ = next(_lines_of(context, pattern, top, -inf, None, block, [], [], None, None))
    codes = {ord(sign): f"{glyph.glyph:04x}" for sign, glyph in zip(_ASCII, glyphs, strict=True)}
    return _Type(line, layout, shaped.item.analysis.font, codes, widths.pop() * _ffi.FROM_UNITS)


def _runs(text: Any) -> list[Any]:
    """The boxes of text in a row, or none if they differ in more than colour."""
    runs = []
    for box in text.children:
        is_span = isinstance(box, boxes.InlineBox) and box.element_tag in ("b", "i")
        if is_span and len(box.children) == 1 and _only_colours(box.style):
            runs.append(box.children[0])
        else:
            runs.append(box)
    return runs if all(isinstance(run, boxes.TextBox) for run in runs) else []


@kept_by_style
def _only_colours(style: Any) -> bool:
    return all(
        name == "color"
        or (name in ("font_style", "font_weight") and style[name] == style.parent_style[name])
        for name in style.cascaded
    )


def _draw(stream: Any, box: Any, *more: Any) -> None:
    if not hasattr(box, "runs"):
        draw_text(stream, box, *more)
        return
    if not box.text.strip():
        return
    kind = box.type
    font, size = stream.add_font(kind.font)
    if _ffi.pango.pango_version() < 14802:  # which reports a wrong size
        size = box.style["font_size"]
    for sign in dict.fromkeys(box.text):
        glyph = int(kind.glyphs[ord(sign)], 16)
        font.to_unicode.setdefault(glyph, sign)
        font.widths.setdefault(glyph, round(1000 * kind.advance / size))
    left, baseline = box.position_x, box.position_y + box.baseline
    stream.begin_text()
    stream.set_font_size(font.hash, size)
    for run in box.runs:
        if run.text.strip():
            stream.set_color(run.style["color"])
            stream.set_text_matrix(1, 0, 0, -1, left, baseline)
            stream.show_text(f"<{run.text.translate(kind.glyphs)}>")
        left += len(run.text) * kind.advance
    stream.end_text()
