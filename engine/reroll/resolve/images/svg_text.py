"""Rewrite the kinds of SVG text that WeasyPrint would drop or misplace, as kinds that it draws."""

import re
import textwrap
from xml.etree.ElementTree import Element, SubElement

_SVG = "{http://www.w3.org/2000/svg}"
_STARTS_A_LINE = ("p", "div", "br", "li", "tr", "flowPara")
_SIGNS = {"sup": "^", "sub": "_"}
_SHIFT = re.compile(r"baseline-shift\s*:\s*([^;\s]+)")
_NAMED_SHIFTS = {"super": "0.55em", "sub": "-0.3em"}
_FONT_SIZE = re.compile(r"font-size\s*:\s*([\d.]+)px")
_USUAL_SIZE = 14.0
_LETTER_WIDTH = 0.42  # in ems; on the narrow side, so that a line that fitted is not broken


def as_plain_text(flowed: Element) -> Element:
    """The words of a `foreignObject` or a `flowRoot`, in the middle of their box."""
    region = flowed.find(".//{*}rect")
    box = flowed if region is None else region
    x, y, width, height = (_number(box.get(key, "")) for key in ("x", "y", "width", "height"))
    sizes = _FONT_SIZE.findall(" ".join(part.get("style", "") for part in flowed.iter()))
    size = (_number(sizes[0]) if sizes else 0) or _USUAL_SIZE
    letters = int(width / (_LETTER_WIDTH * size)) or 80
    lines = [
        line
        for typed in _words(flowed).splitlines()
        for line in textwrap.wrap(typed.strip(), letters, break_long_words=False)
    ]
    kept = {key: value for key, value in flowed.items() if key in ("transform", "style")}
    group = Element(f"{_SVG}g", kept)
    middle, style = x + width / 2, f"font-size:{size:g}px;text-anchor:middle;stroke:none"
    top = y + max(height - 1.2 * size * len(lines), 0) / 2
    for index, line in enumerate(lines):
        baseline = top + size * (0.95 + 1.2 * index)
        SubElement(
            group, f"{_SVG}text", x=f"{middle:g}", y=f"{baseline:g}", style=style
        ).text = line
    return group


def _words(element: Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if tag in ("style", "script"):
        return ""
    words = re.sub(r"\s+", " ", element.text or "")
    for child in element:
        words += _words(child) + re.sub(r"\s+", " ", child.tail or "")
    if tag in _STARTS_A_LINE:
        return f"\n{words}\n"
    return {"td": " ", "th": " ", **_SIGNS}.get(tag, "") + words


def _number(length: str) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)(px)?", length.strip())
    return float(found[1]) if found else 0


def shift_baselines(root: Element) -> None:
    """WeasyPrint ignores `baseline-shift`, so 10³ would read 103. It does follow `dy`."""
    for span in root.findall(".//{*}tspan"):
        in_style = _SHIFT.search(span.get("style", ""))
        typed = in_style[1] if in_style else span.get("baseline-shift", "")
        shift = re.fullmatch(r"(-?\d*\.?\d+)([a-z]*|%)", _NAMED_SHIFTS.get(typed, typed))
        if not shift:
            continue
        rise, unit = float(shift[1]), shift[2]
        if unit == "%":
            rise, unit = rise / 100, "em"
        # Without a size of their own, these would apply the span's 65% a second time.
        there, back = (
            Element(span.tag, {"dy": f"{step:g}{unit}", "font-size": "1em"})
            for step in (-rise, rise)
        )
        there.text, span.text = span.text, None
        span[:] = [there, *span, back]
