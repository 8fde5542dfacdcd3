"""Set a table: its caption above, numbers aligned on the point, never wider than the page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.publish.html import table_widths
from reroll.text.words import Words
from reroll.weave.tables.grid import (
    cells_in,
    children_of,
    grid_of,
    has_header,
    text_of,
    with_html_header,
)

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

Column = TypeVar("Column")

LINE = 38.0  # ems of a table's type across the page
SMALLEST = 0.68  # the smallest font scale; a table that is still too wide is split
KEPT_WHOLE = 16  # rows
PADDING, MONOSPACED = 1.2, 0.5  # ems: in a cell, and of a letter of code
_NUMBER = re.compile(r"[-−+]?[$€£]?\d[\d,]*(?P<decimals>\.\d+)?(?P<percent>%?)")
_ONE = r"[-−+]?[$€£]?(\d[\d,]*(\.\d+)?|∞)(\s×\s10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?[%°]?"
_MARGIN = rf"\s±\s{_ONE}|\s\({_ONE},\s{_ONE}\)"


@dataclass(frozen=True)
class _Column:
    index: int
    classes: tuple[str, ...]
    pads: list[float]  # the ems after each cell
    is_numeric: bool
    width: float  # the least that it needs, in ems


def write(writer: "Writer", table: n.Table, caption: str = "") -> str:
    grid = grid_of(table)
    columns = _columns(table, writer.words)
    line = LINE * writer.stretch
    parts = parts_that_fit(columns, grid, lambda part: _width(part) * SMALLEST <= line)
    widest = max((_width(part) for part in parts), default=line)
    html = ""
    for part in parts:
        rows = [_row(writer, table, row, number, columns, part) for number, row in enumerate(grid)]
        shares = shares_of(table, len(columns)) if len(parts) == 1 else []
        html += _part(table, rows, shares, line / widest)
    classes = ["table"]
    if 0 < len(grid) <= KEPT_WHOLE:
        classes.append("whole" if len(parts) == 1 else "whole-parts")
    return (
        writer.tag("div", caption + html, n.styled_as(*classes), data_place=writer.mark(table))
        + "\n"
    )


def write_if_too_wide(writer: "Writer", element: n.Element) -> str | None:
    """An HTML table keeps its own styles, unless it needs our layout to fit the page."""
    table = with_html_header(element)
    if _least_width(table, writer.words) <= LINE * writer.stretch * 0.9:
        return None
    captions = "".join(
        writer.tag("p", writer.write(caption.children), n.styled_as("caption"))
        for caption in children_of(element, "caption")
    )
    if "kable_wrapper" in element.attributes.classes:  # it only holds tables side by side
        cells = (cell for row in grid_of(table) for cell in row if cell)
        return captions + "".join(writer.write(cell.children) for cell in cells)
    return captions + write(writer, table)


def shares_of(table: n.Table, count: int) -> list[float]:
    """Each column's share of the line, if any is given. Those with none divide what is left."""
    given = list(table.widths[:count])
    others = count - len(given)
    return given + [(1 - sum(given)) / others for _ in range(others)] if given else []


def _least_width(table: n.Table, words: Words) -> float:
    return _width(_columns(table, words))


def _columns(table: n.Table, words: Words) -> list[_Column]:
    by_column = zip(*grid_of(table), strict=True)
    return [_column(table, index, cells, words) for index, cells in enumerate(by_column)]


def column_style(
    table: n.Table, index: int, cells: Sequence[n.Cell | None], words: Words
) -> tuple[str, bool]:
    """A column's alignment, and whether it holds numbers. A typed table has only its text."""
    is_numeric = index < len(table.numeric) and table.numeric[index]
    body = [text_of(cell) for cell in cells[table.header_rows :]]
    is_numeric = is_numeric or _look_like_numbers(body, words)
    align = table.aligns[index] if index < len(table.aligns) else ""
    return align or ("right" if is_numeric else "left"), is_numeric


def _look_like_numbers(texts: list[str], words: Words) -> bool:
    """Numbers, intervals and margins, as they are written in the report's language."""
    to, under, over, undefined, absent = (
        re.escape(words[name]) for name in ("to", "under", "over", "undefined", "no_interval")
    )
    after = rf"( {to} |, {under} |, {over} ){_ONE}|{_MARGIN}|/\d+|\s×\s10\S+|e[-+]\d+"
    numeric = rf"([<>]\s)?{_ONE}({after})?|\({_ONE}({_MARGIN})\)\s×\s10\S+|[—–…]?|{undefined}"
    numeric += rf"|{absent}|{_ONE} \({absent}\)"
    return any(texts) and all(re.fullmatch(numeric, text) for text in texts)


def _column(table: n.Table, index: int, cells: Sequence[n.Cell | None], words: Words) -> _Column:
    align, is_numeric = column_style(table, index, cells, words)
    top = table.header_rows
    pads = [0.0] * len(cells)
    if is_numeric and align == "right":
        pads[top:] = decimal_pads([text_of(cell) for cell in cells[top:]])
    bold: list[str] = []
    plain: list[str] = []
    for number, cell in enumerate(cells):
        if cell and cell.span == 1 and not _tables_in(cell):
            text = text_of(cell)
            pieces = [text] if is_numeric and number >= top else table_widths.kept_whole(text)
            is_bold = number < top or any(find(n.Styled, cell))
            (bold if is_bold else plain).extend(pieces)
    shown = [cell for cell in cells if cell]
    needs = [table_widths.widest(bold, is_bold=True), table_widths.widest(plain) + max(pads)]
    needs += [math.formula.width for math in find(n.Math, *shown) if math.formula]
    for code in find(n.Code, *shown):
        needs.append(MONOSPACED * max(map(len, table_widths.kept_whole(code.text))))
    needs += [_least_width(inner, words) for cell in shown for inner in _tables_in(cell)]
    classes = (align, "nowrap") if is_numeric else (align,)
    return _Column(index, classes, pads, is_numeric, max(needs) + PADDING)


def _tables_in(node: n.Parent) -> list[n.Table]:
    """The outermost tables that it holds."""
    found = []
    for child in node.children:
        if isinstance(child, n.Table):
            found.append(child)
        elif isinstance(child, n.Element) and child.tag == "table":
            found.append(with_html_header(child))
        elif isinstance(child, n.Parent):
            found += _tables_in(child)
    return found


def with_minus(cell: n.Cell) -> n.Cell:
    """A hyphen typed before a number is a minus sign."""
    first = next(iter(cell.children), None)
    if not isinstance(first, n.Text) or not first.text.startswith("-"):
        return cell
    minus = replace(first, text="−" + first.text.removeprefix("-"))
    return replace(cell, children=(minus, *cell.children[1:]))


def _row(
    writer: "Writer",
    table: n.Table,
    row: list[n.Cell | None],
    number: int,
    columns: list[_Column],
    part: list[_Column],
) -> str:
    is_header = number < table.header_rows
    html = ""
    for start, span in cells_in(row, [column.index for column in part]):
        cell, column = row[start], columns[start]
        assert cell
        classes, pad = column.classes, column.pads[number]
        style = f"padding-right:{PADDING / 2 + pad:g}em" if pad else ""
        style = style or cell.attributes.values.get("style", "")
        if column.is_numeric and not is_header:
            cell = with_minus(cell)
        elif table_widths.has_long_word(text_of(cell)):
            classes += ("anywhere",)
        if is_group(table, number, cell):
            classes = ("center", "group")
        html += writer.tag(
            "th" if is_header else "td",
            writer.write(cell.children),
            n.styled_as(*classes, style=style),
            colspan=span if span > 1 else "",
            dir=writer.direction(cell),
        )
    return f'<tr class="ruled">{html}</tr>' if is_ruled(table, number) else f"<tr>{html}</tr>"


def is_ruled(table: n.Table, row: int) -> bool:
    found = table.children[row]
    return isinstance(found, n.Row) and found.is_ruled


def is_group(table: n.Table, row: int, cell: n.Cell) -> bool:
    """Whether it heads several of the headings below it."""
    return row < table.header_rows - 1 and cell.span > 1 and bool(cell.children)


def decimal_pads(numbers: list[str]) -> list[float]:
    """The ems to put after each number, so that their decimal points line up."""
    tails = [_tail(number) for number in numbers]
    longest = max((tail for tail in tails if tail is not None), default=0)
    return [0 if tail is None else longest - tail for tail in tails]


def _tail(text: str) -> float | None:
    """The ems from a number's decimal point to its end. Digits are all half an em wide."""
    number = _NUMBER.fullmatch(text)
    if not number:
        return None
    decimals = len(number["decimals"]) / 2 - 0.25 if number["decimals"] else 0
    return decimals + 0.75 * len(number["percent"])


def _width(columns: list[_Column]) -> float:
    return sum(column.width for column in columns)


def parts_that_fit(
    columns: list[Column], grid: list[list[n.Cell | None]], fits: Callable[[list[Column]], bool]
) -> list[list[Column]]:
    """Each part starts with the first column, which names the rows.

    An estimate is never parted from its interval.
    """
    groups: list[list[Column]] = []
    for column, cell in zip(columns, grid[0] if grid else [], strict=True):
        if groups and cell and "interval" in cell.attributes.classes:
            groups[-1].append(column)
        else:
            groups.append([column])
    if not groups:
        return []
    first, *others = groups
    parts = [first]
    for group in others:
        if len(parts[-1]) > len(first) and not fits(parts[-1] + group):
            parts.append(first)
        parts[-1] = parts[-1] + group
    return parts


def _part(table: n.Table, rows: list[str], shares: list[float], scale: float) -> str:
    # Rounding up would leave the longest words no room.
    styles = [f"font-size:{int(100 * scale) / 100:.2f}em"] if scale < 1 else []
    html = ""
    if shares:
        styles.append(f"width:{sum(shares):.1%}")
        html = "".join(f'<col style="width:{share / (sum(shares) or 1):.1%}">' for share in shares)
    if has_header(table):
        html += f"<thead>{''.join(rows[: table.header_rows])}</thead>"
    style = f' style="{";".join(styles)}"' if styles else ""
    return f"<table{style}>{html}<tbody>{''.join(rows[table.header_rows :])}</tbody></table>"
