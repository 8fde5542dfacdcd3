"""A formula at its size on the line, and a display with its numbers."""

from html import escape
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.image import Formula
from reroll.document.tree import find

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

LINE = 34  # ems


def write(writer: "Writer", math: n.Math) -> str:
    formula = math.formula
    assert formula
    if not formula.width or not formula.height:
        return f'<span style="padding-left:{max(formula.width, 0):.3f}em"></span>'
    style = f"width:{formula.width:.3f}em"
    if not math.is_display:
        style += f";vertical-align:{-formula.depth:.3f}em"
    source, description = writer.address(formula.image), escape(math.description)
    image = f'<img class="math" src="{source}" alt="{description}" style="{style}">'
    if not math.is_display:
        return image
    return _equation(writer, image, formula, list(find(n.EquationRow, math)))


def _equation(writer: "Writer", image: str, formula: Formula, rows: list[n.EquationRow]) -> str:
    if not any(row.shown for row in rows):
        return f'<span class="equation">{image}</span>'
    heights = [50.0] * len(rows)  # in percent
    if len(rows) > 1 and len(formula.rows) == len(rows):
        heights = [100 * (baseline - 0.25) / formula.height for baseline in formula.rows]
    numbers = "".join(
        f'<span class="equation-number" style="top:{height:.1f}%">{_number(writer, row)}</span>'
        for row, height in zip(rows, heights, strict=True)
        if row.shown
    )
    room = 0.7 + max(len(row.shown) for row in rows) / 2
    left = room if formula.width + 2 * room < LINE else 0  # to keep it centred, if it can be
    style = f"padding:0 {room:g}em 0 {left:g}em"
    return f'<span class="equation" style="{style}">{image}{numbers}</span>'


def _number(writer: "Writer", row: n.EquationRow) -> str:
    html = escape(row.shown)
    for label in find(n.Anchor, row):
        html = writer.tag("span", html, label.attributes)
    return html
