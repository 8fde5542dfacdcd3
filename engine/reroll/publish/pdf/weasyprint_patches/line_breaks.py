"""Break each piece of text once. A table measures its cells many times, and the reports of a
class share most of their sentences.
"""

from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.shortcuts import kept_by_style

_line_break = weasyprint.text.line_break

MOST_KEPT = 8_000
LONGEST_KEPT = 1_000  # characters
# All that WeasyPrint reads of a style to break a line.
PROPERTIES = """
    direction font_family font_feature_settings font_kerning font_language_override font_size
    font_stretch font_style font_variant_alternates font_variant_caps font_variant_east_asian
    font_variant_ligatures font_variant_numeric font_variant_position font_variation_settings
    font_weight hyphenate_character hyphenate_limit_chars hyphenate_limit_zone hyphens lang
    letter_spacing overflow_wrap tab_size text_decoration_line white_space word_break word_spacing
""".split()


def keep_line_breaks() -> None:
    weasyprint.layout.inline.split_first_line = _first_line
    weasyprint.layout.preferred.split_first_line = _first_line


def _first_line(
    text: str, style: Any, context: Any, room: Any, spacing: float, **options: bool
) -> tuple[Any, ...]:
    manner = manner_of(style)
    if manner is None or len(text) > LONGEST_KEPT:
        return tuple(_line_break.split_first_line(text, style, context, room, spacing, **options))
    known = kept_with_fonts(style, "line_breaks")
    key = text, manner, room, spacing, *options.items()
    if key not in known:
        known[key] = _line_break.split_first_line(text, style, context, room, spacing, **options)
    first, *measures = known[key]
    layout = object.__new__(_line_break.Layout)  # a copy, as drawing changes it
    vars(layout).update(vars(first))
    return layout, *measures


def kept_with_fonts(style: Any, name: str) -> dict[Any, Any]:
    """Answers stay with the fonts, as another report's own fonts may have the same names."""
    known: dict[Any, Any] = vars(style.font_config).setdefault(f"reroll_{name}", {})
    if len(known) >= MOST_KEPT:
        known.clear()
    return known


@kept_by_style
def manner_of(style: Any) -> str | None:
    """Equal for styles that break lines alike. None for a `calc()`, whose repr hides its terms."""
    manner = repr([style[name] for name in PROPERTIES])
    return None if "<" in manner else manner
