"""Cut an inline formula where TeX may end a line: after a relation or a binary operator."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll.resolve.math.alignments import parse

NARROWEST = 1.5  # ems; a smaller piece stays with its neighbour


def cut(svg: str, width: float) -> Iterator[tuple[str, float, float]]:
    """The drawing of each piece, in its own place, with its left and right edges in ems."""
    root = parse(svg)
    row = _outermost_row(root)
    atoms = list(row)
    first, left = 0, 0.0
    for index, atom in enumerate(atoms):
        right = float(atom.get("data-may-start-line", 0))
        if min(right - left, width - right) >= NARROWEST:
            row[:] = atoms[first:index]
            yield ElementTree.tostring(root, encoding="unicode"), left, right
            first, left = index, right
    row[:] = atoms[first:]
    yield ElementTree.tostring(root, encoding="unicode"), left, width


def _outermost_row(root: Element) -> Element:
    r"""A switch, such as \displaystyle, does not stop a break. Braces and \left do."""
    row = root
    while len(row) == 1 and row[0].get("data-mml-node") in (None, "math", "mstyle"):
        if row is not root and "transform" in row[0].attrib:
            break
        row = row[0]
    return row
