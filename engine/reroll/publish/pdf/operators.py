"""The attributes of plain SVG, each as PDF operators."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar
from xml.etree.ElementTree import Element

from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from tinycss2.color4 import parse_color

Point = tuple[float, float]
T = TypeVar("T")
Text = TypeVar("Text", str, bytes)

_CAPS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}


class NotPlain(Exception):
    pass


def cached_by_size(function: Callable[[Text], T]) -> Callable[[Text], T]:
    """Cache many small inputs (formulas, glyphs), but only a few large ones (plots)."""
    many, few = lru_cache(maxsize=1024)(function), lru_cache(maxsize=16)(function)
    return lambda text: (many if len(text) < 16_000 else few)(text)


def properties(node: Element) -> dict[str, str]:
    return node.attrib | dict(re.findall(r"([\w-]+): *([^;]+)", node.get("style", "")))


def pen(style: dict[str, str]) -> str:
    dashes = " ".join(f"{dash:f}" for dash in numbers_in(style["stroke-dasharray"], any_count=True))
    return (
        f"{colour(style['stroke'])} RG {style['stroke-width'].removesuffix('px')} w "
        f"{_CAPS[style['stroke-linecap']]} J {_JOINS[style['stroke-linejoin']]} j "
        f"[{dashes}] {style['stroke-dashoffset']} d"
    )


def numbers_in(text: str, any_count: bool = False) -> list[float]:
    numbers = [float(number) for number in re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", text)]
    if not (numbers or any_count):
        raise NotPlain
    return numbers


@lru_cache(maxsize=4096)
def transform(text: str) -> str:
    operators = []
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", text):
        values = numbers_in(arguments)
        if name == "translate":
            values = [1, 0, 0, 1, values[0], values[1] if len(values) > 1 else 0]
        elif name == "scale":
            values = [values[0], 0, 0, values[-1], 0, 0]
        elif name == "rotate" and len(values) == 1:
            cosine, sine = math.cos(math.radians(values[0])), math.sin(math.radians(values[0]))
            values = [cosine, sine, -sine, cosine, 0, 0]
        elif name == "rotate":
            angle, x, y = values
            operators.append(transform(f"translate({x} {y}) rotate({angle})"))
            values = [1, 0, 0, 1, -x, -y]
        elif name != "matrix":
            raise NotPlain
        operators.append(" ".join(f"{value:.6f}".rstrip("0") for value in values) + " cm")
    return " ".join(operators)


@lru_cache(maxsize=1024)
def colour(text: str) -> str:
    parsed = parse_color("black" if text == "currentColor" else text)
    if getattr(parsed, "space", None) != "srgb":
        raise NotPlain
    return " ".join(f"{channel:.3f}" for channel in parsed.coordinates)


def outline_of(node: Element) -> str:
    def at(*names: str) -> str:
        return " ".join(f"{float(node.get(name, 0)):.3f}" for name in names)

    match node.tag.rpartition("}")[2]:
        case "path":
            return _path(node.get("d", ""))
        case "rect" if "rx" not in node.attrib:
            return f"{at('x', 'y', 'width', 'height')} re"
        case "polygon":
            return _path(f"M{node.attrib['points']}Z")
        case "line":
            return f"{at('x1', 'y1')} m {at('x2', 'y2')} l"
    raise NotPlain


@cached_by_size
def _path(data: str) -> str:
    recorder = _OperatorPen()
    parse_path(data, recorder)
    return " ".join(recorder.operators)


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
