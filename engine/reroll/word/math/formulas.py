"""A formula in the line, and a display with its numbers."""

from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.errors import Fault, warn
from reroll.resolve.math.alignments import room_for_numbers
from reroll.resolve.math.mathjax import as_mathml
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.grids import GridCell, GridRow, grid
from reroll.word.math import equations
from reroll.word.math.runs import NoEquivalent, m
from reroll.word.ooxml import Layout
from reroll.word.pictures import SizedImage

if TYPE_CHECKING:
    from reroll.word.writer import Writer


def write_inline(writer: "Writer", math: n.Math) -> Json:
    return _lines(writer, math, 1)[0]


def write_display(writer: "Writer", math: n.Math) -> list[Json]:
    """A number stands in a cell beside its row: in the same paragraph, Word would shrink it."""
    rows = list(find(n.EquationRow, math))
    if not any(row.shown for row in rows):
        layout = replace(writer.layout, style="Equation", align="")
        return [e.paragraph(layout, *_lines(writer, math, 1))]
    lines = _lines(writer, math, len(rows))
    beside = [[row] for row in rows] if len(lines) == len(rows) else [rows]
    layout = Layout("Equation", keeps_with_next=writer.layout.keeps_with_next)
    grid_rows = []
    for line, own_rows in zip(lines, beside, strict=True):
        formula = GridCell([e.paragraph(layout, line)], level="center")
        numbers = GridCell([_number(writer, row) for row in own_rows], level="center")
        grid_rows.append(GridRow([formula, numbers]))
    margin = min(writer.size * (room_for_numbers(rows) + 0.5), writer.room / 2)
    return grid("Side by Side", [writer.room - margin, margin], grid_rows, writer.layout)


def _number(writer: "Writer", row: n.EquationRow) -> Json:
    labels = [mark for label in find(n.Anchor, row) for mark in writer.bookmark(label)]
    return e.paragraph(Layout("Equation", align="right"), *labels, e.text(row.shown))


def _lines(writer: "Writer", math: n.Math, count: int) -> list[Json]:
    """The formula in `count` rows if it has that many, and otherwise whole."""
    whole = equations.parse(as_mathml(math.tex, math.is_display, math.definitions))
    rows = equations.rows_of(whole)
    try:
        written = [equations.equation(row) for row in (rows if 1 < count == len(rows) else [whole])]
    except NoEquivalent as lack:
        message = f"Word's equations have nothing for {lack}, so it is shown as a picture"
        warn(Fault(message, math.place))
        return [_picture(writer, math)]
    return [e.raw_inline(m("oMathPara", line) if math.is_display else line) for line in written]


def _picture(writer: "Writer", math: n.Math) -> Json:
    formula = math.formula
    assert formula
    width, height = max(formula.width, 0.1), max(formula.height, 0.1)
    scale = min(writer.size, 0.85 * writer.room / width)
    image = SizedImage(formula.image, scale * width, scale * height)
    return e.image(writer.parts.file_of(image), math.description, image.width, image.height)
