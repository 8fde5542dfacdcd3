"""A formula at its size on the line, and a display with its numbers."""

from html import escape
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.image import Formula
from reroll.document.tree import find
from reroll.resolve.math.alignments import room_for_numbers

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

LINE = 34  # ems
# In a PDF this starts the description of each later piece, which is then tagged with the first.
CONTINUED = "\u2060"


def write(writer: "Writer", math: n.Math) -> str:
    formula = math.formula
    assert formula
    if not formula.width or not formula.height:
        return f'<span style="padding-left:{max(formula.width, 0):.3f}em"></span>'
    if not math.is_display:
        return _inline(writer, formula, math.description)
    rows = list(find(n.EquationRow, math))
    if formula.strips:
        return _in_strips(writer, formula, math.description, rows)
    return _equation(writer, _image(writer, formula, math.description), formula, rows)


def _inline(writer: "Writer", formula: Formula, description: str) -> str:
    """A line may end between two images. Text from right to left would reverse their order."""
    first, *rest = (not writer.has_both_directions and formula.pieces) or (formula,)
    style = f";vertical-align:{-first.depth:.3f}em"
    later = CONTINUED + description if writer.medium == "pdf" else ""
    images = [_image(writer, piece, later, style) for piece in rest]
    return "".join([_image(writer, first, description, style), *images])


def _image(writer: "Writer", formula: Formula, description: str, more_style: str = "") -> str:
    source, style = writer.address(formula.image), f"width:{formula.width:.3f}em{more_style}"
    return f'<img class="math" src="{source}" alt="{escape(description)}" style="{style}">'


def _in_strips(
    writer: "Writer", formula: Formula, description: str, rows: list[n.EquationRow]
) -> str:
    """Each row is as wide as the whole, so the columns stay aligned from page to page."""
    strips = formula.strips
    beside = dict(enumerate(rows, start=(len(strips) - len(rows)) // 2))
    parts = []
    for index, strip in enumerate(strips):
        content = _image(writer, strip, f"row {index + 1}" if index else description)
        if index in beside and beside[index].shown:
            content += _number(writer, beside[index], _level(strip.rows[0], strip))
        style = f"display:block;position:relative;{_padding(formula, rows)}"
        if index in (1, len(strips) - 1):  # no row is left alone on a page
            style += ";break-before:avoid"
        parts.append(f'<span style="{style}">{content}</span>')
    return f'<span class="equation" style="break-inside:auto">{"".join(parts)}</span>'


def _equation(writer: "Writer", image: str, formula: Formula, rows: list[n.EquationRow]) -> str:
    if not any(row.shown for row in rows):
        return f'<span class="equation">{image}</span>'
    heights = [50.0] * len(rows)  # in percent
    if len(rows) > 1 and len(formula.rows) == len(rows):
        heights = [_level(baseline, formula) for baseline in formula.rows]
    numbers = "".join(
        _number(writer, row, height) for row, height in zip(rows, heights, strict=True) if row.shown
    )
    return f'<span class="equation" style="{_padding(formula, rows)}">{image}{numbers}</span>'


def _level(baseline: float, formula: Formula) -> float:
    """Where the middle of a row's number goes, in percent from the top."""
    return 100 * (baseline - 0.25) / formula.height


def _padding(formula: Formula, rows: list[n.EquationRow]) -> str:
    room = room_for_numbers(rows)
    left = room if formula.width + 2 * room < LINE else 0  # to keep it centred, if it can be
    return f"padding:0 {room:g}em 0 {left:g}em"


def _number(writer: "Writer", row: n.EquationRow, level: float) -> str:
    html = escape(row.shown)
    for label in find(n.Anchor, row):
        html = writer.tag("span", html, label.attributes)
    return f'<span class="equation-number" style="top:{level:.1f}%">{html}</span>'
