"""A DataFrame that a chunk shows. It is read from pandas' own HTML, and so has pandas' digits."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import groupby

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.text.scanner import split_math
from reroll.weave.tables import grid

_NUMBER = re.compile(r"[-+]?[$€£]?\d[\d,.]*(?:e[-+]\d+)?%?|NaN|nan|<NA>|-?inf|…|")
_UNSEEN = ("style", "script", "button", "svg")  # Colab puts buttons beside a table
_STRUCTURE = ("div", "p", "small", "table", "caption", "thead", "tbody", "tr", "th", "td")


def read_frame(html: str, place: Place) -> n.Nodes:
    """A table in the report's style, unless it has colours or markup of its own."""
    frame = _Frame()
    frame.feed(html)
    frame.close()
    hint = "show a summary, or the first rows"
    limits.check(len(frame.body), limits.TABLE_ROWS, "rows in a table", place, hint)
    has_styles = re.search(r"#T_\w+[^{}<]*\{", html)
    if has_styles or frame.has_markup or frame.tables != 1:
        return (n.Unread(place, html, "html"),)
    return (*_note(frame.above, place), _table(frame, place), *_note(frame.below, place))


@dataclass
class _Cell:
    tag: str
    attributes: dict[str, str]
    text: str = ""


@dataclass
class _Column:
    labels: list[str]  # one from each row of the header
    values: list[str]
    is_index: bool


class _Frame(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.head: list[list[_Cell]] = []
        self.body: list[list[_Cell]] = []
        self.above = ""  # a caption
        self.below = ""  # such as "100 rows × 3 columns"
        self.tables = 0
        self.has_markup = False
        self._rows = self.body
        self._cell: _Cell | None = None
        self._unseen = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen:
            return
        if tag in _UNSEEN:
            self._unseen = tag
        elif tag not in _STRUCTURE:
            self.has_markup = True
        elif tag == "table":
            self.tables += 1
        elif tag in ("thead", "tbody"):
            self._rows = self.head if tag == "thead" else self.body
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("th", "td") and self._rows:
            self._cell = _Cell(tag, {key: value or "" for key, value in attrs})
            self._rows[-1].append(self._cell)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = ""
        elif tag in ("th", "td"):
            self._cell = None

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if self._cell:
            self._cell.text += data
        elif self.head or self.body:
            self.below += data
        else:
            self.above += data


def _columns(frame: _Frame, place: Place) -> list[_Column]:
    def element(cell: _Cell) -> n.Node:
        text = n.Text(place, "…" if cell.text.strip() == "..." else cell.text)
        return n.Element(place, (text,), n.Attributes(values=cell.attributes), tag=cell.tag)

    rows = (n.Element(place, tuple(map(element, row)), tag="tr") for row in frame.head + frame.body)
    cells = grid.grid_of(grid.from_html(n.Element(place, tuple(rows), tag="table")))
    head, body = cells[: len(frame.head)], cells[len(frame.head) :]
    for row in head:  # a label that spans columns is repeated over each of them
        for index in range(1, len(row)):
            row[index] = row[index] or row[index - 1]
    # pandas writes the index in <th> cells.
    tags = (cell.tag for cell in (frame.body[0] if body else ()))
    in_index: list[bool] = []
    for cell in body[0] if body else ():
        in_index.append(next(tags, "") == "th" if cell else in_index[-1])
    return [
        _Column(
            [grid.text_of(row[index]) for row in head],
            [grid.text_of(row[index]) for row in body],
            is_index=bool(body) and in_index[index],
        )
        for index in range(len(cells[0]) if cells else 0)
    ]


def _table(frame: _Frame, place: Place) -> n.Table:
    columns = _columns(frame, place)
    if len(columns) > 1 and _is_row_numbers(columns[0]):
        del columns[0]
    # pandas gives the name of the rows a line of the header to itself.
    names_rows = not any(any(column.labels[-1:]) for column in columns if not column.is_index)
    upper = max(len(frame.head) - 1 - names_rows, 0)  # the levels above the last
    rows = [_groups(columns, level, place) for level in range(upper)]
    headers = (_header(column, upper, names_rows, place) for column in columns)
    rows.append(tuple(n.Cell(place, header) for header in headers))
    for number in range(len(frame.body)):
        rows.append(tuple(_body_cell(column, number, place) for column in columns))
    numeric = tuple(map(_is_numeric, columns))
    made = tuple(n.Row(place, cells) for cells in rows)
    return n.Table(place, made, header_rows=upper + 1, numeric=numeric)


def _groups(columns: list[_Column], level: int, place: Place) -> tuple[n.Cell, ...]:
    """A row of the header, in which a label spans the columns that it is over."""
    groups = groupby(columns, key=lambda column: (column.is_index, column.labels[: level + 1]))
    return tuple(
        n.Cell(place, _with_math(labels[-1], place), span=len(list(under)))
        for (_, labels), under in groups
    )


def _is_row_numbers(column: _Column) -> bool:
    counted = [str(number) for number in range(len(column.values))]
    return column.is_index and not any(column.labels) and column.values == counted


def _is_numeric(column: _Column) -> bool:
    return all(_NUMBER.fullmatch(value) for value in column.values)


def _header(column: _Column, upper: int, names_rows: bool, place: Place) -> n.Nodes:
    """The last row of the header. The corner cell names both the rows and the columns."""
    labels = [label for label in column.labels[upper:] if label]
    if column.is_index and names_rows and len(labels) > 1 and column.labels[-1]:
        rows_name = labels.pop()
        labels[-1] = f"{rows_name} \\ {labels[-1]}"
    nodes: list[n.Node] = []
    for label in labels:
        nodes += [n.LineBreak(place), *_with_math(label, place)]
    return tuple(nodes[1:])


def _body_cell(column: _Column, number: int, place: Place) -> n.Cell:
    """A `$` in data is a dollar sign, unless the whole cell is one formula."""
    text = column.values[number]
    if column.is_index or split_math(text)[::2] == ["", ""]:
        return n.Cell(place, _with_math(text, place))
    if text.startswith("-") and _NUMBER.fullmatch(text):
        text = "−" + text.removeprefix("-")
    return n.Cell(place, (n.Text(place, text),))


def _with_math(text: str, place: Place) -> n.Nodes:
    nodes: list[n.Node] = []
    for index, part in enumerate(split_math(text)):
        if index % 2:
            nodes.append(n.Unread(place, part, "inline"))
        elif part:
            nodes.append(n.Text(place, part))
    return tuple(nodes)


def _note(text: str, place: Place) -> n.Nodes:
    words = _with_math(" ".join(text.split()), place)
    return (n.Paragraph(place, words, n.styled_as("table-note")),) if words else ()
