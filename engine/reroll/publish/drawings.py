"""The plain SVG of MathJax and matplotlib, as PDF drawing operators.

WeasyPrint can draw any SVG, but walks it a node and a number at a time, which was a third of a
build. Here each glyph's outline is converted once and then reused. Whatever is not plain (text,
gradients, hatching) is left to WeasyPrint.
"""

import base64
import hashlib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from tinycss2.color4 import parse_color

from reroll.caching.store import kept

Box = tuple[float, float, float, float]
Point = tuple[float, float]
T = TypeVar("T")
Text = TypeVar("Text", str, bytes)

_HREF = "{http://www.w3.org/1999/xlink}href"
_INHERITED = {
    "fill": "black", "stroke": "none", "stroke-width": "1", "opacity": "1", "fill-opacity": "1",
    "stroke-opacity": "1", "stroke-linecap": "butt", "stroke-linejoin": "round",
    "stroke-dasharray": "none", "stroke-dashoffset": "0",
}  # fmt: skip
_CAPS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}


class NotPlain(Exception):
    pass


@dataclass
class Drawing:
    box: Box  # left, top, width, height, with y downwards
    operators: list[str] = field(default_factory=list)
    glyphs: dict[str, str] = field(default_factory=dict)  # filled outlines, by name
    alphas: dict[str, Point] = field(default_factory=dict)  # of fill and stroke, by name
    rasters: dict[str, bytes] = field(default_factory=dict)  # PNGs, by name


def _remembered(function: Callable[[Text], T]) -> Callable[[Text], T]:
    """Formulas and glyphs recur from report to report. A plot seldom does, and may be large."""
    many, few = lru_cache(maxsize=1024)(function), lru_cache(maxsize=16)(function)
    return lambda text: (many if len(text) < 16_000 else few)(text)


@_remembered
def convert(svg: bytes) -> Drawing | None:
    return kept(_convert, svg)


def _convert(svg: bytes) -> Drawing | None:
    root = ElementTree.fromstring(svg)
    left, top, width, height = _numbers(root.attrib["viewBox"])
    drawing = Drawing((left, top, width, height))
    painter = _Painter(
        drawing, {node.attrib["id"]: node for node in root.iter() if "id" in node.attrib}
    )
    try:
        for node in root:
            painter.paint(node, _INHERITED)
    except NotPlain:
        return None
    return drawing


class _Painter:
    def __init__(self, drawing: Drawing, named: dict[str, Element]) -> None:
        self.drawing, self.named = drawing, named
        self.emit = drawing.operators.append

    def paint(self, node: Element, inherited: dict[str, str]) -> None:
        tag = node.tag.rpartition("}")[2]
        if tag in ("defs", "metadata", "title"):
            return
        own = node.attrib | dict(re.findall(r"([\w-]+): *([^;]+)", node.get("style", "")))
        style = inherited | {key: own[key] for key in own.keys() & inherited.keys()}
        self.emit(f"q {_transform(own.get('transform', ''))}")
        if clip := own.get("clip-path"):
            self.emit(f"{_outline(self.named[clip[5:-1]][0])} W n")
        if tag in ("use", "svg"):
            x, y = float(own.get("x", 0)), float(own.get("y", 0))
            self.emit(f"1 0 0 1 {x:.3f} {y:.3f} cm" if x or y else "")
        if tag == "svg":  # MathJax crops a stretched bracket with one, always at the same scale
            left, top, width, height = _numbers(own.get("viewBox") or "")
            self.emit(f"0 0 {width:f} {height:f} re W n 1 0 0 1 {-left:f} {-top:f} cm")
        if tag == "use":
            self.paint(self.named[node.attrib[_HREF][1:]], style)
        elif tag in ("g", "svg", "a"):
            for child in node:
                self.paint(child, style)
        elif tag == "image":
            self.raster(own)
        elif outline := _outline(node):
            self.shape(outline, style)
        self.emit("Q")

    def raster(self, image: dict[str, str]) -> None:
        kind, _, data = image[_HREF].partition(",")
        if kind != "data:image/png;base64" or "opacity" in image:
            raise NotPlain
        x, y, width, height = (float(image.get(key, 0)) for key in ("x", "y", "width", "height"))
        name = f"R{len(self.drawing.rasters)}"
        self.drawing.rasters[name] = base64.b64decode(data)
        self.emit(f"{width:f} 0 0 {-height:f} {x:f} {y + height:f} cm /{name} Do")

    def shape(self, outline: str, style: dict[str, str]) -> None:
        fills = style["fill"] != "none"
        strokes = style["stroke"] != "none" and float(style["stroke-width"].removesuffix("px")) > 0
        alpha = [
            float(style["opacity"]) * float(style[f"{part}-opacity"]) for part in ("fill", "stroke")
        ]
        if alpha != [1, 1]:
            name = f"A{alpha[0]:.3f}-{alpha[1]:.3f}"
            self.drawing.alphas[name] = alpha[0], alpha[1]
            self.emit(f"/{name} gs")
        if fills:
            self.emit(f"{_colour(style['fill'])} rg")
        if strokes:
            dashes = " ".join(
                f"{length:f}" for length in _numbers(style["stroke-dasharray"], any_count=True)
            )
            self.emit(
                f"{_colour(style['stroke'])} RG {style['stroke-width'].removesuffix('px')} w "
                f"{_CAPS[style['stroke-linecap']]} J {_JOINS[style['stroke-linejoin']]} j "
                f"[{dashes}] {style['stroke-dashoffset']} d {outline} {'B' if fills else 'S'}"
            )
        elif fills and " c " in outline:
            name = _glyph_name(outline)
            self.drawing.glyphs[name] = outline
            self.emit(f"/{name} Do")
        elif fills:
            self.emit(f"{outline} f")


def _numbers(text: str, any_count: bool = False) -> list[float]:
    numbers = [float(number) for number in re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", text)]
    if not (numbers or any_count):
        raise NotPlain
    return numbers


@lru_cache(maxsize=4096)
def _transform(text: str) -> str:
    operators = []
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", text):
        values = _numbers(arguments)
        if name == "translate":
            values = [1, 0, 0, 1, values[0], values[1] if len(values) > 1 else 0]
        elif name == "scale":
            values = [values[0], 0, 0, values[-1], 0, 0]
        elif name == "rotate" and len(values) == 1:
            cosine, sine = math.cos(math.radians(values[0])), math.sin(math.radians(values[0]))
            values = [cosine, sine, -sine, cosine, 0, 0]
        elif name != "matrix":
            raise NotPlain
        operators.append(" ".join(f"{value:.6f}".rstrip("0") for value in values) + " cm")
    return " ".join(operators)


@lru_cache(maxsize=1024)
def _colour(text: str) -> str:
    colour = parse_color("black" if text == "currentColor" else text)
    if getattr(colour, "space", None) != "srgb":
        raise NotPlain
    return " ".join(f"{channel:.3f}" for channel in colour.coordinates)


def _outline(node: Element) -> str:
    def at(*names: str) -> str:
        return " ".join(f"{float(node.get(name, 0)):.3f}" for name in names)

    match node.tag.rpartition("}")[2]:
        case "path":
            return _path(node.get("d", ""))
        case "rect" if "rx" not in node.attrib:
            return f"{at('x', 'y', 'width', 'height')} re"
        case "line":
            return f"{at('x1', 'y1')} m {at('x2', 'y2')} l"
    raise NotPlain


@_remembered
def _path(data: str) -> str:
    pen = _OperatorPen()
    parse_path(data, pen)
    return " ".join(pen.operators)


def _glyph_name(outline: str) -> str:
    return "G" + hashlib.sha256(outline.encode()).hexdigest()[:10]


class _OperatorPen(BasePen):  # type: ignore[misc]
    """fontTools turns every kind of segment into these four."""

    def __init__(self) -> None:
        super().__init__()
        self.operators: list[str] = []

    def _add(self, operator: str, *points: Point) -> None:
        self.operators += [f"{x:.2f} {y:.2f}".replace(".00", "") for x, y in points] + [operator]

    def _moveTo(self, point: Point) -> None:
        self._add("m", point)

    def _lineTo(self, point: Point) -> None:
        self._add("l", point)

    def _curveToOne(self, *points: Point) -> None:
        self._add("c", *points)

    def _closePath(self) -> None:
        self._add("h")
