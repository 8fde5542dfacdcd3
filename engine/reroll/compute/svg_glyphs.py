"""Say which character each outline in matplotlib's SVG is, so that a PDF can hold it as text."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

EM = 6400  # matplotlib outlines a glyph at 100 points, in 64ths of a point

# A glyph is defined once, under its font's PostScript name and its index in that font.
_DEFINITION = re.compile(rb'<path id="([^"]+)-([0-9a-f]+)"(?=[^<>]* transform="scale\(0.015625\)")')


def with_characters(svg: bytes) -> bytes:
    def described(definition: re.Match[bytes]) -> bytes:
        return definition[0] + _attributes(definition[1].decode(), int(definition[2], 16)).encode()

    return _DEFINITION.sub(described, svg)


def close_fonts() -> None:
    """Forks would share an open font's place in its file, and so read the wrong bytes."""
    _font_named.cache_clear()
    _characters.cache_clear()


@cache
def _attributes(font_name: str, index: int) -> str:
    """Label each glyph with its characters, as MathJax does. Some glyphs have none."""
    from matplotlib.ft2font import LoadFlags

    font = _font_named(font_name)
    if font is None or not (text := _text_of(font, index)):
        return ""
    codes = " ".join(f"{ord(character):X}" for character in text)
    glyph = font.load_glyph(index, flags=LoadFlags.NO_SCALE)  # type: ignore[arg-type]
    advance = round(1000 * glyph.horiAdvance / font.units_per_EM)
    return f' data-c="{codes}" data-advance="{advance}" data-em="{EM}"'


def _text_of(font: "FT2Font", index: int) -> str:
    from fontTools import agl
    from matplotlib.ft2font import FaceFlags

    # Names come first: TeX's fonts keep α where Unicode has ®, and a ligature may have no code.
    if FaceFlags.GLYPH_NAMES in font.face_flags:
        text = str(agl.toUnicode(font.get_glyph_name(index)))  # type: ignore[arg-type]
    else:
        text = _characters(font).get(index, "")
    return unicodedata.normalize("NFC", text)


@cache
def _characters(font: "FT2Font") -> dict[int, str]:
    """Where characters share a glyph, as CJK radicals and ideographs do, the last one wins."""
    basic_plane = sorted(pair for pair in font.get_charmap().items() if pair[0] < 0xF900)
    return {index: chr(code) for code, index in basic_plane}


@cache
def _font_named(name: str) -> "FT2Font | None":
    from matplotlib.font_manager import fontManager
    from matplotlib.ft2font import FT2Font

    # Only an open font tells its PostScript name, so the likely ones are opened first.
    def is_unlikely(family: str) -> bool:
        return not name.startswith(family.replace(" ", ""))

    for entry in sorted(fontManager.ttflist, key=lambda entry: is_unlikely(entry.name)):
        try:
            font = FT2Font(entry.fname, face_index=entry.index)
        except (OSError, RuntimeError):  # removed since matplotlib listed it
            continue
        if quote(font.postscript_name).replace("%20", "_") == name:
            # This one draws a box for each character that the other fonts lack.
            return None if font.family_name.startswith("Last Resort") else font
    return None
