"""A table with three rules, a header on each page, and its numbers aligned on the point."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.publish.html import table_widths, tables
from reroll.weave.tables.grid import cells_in, grid_of, has_header, text_of
from reroll.word import css
from reroll.word.elements import Json
from reroll.word.grids import GridCell, GridRow, grid
from reroll.word.ooxml import Layout
from reroll.word.styles import CELL_PADDING, TABLE_SCALE

if TYPE_CHECKING:
    from reroll.word.writer import Writer

MOST_COLUMNS = 63  # that Word allows
CELL_CONTENT = "cell-content"  # the class of a span that has the style of an HTML cell
_MONOSPACED, _TO_SPARE = 0.53, 0.25  # ems: of a letter of code, and in each cell
_PICTURE, _LIST_INDENT = 12, 2.5  # ems
_ROOM_TO_SIGN = 28  # points
# In a div of one of these classes, a table has the whole width, and this style.
KINDS = {
    "revisions": "Table", "approvals": "Approvals", "nomenclature": "Nomenclature",
    "landscape": "Table",
}  # fmt: skip
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")


@dataclass(frozen=True)
class _Column:
    index: int
    cells: list[n.Cell | None]  # None where the cell on the left spans it
    align: str
    pads: list[float]  # the ems after each cell
    least: float  # the ems that it needs, with every cell wrapped
    most: float  # and with none wrapped


def write(writer: "Writer", table: n.Table, kind: str) -> list[Json]:
    """As in the PDF, a wide table gets smaller type, and a very wide one is shown in parts."""
    cells_by_row, top = grid_of(table), table.header_rows
    found = [
        _column(index, list(cells), top, *tables.column_style(table, index, cells, writer.words))
        for index, cells in enumerate(zip(*cells_by_row, strict=True))
    ]
    if not found:
        return []
    scale = writer.letter_width
    found = [replace(each, least=scale * each.least, most=scale * each.most) for each in found]
    usual = TABLE_SCALE * writer.size
    parts = tables.parts_that_fit(
        found, cells_by_row, lambda part: _fits(part, writer.room, tables.SMALLEST * usual)
    )
    size = min(usual, *(_largest_type(part, writer.room) for part in parts))
    size = max(size, tables.SMALLEST * usual)
    blocks = []
    for part in parts:
        widths = _widths(part, writer.room, size)
        spare = writer.room - sum(widths)
        if table.widths and len(parts) == 1:
            widths = _as_asked(part, tables.shares_of(table, len(part)), writer.room, size)
        elif kind == "nomenclature":
            widths[-1] += spare
        elif kind == "approvals":
            widths = [writer.room / len(part)] * len(part)  # so there is room to sign
        elif kind:
            widths = [width + spare / len(widths) for width in widths]
        made = _rows(writer, table, found, part, widths, size)
        if kind == "approvals":
            made[1:] = [replace(row, height=_ROOM_TO_SIGN) for row in made[1:]]
        if made := made if has_header(table) else made[top:]:
            blocks += grid(KINDS.get(kind, "Table"), widths, made, writer.layout)
    return blocks


def _column(
    index: int, cells: list[n.Cell | None], top: int, align: str, is_numeric: bool
) -> _Column:
    """The first `top` cells are in the header."""
    body = [text_of(cell) for cell in cells[top:]]
    pads = [0.0] * len(cells)
    if is_numeric:
        cells = [*cells[:top], *(cell and tables.with_minus(cell) for cell in cells[top:])]
        if align == "right":
            pads[top:] = tables.decimal_pads(body)
    sizes = [
        _extent(cell, is_header=row < top)
        for row, cell in enumerate(cells)
        if cell and cell.span == 1
    ]
    least = max((least for least, _ in sizes), default=0)
    most = max((most for _, most in sizes), default=0)
    if is_numeric:
        widths = (_ems(text, False) + pad for text, pad in zip(body, pads[top:], strict=True))
        least = max([least, *widths])
    return _Column(index, cells, align, pads, max(least, 1), max(most, least, 1))


def _extent(cell: n.Cell, is_header: bool) -> tuple[float, float]:
    """The ems of its longest word or formula, and of all of it on one line."""
    text = text_of(cell)
    is_bold = is_header or any(part.style == "strong" for part in find(n.Styled, cell))
    others = [1.2 * math.formula.width + 0.5 for math in find(n.Math, cell) if math.formula]
    others += [_PICTURE for _ in find(n.Picture, cell)]
    words = table_widths.kept_whole(text)
    least, most = max((_ems(word, is_bold) for word in words), default=0), _ems(text, is_bold)
    if any(find(n.Code, cell)):
        least = max(least, _MONOSPACED * max(map(len, words), default=0))
        most = max(most, _MONOSPACED * len(text))
    indent = _LIST_INDENT if any(find(n.ItemList, cell)) else 0
    return max([least, *others]) + indent, most + sum(others) + indent


def _ems(text: str, is_bold: bool) -> float:
    # Word may take a raised digit from another font, so each is given the room of a full one.
    return table_widths.ems(text.translate(_LOWERED), is_bold) + _TO_SPARE


def _largest_type(part: list[_Column], room: float) -> float:
    return (room - 2 * CELL_PADDING * len(part)) / sum(column.least for column in part)


def _fits(part: list[_Column], room: float, smallest: float) -> bool:
    return len(part) <= MOST_COLUMNS and _largest_type(part, room) >= smallest


def _widths(part: list[_Column], room: float, size: float) -> list[float]:
    """Each column has what it needs, and a share of the rest by how much more it could use."""
    least = [size * column.least + 2 * CELL_PADDING for column in part]
    wanted = [size * (column.most - column.least) for column in part]
    spare = room - sum(least)
    if spare < 0:
        return [width * room / sum(least) for width in least]
    share = min(1, spare / sum(wanted)) if any(wanted) else 0
    return [width + share * more for width, more in zip(least, wanted, strict=True)]


def _as_asked(part: list[_Column], shares: list[float], room: float, size: float) -> list[float]:
    """A column that needs more than its share takes it from those that have some to spare."""
    least = [size * column.least + 2 * CELL_PADDING for column in part]
    extra = [max(share * room - width, 0) for share, width in zip(shares, least, strict=True)]
    kept = min(1, max(room - sum(least), 0) / sum(extra)) if any(extra) else 0
    return [width + kept * more for width, more in zip(least, extra, strict=True)]


def _fill(cell: n.Cell) -> str:
    match cell.children:
        case (n.Span() as content,) if CELL_CONTENT in content.attributes.classes:
            return css.background(content)
    return ""


def _rows(
    writer: "Writer",
    table: n.Table,
    columns: list[_Column],
    part: list[_Column],
    widths: list[float],
    size: float,
) -> list[GridRow]:
    count, top = len(part[0].cells), table.header_rows
    rows = []
    for row in range(count):
        style = "Table Heading" if row < top else "Table Text"
        if size < TABLE_SCALE * writer.size:
            style = writer.parts.resized(style, size)
        is_tied = count <= tables.KEPT_WHOLE or row <= top or row == count - 2
        is_tied = is_tied if row < count - 1 else writer.layout.keeps_with_next
        layout = Layout(style, keeps_with_next=is_tied)
        whole_row = [column.cells[row] for column in columns]
        cells, left = [], 0
        for start, span in cells_in(whole_row, [column.index for column in part]):
            column, cell = columns[start], whole_row[start]
            assert cell
            is_group = tables.is_group(table, row, cell)
            align = css.alignment(cell) or ("center" if is_group else column.align)
            own = replace(layout, align=align, right=size * column.pads[row])
            inner = writer.inside(sum(widths[left : left + span]) - 2 * CELL_PADDING, own)
            made = GridCell(inner.write(cell.children), span, fill=_fill(cell))
            if is_group or row == top - 1:
                made = replace(made, rule="bottom")
            elif tables.is_ruled(table, row):
                made = replace(made, rule="top")
            cells.append(replace(made, level="bottom") if row < top else made)
            left += span
        is_long = any(len(text_of(column.cells[row])) > 500 for column in part)
        rows.append(GridRow(cells, is_header=row < top, may_split=is_long))
    return rows
