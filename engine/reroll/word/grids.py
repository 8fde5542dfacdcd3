"""Word's tables, for data and for boxes and columns. Pandoc writes what the cells hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from reroll.word.elements import Json, gap, paragraph, raw_block
from reroll.word.ooxml import Layout, border, shading, style_id, twips, w

_SPACE_BELOW = 4  # points


@dataclass(frozen=True)
class GridCell:
    blocks: Sequence[Json]
    span: int = 1
    rule: str = ""  # the side that has one
    fill: str = ""
    level: str = "top"  # of its content: top, center or bottom


@dataclass(frozen=True)
class GridRow:
    cells: Sequence[GridCell]
    is_header: bool = False  # it is repeated on each page
    may_split: bool = False
    height: float = 0  # the least, in points


def grid(
    style: str, widths: Sequence[float], rows: Sequence[GridRow], around: Layout
) -> list[Json]:
    """It is centred, unless the text around it is indented."""
    left = around.left
    properties = w(
        "tblPr",
        w("tblStyle", val=style_id(style)),
        w("tblW", w=sum(map(twips, widths)), type="dxa"),
        w("tblInd", w=twips(left), type="dxa") if left else w("jc", val="center"),
        w("tblLayout", type="fixed"),
    )
    columns = w("tblGrid", *(w("gridCol", w=twips(width)) for width in widths))
    blocks = [raw_block(f"<w:tbl>{properties}{columns}")]
    for row in rows:
        flags = (
            "" if row.may_split else w("cantSplit"),
            w("trHeight", val=twips(row.height)) if row.height else "",
            w("tblHeader") if row.is_header else "",
        )
        blocks.append(raw_block(f"<w:tr>{w('trPr', *flags)}"))
        column = 0
        for cell in row.cells:
            blocks += _cell(cell, sum(widths[column : column + cell.span]))
            column += cell.span
        blocks.append(raw_block("</w:tr>"))
    below = 0 if style == "Side by Side" else _SPACE_BELOW
    after = paragraph(Layout("Gap", before=below, keeps_with_next=around.keeps_with_next))
    return [*blocks, raw_block("</w:tbl>"), after]


def _cell(cell: GridCell, width: float) -> list[Json]:
    properties = w(
        "tcPr",
        w("tcW", w=twips(width), type="dxa"),
        w("gridSpan", val=cell.span) if cell.span > 1 else "",
        w("tcBorders", border(cell.rule, 0.5)) if cell.rule else "",
        shading(cell.fill) if cell.fill else "",
        w("vAlign", val=cell.level),
    )
    blocks = list(cell.blocks)
    if not blocks or blocks[-1]["t"] != "Para":  # Word refuses a cell that ends in anything else.
        blocks.append(gap())
    return [raw_block(f"<w:tc>{properties}"), *blocks, raw_block("</w:tc>")]
