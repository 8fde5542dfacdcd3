"""A table's cells as a grid, and HTML's `<table>` as our own table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import rewrite_all

WIDEST_SPAN = 999  # columns


def cells_of(row: n.Node) -> list[n.Cell]:
    assert isinstance(row, n.Row)
    return [cell for cell in row.children if isinstance(cell, n.Cell)]


def text_of(cell: n.Cell | None) -> str:
    return plain_text(cell, with_math=False) if cell else ""


def grid_of(table: n.Table) -> list[list[n.Cell | None]]:
    """The rows, padded to one length. A cell is None where the one on its left spans it."""
    grid: list[list[n.Cell | None]] = []
    for row in table.children:
        grid.append([])
        for cell in cells_of(row):
            grid[-1] += [cell] + [None] * (cell.span - 1)
    width = max(map(len, grid), default=0)
    return [row + [n.Cell(table.place)] * (width - len(row)) for row in grid]


def cells_in(row: list[n.Cell | None], columns: Sequence[int]) -> list[tuple[int, int]]:
    """For each cell that reaches these columns: where it starts, and how many of them it spans."""
    spans: dict[int, int] = {}
    for start in columns:
        while row[start] is None:
            start -= 1
        spans[start] = spans.get(start, 0) + 1
    return list(spans.items())


def has_header(table: n.Table) -> bool:
    return any(
        cell.children for row in table.children[: table.header_rows] for cell in cells_of(row)
    )


def with_widths(nodes: n.Nodes, typed: str) -> n.Nodes:
    """Give the tables among these nodes their `tbl-colwidths`, which are percentages."""
    numbers = [float(number) for number in re.findall(r"\d{1,9}(?:\.\d+)?|\.\d+", typed)]
    if not any(numbers):  # such as `auto`
        return nodes
    widths = tuple(number / max(sum(numbers), 100) for number in numbers)
    return rewrite_all(nodes, n.Table, lambda table: replace(table, widths=widths))


def with_html_header(element: n.Element) -> n.Table:
    """The header is the `<thead>`, or else the first rows, if they have only `<th>` cells."""

    def is_heading(row: n.Element) -> bool:
        return all(is_blank(*cell.children) for cell in children_of(row, "td"))

    table = from_html(element)
    count = sum(len(list(children_of(head, "tr"))) for head in children_of(element, "thead"))
    count = count or len(list(takewhile(is_heading, children_of(element, "tr"))))
    if not count:
        return replace(table, children=(n.Row(table.place), *table.children))
    return replace(table, header_rows=count if count < len(table.children) else 1)


def from_html(table: n.Element) -> n.Table:
    """A cell that spans rows goes in the first of them, with empty cells below it."""
    rows = []
    free_from: dict[int, int] = {}  # for each column, the first row that no cell above covers
    for number, row in enumerate(children_of(table, "tr")):
        cells = []
        column = 0
        for cell in children_of(row, "td", "th"):
            while free_from.get(column, 0) > number:
                cells.append(n.Cell(row.place))
                column += 1
            across = min(_span(cell, "colspan"), WIDEST_SPAN)
            end = number + _span(cell, "rowspan")
            free_from |= dict.fromkeys(range(column, column + across), end)
            cells.append(n.Cell(cell.place, cell.children, span=across))
            column += across
        rows.append(n.Row(row.place, tuple(cells)))
    return n.Table(table.place, tuple(rows))


def children_of(element: n.Element, *tags: str) -> Iterator[n.Element]:
    """The children with these tags, including those in `<thead>`, `<tbody>` and `<tfoot>`."""
    for child in element.children:
        if isinstance(child, n.Element) and child.tag in tags:
            yield child
        elif isinstance(child, n.Element) and child.tag in ("thead", "tbody", "tfoot"):
            yield from children_of(child, *tags)


def _span(cell: n.Element, name: str) -> int:
    count = re.match(r"[1-9]\d{,5}", cell.attributes.values.get(name, ""))
    return int(count[0]) if count else 1
