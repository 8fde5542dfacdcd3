"""Set a table: its caption above, numbers aligned on the point, never wider than the page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.text.words import Words
from reroll.weave.tables.grid import cells_of, children_of, from_html, grid_of, text_of

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

Column = TypeVar("Column")

LINE = 38.0  # ems of a table's type across the page
SMALLEST = 0.68  # the smallest font scale; a table that is still too wide is split
KEPT_WHOLE = 16  # rows
LETTER, PADDING = 0.52, 1.2  # ems
LONG_WORD = 20  # letters; a longer one may be broken
_NUMBER = re.compile(r"[-−+]?[$€£]?\d[\d,]*(?P<decimals>\.\d+)?(?P<percent>%?)")
_ONE = r"[-−+]?[$€£]?(\d[\d,]*(\.\d+)?|∞)(\s×\s10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?[%°]?"
_MARGIN = rf"\s±\s{_ONE}|\s\({_ONE},\s{_ONE}\)"


@dataclass(frozen=True)
class _Column:
    cells: list[str]  # as HTML
    width: float  # the least that it needs, in ems


def write(writer: "Writer", table: n.Table, caption: str = "") -> str:
    grid = grid_of(table)
    columns = []
    for index, cells in enumerate(zip(*grid, strict=True)):
        align, is_numeric = column_style(table, index, cells, writer.words)
        columns.append(_column(writer, cells, align, is_numeric))
    line = LINE * writer.stretch
    parts = parts_that_fit(columns, grid, lambda part: _width(part) * SMALLEST <= line)
    widest = max((_width(part) for part in parts), default=line)
    has_header = bool(grid) and any(cell and cell.children for cell in grid[0])
    html = "".join(_part(part, has_header, line / widest) for part in parts)
    classes = ["table"]
    if 0 < len(grid) <= KEPT_WHOLE:
        classes.append("whole" if len(parts) == 1 else "whole-parts")
    return (
        writer.tag("div", caption + html, n.styled_as(*classes), data_place=writer.mark(table))
        + "\n"
    )


def write_if_too_wide(writer: "Writer", element: n.Element) -> str | None:
    """An HTML table keeps its own styles, unless it needs our layout to fit the page."""
    table = from_html(element)
    longest: dict[int, int] = {}  # the letters in each column's longest word
    for row in table.children:
        for index, cell in enumerate(cells_of(row)):
            longest[index] = max([longest.get(index, 0), *map(len, text_of(cell).split())])
    width = sum(LETTER * letters + PADDING for letters in longest.values())
    if width <= LINE * writer.stretch * 0.9:
        return None
    captions = "".join(
        writer.tag("p", writer.write(caption.children), n.styled_as("caption"))
        for caption in children_of(element, "caption")
    )
    return captions + write(writer, table)


def column_style(
    table: n.Table, index: int, cells: Sequence[n.Cell | None], words: Words
) -> tuple[str, bool]:
    """A column's alignment, and whether it holds numbers. A typed table has only its text."""
    is_numeric = index < len(table.numeric) and table.numeric[index]
    is_numeric = is_numeric or _look_like_numbers([text_of(cell) for cell in cells[1:]], words)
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


def _column(
    writer: "Writer", cells: Sequence[n.Cell | None], align: str, is_numeric: bool
) -> _Column:
    header, *body = map(text_of, cells)
    words = header.split() + (body if is_numeric else " ".join(body).split())
    longest = max(map(len, words), default=0)
    classes = [align]
    if is_numeric:
        classes.append("nowrap")
    if longest > LONG_WORD:
        classes.append("anywhere")
    pads = decimal_pads(body) if is_numeric and "right" in classes else [0.0] * len(body)
    written = [_cell(writer, "th", cells[0], classes, 0)]
    for cell, pad in zip(cells[1:], pads, strict=True):
        shown = with_minus(cell) if cell and is_numeric else cell
        written.append(_cell(writer, "td", shown, classes, pad))
    letters = longest if is_numeric else min(longest, LONG_WORD)
    formulas = [math.formula.width for math in find(n.Math, *filter(None, cells)) if math.formula]
    return _Column(written, max([LETTER * letters, *formulas]) + PADDING)


def with_minus(cell: n.Cell) -> n.Cell:
    """A hyphen typed before a number is a minus sign."""
    first = next(iter(cell.children), None)
    if not isinstance(first, n.Text) or not first.text.startswith("-"):
        return cell
    minus = replace(first, text="−" + first.text.removeprefix("-"))
    return replace(cell, children=(minus, *cell.children[1:]))


def _cell(writer: "Writer", tag: str, cell: n.Cell | None, classes: list[str], pad: float) -> str:
    if cell is None:
        return ""
    style = f"padding-right:{PADDING / 2 + pad:g}em" if pad else ""
    style = style or cell.attributes.values.get("style", "")
    span = cell.span if cell.span > 1 else ""
    return writer.tag(
        tag,
        writer.write(cell.children),
        n.styled_as(*classes, style=style),
        colspan=span,
        dir=writer.direction(cell),
    )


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


def _part(columns: list[_Column], has_header: bool, scale: float) -> str:
    rows = zip(*(column.cells for column in columns), strict=True)
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in rows)
    style = f' style="font-size:{scale:.2f}em"' if scale < 1 else ""
    header = f"<thead>{head}</thead>" if has_header else ""
    return f"<table{style}>{header}<tbody>{''.join(body)}</tbody></table>"
