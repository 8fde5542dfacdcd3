"""An HTML table stays as it was written, unless it must give up its styles to fit the page."""

import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.publish.html import tables

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer


def fitted(writer: "Writer", element: n.Element) -> str | None:
    """The table in our own layout, if it needs that."""
    table = as_table(element)
    if not _is_too_wide(table, tables.LINE * writer.stretch):
        return None
    captions = "".join(
        writer.tag("p", writer.write(caption.children), n.styled_as("caption"))
        for caption in _children(element, "caption")
    )
    return captions + tables.write(writer, table)


def as_table(element: n.Element) -> n.Table:
    rows = []
    covered: set[tuple[int, int]] = set()  # by a cell of a row above
    for number, row in enumerate(_children(element, "tr")):
        cells = []
        column = 0
        for cell in _children(row, "td", "th"):
            while (number, column) in covered:
                cells.append(n.Cell(row.place))
                column += 1
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            below = range(number + 1, number + down)
            covered.update(product(below, range(column, column + across)))
            cells.append(n.Cell(cell.place, cell.children, span=across))
            column += across
        rows.append(n.Row(row.place, tuple(cells)))
    return n.Table(element.place, tuple(rows))


def _children(element: n.Element, *tags: str) -> Iterator[n.Element]:
    for child in element.children:
        if isinstance(child, n.Element) and child.tag in tags:
            yield child
        elif isinstance(child, n.Element) and child.tag in ("thead", "tbody", "tfoot"):
            yield from _children(child, *tags)


def _span(cell: n.Element, name: str) -> int:
    count = re.match(r"[1-9]\d{,2}", cell.attributes.values.get(name, ""))
    return int(count[0]) if count else 1


def _is_too_wide(table: n.Table, line: float) -> bool:
    """Whether it overruns the page even with every cell wrapped."""
    longest: dict[int, int] = {}  # word, by column
    for row in table.children:
        for index, cell in enumerate(tables.cells_of(row)):
            lengths = map(len, tables.text_of(cell).split())
            longest[index] = max([longest.get(index, 0), *lengths])
    width = sum(tables.LETTER * letters + tables.PADDING for letters in longest.values())
    return width > line * 0.9
