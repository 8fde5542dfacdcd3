"""The glyphs of formulas and figures, as text in a font that is made of them.

MathJax and matplotlib give outlines, each marked with its character. MathJax's are in no font file
here, so all that a report uses are gathered into a font of its own.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import pydyf
from fontTools.misc.psCharStrings import T2CharString
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path

EM = 1000
GLYPHS_IN_A_FONT = 255  # a code is one byte, and 0 is kept for a missing glyph

# A reader searches for x, not for U+1D465. Such letters as ℝ and ℒ mean something else, and stay.
_STYLED = re.compile(r"MATHEMATICAL (ITALIC|BOLD|SANS|MONO)|PLANCK CONSTANT$|LATIN SMALL LIGATURE")
# mhchem's font keeps these in the area for private use.
_REACTION_ARROWS = dict(zip("\ue428\ue429\ue42a\ue42b\ue408\ue409\ue40a", "←→↔⇄⇌⇌⇌", strict=True))


@dataclass(frozen=True)
class Glyph:
    text: str
    advance: int  # in thousandths of an em
    charstring: bytes  # its outline, as a CFF font keeps it


SPACE = Glyph(" ", 0, bytes([139, 14]))  # in a charstring: a width of 0, and the end


@dataclass(frozen=True)
class Run:
    """Glyphs on one baseline, each with its distance from the start in thousandths of an em."""

    size: float
    glyphs: tuple[tuple[Glyph, float], ...]


def glyph_of(path: Mapping[str, str]) -> Glyph | None:
    """From the attributes of an SVG path, if they say that it is a character."""
    if "data-advance" not in path:
        return None
    em = float(path.get("data-em", EM))
    return _glyph(path["data-c"], int(path["data-advance"]), path.get("d", ""), em)


@lru_cache(maxsize=2048)
def _glyph(codes: str, advance: int, outline: str, em: float) -> Glyph | None:
    text = "".join(_plain(chr(int(code, 16))) for code in codes.split())
    if any(unicodedata.category(character).startswith("C") for character in text):
        return None  # invisible, or of private use: nothing to search for
    pen = T2CharStringPen(advance, None)
    parse_path(outline, pen if em == EM else TransformPen(pen, (EM / em, 0, 0, EM / em, 0, 0)))
    charstring = pen.getCharString(optimize=False)
    charstring.compile()
    return Glyph(text, advance, charstring.bytecode)


def _plain(character: str) -> str:
    character = _REACTION_ARROWS.get(character, character)
    if character.isspace():
        return " "
    if _STYLED.match(unicodedata.name(character, "")):
        return unicodedata.normalize("NFKC", character)
    return character


class Fonts:
    """Adds to a PDF the fonts for these runs."""

    def __init__(self, pdf: pydyf.PDF, runs: Iterable[Run]) -> None:
        glyphs = list(dict.fromkeys(glyph for run in runs for glyph, _ in run.glyphs))
        self.resources = pydyf.Dictionary()
        self.codes: dict[Glyph, tuple[str, int]] = {}
        for start in range(0, len(glyphs), GLYPHS_IN_A_FONT):
            name = f"F{len(self.resources)}"
            share = glyphs[start : start + GLYPHS_IN_A_FONT]
            self.resources[name] = _add_font(pdf, share)
            self.codes |= {glyph: (name, code) for code, glyph in enumerate(share, start=1)}

    def show(self, run: Run) -> str:
        """The operators that set it."""
        operators, position = ["BT"], 0.0
        for font, glyphs in groupby(run.glyphs, key=lambda placed: self.codes[placed[0]][0]):
            operators.append(f"/{font} {run.size:g} Tf [")
            for glyph, start in glyphs:
                if kern := round(position - start):
                    operators.append(str(kern))
                operators.append(f"<{self.codes[glyph][1]:02x}>")
                position += glyph.advance - kern
            operators.append("] TJ")
        return " ".join([*operators, "ET"]).replace("> <", "")


def _add_font(pdf: pydyf.PDF, glyphs: list[Glyph]) -> bytes:
    def added(part: Any) -> bytes:
        pdf.add_object(part)
        return bytes(part.reference)

    # Six letters before the name tell one subset from another when PDFs are joined.
    digest = hashlib.sha256(b"".join(glyph.charstring for glyph in glyphs)).digest()
    name = "".join(chr(ord("A") + byte % 26) for byte in digest[:6]) + "+RerollDrawn"
    named = {f"drawn{code}x": glyph for code, glyph in enumerate(glyphs, start=1)}
    box = [-2 * EM, -3 * EM, 4 * EM, 3 * EM]  # room for the tallest bracket
    program = pydyf.Stream([_font_program(name, named, box)], {"Subtype": "/Type1C"}, compress=True)
    descriptor = pydyf.Dictionary({
        "Type": "/FontDescriptor", "FontName": f"/{name}", "FontFile3": added(program),
        "Flags": 4, "FontBBox": pydyf.Array(box), "ItalicAngle": 0, "StemV": 80,
        "Ascent": 750, "Descent": -250, "CapHeight": 660,
    })  # fmt: skip
    differences = pydyf.Array([1, *(f"/{glyph_name}" for glyph_name in named)])
    font = pydyf.Dictionary({
        "Type": "/Font", "Subtype": "/Type1", "BaseFont": f"/{name}",
        "FontDescriptor": added(descriptor),
        "FirstChar": 1, "LastChar": len(glyphs),
        "Widths": pydyf.Array([glyph.advance for glyph in glyphs]),
        "Encoding": pydyf.Dictionary({"Type": "/Encoding", "Differences": differences}),
        "ToUnicode": added(pydyf.Stream([_to_unicode(glyphs)], compress=True)),
    })  # fmt: skip
    return added(font)


def _font_program(name: str, glyphs: Mapping[str, Glyph], box: list[int]) -> bytes:
    from fontTools.fontBuilder import FontBuilder

    charstrings = {".notdef": T2CharString(program=["endchar"])}
    for glyph_name, glyph in glyphs.items():
        charstrings[glyph_name] = T2CharString(bytecode=glyph.charstring)
    builder = FontBuilder(EM, isTTF=False)
    builder.font.recalcBBoxes = False  # which would draw every glyph again
    builder.setupGlyphOrder(list(charstrings))
    builder.setupCFF(name, {"FontBBox": box}, charstrings, {})
    return bytes(builder.font["CFF "].compile(builder.font))


def _to_unicode(glyphs: list[Glyph]) -> str:
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange\n<00> <ff>\nendcodespacerange",
    ]
    for code, glyph in enumerate(glyphs, start=1):
        text = glyph.text.encode("utf-16-be").hex()
        lines.append(f"1 beginbfchar\n<{code:02x}> <{text}>\nendbfchar")
    lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
    return "\n".join(lines)
