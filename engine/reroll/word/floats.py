"""Figures, tables and listings with their captions; boxes; and blocks side by side."""

from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find
from reroll.publish.html.floats import in_columns
from reroll.word import elements as e
from reroll.word.css import alignment
from reroll.word.elements import Json
from reroll.word.flow import first_line
from reroll.word.grids import GridCell, GridRow, grid
from reroll.word.ooxml import Layout
from reroll.word.styles import BOX_PADDING

if TYPE_CHECKING:
    from reroll.word.writer import Writer

_FILLS = {"Answer": "F3F7FB", "Callout": "F5F5F5", "Box": "", "Algorithm": ""}
_KEPT_WHOLE = 1_200  # characters; Word would cut off a row that cannot split and outgrows a page
_BETWEEN_COLUMNS = 6  # points


def write(writer: "Writer", node: n.Float) -> list[Json]:
    """A figure's caption goes below it, and any other above."""
    if node.kind != "fig":
        return [*_caption(writer, node), *writer.write(node.children)]
    inner = writer.with_layout(
        style="Figure", align=alignment(node), keeps_with_next=bool(node.lead)
    )
    content = side_by_side(inner, node) if node.columns else inner.write(node.children)
    return [*content, *_caption(writer, node)]


def _caption(writer: "Writer", node: n.Float) -> list[Json]:
    """Word makes its lists of figures and tables from the paragraphs of these two styles."""
    if not node.lead:
        return []
    style = "Caption" if node.kind == "fig" else "Caption Above"
    if node.lead.startswith(node.noun):  # and not a part's "(a)"
        style = {"fig": "Image Caption", "tbl": "Table Caption"}.get(node.kind, style)
    inner = writer.with_layout(style=style, align="")
    line, rest = first_line(node.caption)
    lead = e.element("Strong", [e.text(node.lead)])
    content = (*writer.bookmark(node), lead, e.text(" "), *inner.line(line))
    return [e.paragraph(inner.layout, *content), *inner.write(rest)]


def side_by_side(writer: "Writer", panel: n.Float | n.Columns) -> list[Json]:
    contents = in_columns(panel)
    count = min(panel.columns, len(contents))
    if not count:
        return []
    width = writer.room / panel.columns
    layout = replace(writer.layout, left=0, right=_BETWEEN_COLUMNS)
    cells = [GridCell(writer.inside(width, layout).write(content)) for content in contents]
    cells += [GridCell([])] * (-len(cells) % count)
    rows = [
        GridRow(cells[start : start + count], may_split=isinstance(panel, n.Columns))
        for start in range(0, len(cells), count)
    ]
    return grid("Side by Side", [width] * count, rows, writer.layout)


def write_box(writer: "Writer", node: n.Parent, style: str) -> list[Json]:
    """A table of one cell, which unlike a paragraph's border can hold a table or a list."""
    inner = writer.inside(writer.room - 2 * BOX_PADDING, Layout())
    cell = GridCell(inner.write(node.children), fill=_FILLS[style])
    is_short = len(plain_text(node)) <= _KEPT_WHOLE and len(cell.blocks) < 20
    row = GridRow([cell], may_split=not is_short or any(find(n.Picture, node)))
    return grid(style, [writer.room], [row], writer.layout)
