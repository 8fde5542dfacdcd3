"""How wide a table's cells are, in ems, measured in the font that they are set in."""

import re
from functools import cache, lru_cache
from heapq import nlargest
from typing import TYPE_CHECKING

from reroll.publish.fonts import font_path

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

LONG_WORD = 40  # letters; a longer one may be broken
BROKEN_WORD = 20  # the letters of it that a line should hold
_MEASURED = 20  # words of a column, the longest first
# A line may end at a space, after a slash or a hyphen between letters, and anywhere in Chinese.
_BREAK = re.compile(r"[ \t\n]+|(?<=\w[-/])(?=[^\W\d])|(?<=[\u2e80-\ud7ff])")
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]")


def words_of(text: str) -> list[str]:
    return _BREAK.split(text)


def has_long_word(text: str) -> bool:
    return len(text) > LONG_WORD and any(len(word) > LONG_WORD for word in words_of(text))


def kept_whole(text: str) -> list[str]:
    """The pieces of a text that a column must have room for."""
    return [word if len(word) <= LONG_WORD else word[:BROKEN_WORD] for word in words_of(text)]


def widest(texts: list[str], is_bold: bool = False) -> float:
    longest = nlargest(_MEASURED, dict.fromkeys(texts), key=len)
    return max((ems(text, is_bold) for text in longest), default=0)


@lru_cache(maxsize=4096)  # a preview measures the same cells at each save
def ems(text: str, is_bold: bool) -> float:
    """STIX also has nearly the widths of Word's Times New Roman. Exponents are in a wider font."""
    text = text[:1000]
    font = _font("STIXGeneralBol.ttf" if is_bold else "STIXGeneral.ttf")
    length = font.getlength(_RAISED.sub("", text))
    if raised := _RAISED.findall(text):
        length += _font("DejaVuSerif.ttf").getlength("".join(raised))
    return length / font.size


@cache
def _font(file: str) -> "FreeTypeFont":
    from PIL import ImageFont  # only a report with a table needs it

    return ImageFont.truetype(font_path(file), 100, layout_engine=ImageFont.Layout.BASIC)
