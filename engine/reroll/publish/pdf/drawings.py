"""The plain SVG of MathJax and matplotlib, as PDF drawing operators.

WeasyPrint can draw any SVG, but walks it a node and a number at a time, which was a third of a
build, and would draw letters as outlines. Here they become text. A drawing with anything that is
not plain, such as a gradient, is left to WeasyPrint.
"""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from itertools import groupby, product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll.cache import kept
from reroll.publish.pdf.copied_fractions import apart_from, is_fraction, on_one_line
from reroll.publish.pdf.lettering import EM, SPACE, Glyph, Run, glyph_of
from reroll.publish.pdf.operators import (
    NotPlain,
    Point,
    cached_by_size,
    colour,
    numbers_in,
    outline_of,
    pen,
    properties,
    transform,
)

Box = tuple[float, float, float, float]

_HREF = "{http://www.w3.org/1999/xlink}href"
_INHERITED = {
    "fill": "black", "stroke": "none", "stroke-width": "1", "opacity": "1", "fill-opacity": "1",
    "stroke-opacity": "1", "stroke-linecap": "butt", "stroke-linejoin": "round",
    "stroke-dasharray": "none", "stroke-dashoffset": "0",
}  # fmt: skip
_PLACING = re.compile(
    r"(translate\((?P<x>[^ ,)]+)[ ,]*(?P<y>[^ ,)]*)\))? ?(scale\((?P<scale>[\d.]+)\))?"
)
_MATPLOTLIB_EM = 100  # the size at which it defines a glyph


@dataclass
class Drawing:
    box: Box  # left, top, width, height, with y downwards
    scale: float = 1  # from these units to those of its object in the PDF
    operators: list[str | Run] = field(default_factory=list)
    shapes: dict[str, str] = field(default_factory=dict)  # operators used many times, by name
    alphas: dict[str, Point] = field(default_factory=dict)  # of fill and stroke, by name
    rasters: dict[str, bytes] = field(default_factory=dict)  # PNGs, by name


@cached_by_size
def convert(svg: bytes) -> Drawing | None:
    return kept(_convert, svg)


def _convert(svg: bytes) -> Drawing | None:
    root = ElementTree.fromstring(svg)
    left, top, width, height = numbers_in(root.attrib["viewBox"])
    drawing = Drawing((left, top, width, height))
    painter = _Painter(
        drawing, {node.attrib["id"]: node for node in root.iter() if "id" in node.attrib}
    )
    if "width" in root.attrib:  # a figure ends at its edge, where a formula's type may overhang
        painter.emit(f"{left:f} {top:f} {width:f} {height:f} re W n")
    else:
        # Chrome ends a line around letters over 4.5 units tall in an object of their own.
        drawing.scale = 1 / EM
    try:
        painter.paint_children(root, _INHERITED)
    except NotPlain:
        return None
    return drawing


@dataclass(frozen=True)
class _Letter:
    glyph: Glyph
    x: float
    y: float
    size: float


class _Painter:
    def __init__(self, drawing: Drawing, named: dict[str, Element]) -> None:
        self.drawing, self.named = drawing, named
        self.emit = drawing.operators.append
        self.is_in_fraction = False
        self.last_text = ""

    def paint(self, node: Element, inherited: dict[str, str]) -> None:
        tag = node.tag.rpartition("}")[2]
        if tag in ("defs", "metadata", "title"):
            return
        own = properties(node)
        style = inherited | {key: own[key] for key in own.keys() & inherited.keys()}
        if tag == "g" and "transform" not in own and "clip-path" not in own:
            self.paint_children(node, style)  # PDF/A limits how deep `q` may nest
            return
        self.emit(f"q {transform(own.get('transform', ''))}")
        if clip := own.get("clip-path"):
            self.emit(f"{outline_of(self.named[clip[5:-1]][0])} W n")
        if tag in ("use", "svg"):
            x, y = float(own.get("x", 0)), float(own.get("y", 0))
            self.emit(f"1 0 0 1 {x:.3f} {y:.3f} cm" if x or y else "")
        if tag == "use":
            self.paint(self.named[node.attrib[_HREF][1:]], style)
        elif tag == "svg":  # MathJax crops a stretched stroke with one, always at the same scale
            left, top, width, height = numbers_in(own.get("viewBox") or "")
            self.emit(f"0 0 {width:f} {height:f} re W n 1 0 0 1 {-left:f} {-top:f} cm")
            for child in node:
                self.paint(child, style)
        elif tag in ("g", "a"):
            self.paint_children(node, style)
        elif tag == "image":
            self.raster(own)
        elif glyph := glyph_of(own):
            self.write([_Letter(glyph, 0, 0, float(own.get("data-em", EM)))], style)
        elif outline := outline_of(node):
            self.shape(outline, style)
        self.emit("Q")

    def paint_children(self, parent: Element, style: dict[str, str]) -> None:
        if is_fraction(parent) and not self.is_in_fraction:
            self.fraction(parent, style)
            return
        letters: list[_Letter] = []
        for child in parent:
            if letter := self.letter(child):
                letters.append(letter)
            else:
                self.write(letters, style)
                letters = []
                self.paint(child, style)
        self.write(letters, style)

    def fraction(self, node: Element, style: dict[str, str]) -> None:
        """It is copied as 1/6, where a viewer would give 16. Two blanks keep it on its line."""
        text = on_one_line(node)
        spaced = apart_from(self.last_text, text)
        bar = node[-1]
        width = float(bar.attrib["x"]) + float(bar.attrib["width"])
        self.emit(f"/Span <</ActualText <feff{spaced.encode('utf-16-be').hex()}>>> BDC")
        self.emit(Run(EM, ((SPACE, 0),)))
        self.is_in_fraction = True
        self.paint_children(node, style)
        self.is_in_fraction = False
        self.emit(Run(EM, ((SPACE, width),)))
        self.emit("EMC")
        self.last_text = text

    def letter(self, node: Element) -> _Letter | None:
        """MathJax gives a glyph's path in place, and matplotlib refers to its definition."""
        path = self.named[node.attrib[_HREF][1:]] if node.tag.endswith("}use") else node
        glyph = glyph_of(path.attrib)
        placing = _PLACING.fullmatch(node.get("transform", ""))
        if not glyph or not placing:
            return None
        em = EM if path is node else _MATPLOTLIB_EM
        x, y, scale = placing.group("x", "y", "scale")
        return _Letter(glyph, float(x or 0), float(y or 0), em * float(scale or 1))

    def write(self, letters: list[_Letter], style: dict[str, str]) -> None:
        for (y, size), line in groupby(letters, key=lambda letter: (letter.y, letter.size)):
            run = Run(size, tuple((letter.glyph, EM * letter.x / size) for letter in line))
            self.emit(f"q 1 0 0 1 0 {y:.3f} cm" if y else "q")
            self.set_alpha(style)
            self.emit(f"{colour(style['fill'])} rg")
            self.emit(run)
            self.last_text = run.glyphs[-1][0].text
            self.emit("Q")

    def raster(self, image: dict[str, str]) -> None:
        kind, _, data = image[_HREF].partition(",")
        if kind != "data:image/png;base64" or "opacity" in image:
            raise NotPlain
        x, y, width, height = (float(image.get(key, 0)) for key in ("x", "y", "width", "height"))
        name = f"R{len(self.drawing.rasters)}"
        self.drawing.rasters[name] = base64.b64decode(data)
        self.emit(f"{width:f} 0 0 {-height:f} {x:f} {y + height:f} cm /{name} Do")

    def set_alpha(self, style: dict[str, str]) -> None:
        fill = float(style["opacity"]) * float(style["fill-opacity"])
        stroke = float(style["opacity"]) * float(style["stroke-opacity"])
        if (fill, stroke) != (1, 1):
            name = f"A{fill:.3f}-{stroke:.3f}"
            self.drawing.alphas[name] = fill, stroke
            self.emit(f"/{name} gs")

    def shape(self, outline: str, style: dict[str, str]) -> None:
        if style["fill"].startswith("url("):
            self.hatch(outline, self.named[style["fill"][5:-1]], style)
            style = style | {"fill": "none"}
        fills = style["fill"] != "none"
        strokes = style["stroke"] != "none" and float(style["stroke-width"].removesuffix("px")) > 0
        self.set_alpha(style)
        if fills:
            self.emit(f"{colour(style['fill'])} rg")
        if strokes:
            self.emit(f"{pen(style)} {outline} {'B' if fills else 'S'}")
        elif fills and " c " in outline:
            self.emit(f"/{self.shared(f'{outline} f')} Do")
        elif fills:
            self.emit(f"{outline} f")

    def shared(self, operators: str) -> str:
        name = "S" + hashlib.sha256(operators.encode()).hexdigest()[:10]
        self.drawing.shapes[name] = operators
        return name

    def hatch(self, outline: str, pattern: Element, style: dict[str, str]) -> None:
        """Tile the whole drawing with the pattern, and show what is within the outline."""
        if not pattern.tag.endswith("}pattern"):
            raise NotPlain
        background, strokes = pattern
        if background.attrib["fill"] != "none":
            self.emit("q")
            self.shape(outline, style | {"fill": background.attrib["fill"], "stroke": "none"})
            self.emit("Q")
        side = int(pattern.attrib["width"])
        _, _, width, height = self.drawing.box
        look = _INHERITED | properties(strokes) | {"opacity": style["opacity"]}
        tile = self.shared(f"0 0 {side} {side} re W n {outline_of(strokes)} B")
        self.emit(f"q {outline} W n {colour(look['fill'])} rg {pen(look)}")
        self.set_alpha(look)
        for x, y in product(range(0, int(width) + 1, side), range(0, int(height) + 1, side)):
            self.emit(f"q 1 0 0 1 {x} {y} cm /{tile} Do Q")
        self.emit("Q")
