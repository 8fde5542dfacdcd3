"""The text of a fraction on one line, as it is copied from a PDF."""

import re
from xml.etree.ElementTree import Element

from reroll.publish.pdf.lettering import glyph_of


def is_fraction(node: Element) -> bool:
    """Not a binomial coefficient, which has no bar."""
    return node.get("data-mml-node") == "mfrac" and len(node) == 3 and node[2].tag.endswith("}rect")


def on_one_line(node: Element) -> str:
    """A part of MathJax's SVG, such as (10^3)/2."""
    if glyph := glyph_of(node.attrib):
        return glyph.text
    parts = [on_one_line(child) for child in node]
    match node.get("data-mml-node"), parts:
        case "mfrac", [top, bottom, _] if is_fraction(node):
            return f"{_bracketed(top)}/{_bracketed(bottom)}"
        case "mfrac", [top, bottom]:
            return f"{top} {bottom}"
        case "msup", [base, power] if power.strip("′″‴"):
            return f"{base}^{_bracketed(power)}"
        case "msub", [base, index]:
            return f"{base}_{_bracketed(index)}"
        case "msubsup", [base, power, index]:
            return f"{base}_{_bracketed(index)}^{_bracketed(power)}"
        case "msqrt", [_, inside, _]:
            return f"√{_bracketed(inside)}"
        case "mroot", [_, degree, inside, _]:
            return f"{_bracketed(inside)}^(1/{_bracketed(degree)})"
    text = ""
    for child, part in zip(node, parts, strict=True):
        text += apart_from(text, part) if is_fraction(child) else part
    return text


def apart_from(before: str, fraction: str) -> str:
    """Two and a third must not be copied as 21/3."""
    return f" {fraction}" if before[-1:].isdigit() else fraction


def _bracketed(term: str) -> str:
    is_one_thing = len(term) == 1 or re.fullmatch(r"[\d.,]+", term)
    return term if is_one_thing else f"({term})"
