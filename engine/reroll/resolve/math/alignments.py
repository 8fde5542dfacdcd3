"""The rows of an alignment, in MathJax's SVG."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll.document import nodes as n

EM = 1000  # units of MathJax's SVG


@dataclass(frozen=True)
class Row:
    """In ems, downwards from the baseline of the formula."""

    baseline: float
    top: float


def room_for_numbers(rows: Sequence[n.EquationRow]) -> float:
    """The ems to keep free beside a display."""
    longest = max((len(row.shown) for row in rows), default=0)
    return 0.7 + longest / 2 if longest else 0


def rows_of(svg: str) -> list[Row]:
    """Empty, unless the formula is one alignment."""
    path = _path_to_table(parse(svg))
    shift, scale = 0.0, 1.0
    for node in path:
        shift += scale * _vertical(node, "translate", 0)
        scale *= _vertical(node, "scale", 1)
    rows = []
    for node in path[-1] if path else ():
        if _is_row(node):
            baseline = (shift + scale * _vertical(node, "translate", 0)) / EM
            rows.append(Row(baseline, baseline + scale * float(node.get("data-above", 0))))
    return rows


def one_row_each(svg: str) -> Iterator[str]:
    """The drawing of each row, in its own place. Nothing if rules run between the rows."""
    root = parse(svg)
    table = _path_to_table(root)[-1]
    rows = list(table)
    if all(map(_is_row, rows)):
        for row in rows:
            table[:] = [row]
            yield ElementTree.tostring(root, encoding="unicode")


def parse(svg: str) -> Element:
    return ElementTree.fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', ""))


def _is_row(node: Element) -> bool:
    return node.get("data-mml-node") == "mtr"


def _path_to_table(root: Element) -> list[Element]:
    path = [root]
    while path[-1].get("data-mml-node") != "mtable":
        drawn = [child for child in path[-1] if len(child) or child.tag != "g"]  # not spaces
        if len(drawn) != 1:
            return []
        path += drawn
    return path


def _vertical(node: Element, operation: str, default: float) -> float:
    given = re.search(rf"{operation}\((?:[^,)]*,)?([^,)]*)\)", node.get("transform", ""))
    return float(given[1]) if given else default
