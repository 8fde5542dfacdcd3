"""A DataFrame that a chunk shows. It is read from pandas' own HTML, and so has pandas' digits."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place

_MATH = re.compile(r"(\$(?![\s)])[^$]+(?<!\s)\$(?!\d))")
_NUMBER = re.compile(r"[-+]?[$€£]?\d[\d,.]*(?:e[-+]\d+)?%?|NaN|nan|<NA>|-?inf|…|")
_UNSEEN = ("style", "script", "button", "svg")  # Colab puts buttons beside a table
_STRUCTURE = ("div", "p", "small", "table", "caption", "thead", "tbody", "tr", "th", "td")


def shown(html: str, place: Place) -> n.Nodes:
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
    is_label: bool
    across: int = 1
    down: int = 1
    text: str = ""


@dataclass
class _Column:
    labels: list[str] = field(default_factory=list)  # one from each row of the header
    values: list[str] = field(default_factory=list)
    is_index: bool = False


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
            given = dict(attrs)
            self._cell = _Cell(tag == "th", _span(given, "colspan"), _span(given, "rowspan"))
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


def _span(attributes: dict[str, str | None], name: str) -> int:
    count = re.fullmatch(r"[1-9]\d{,3}", attributes.get(name) or "")
    return int(count[0]) if count else 1


def _columns(frame: _Frame) -> list[_Column]:
    """A label that spans columns is repeated over each. One that spans rows stands in the first."""
    head = [[cell for cell in row for _ in range(cell.across)] for row in frame.head]
    body = []
    free_from: dict[int, int] = {}  # for each column, the row at which a span ends
    for number, row in enumerate(frame.body):
        cells: list[_Cell] = []
        for cell in row:
            while free_from.get(len(cells), 0) > number:
                cells.append(_Cell(is_label=True))
            free_from[len(cells)] = number + cell.down
            cells += [cell] + [_Cell(cell.is_label)] * (cell.across - 1)
        body.append(cells)
    columns = []
    for index in range(max(map(len, head + body), default=0)):
        is_index = bool(body) and index < len(body[0]) and body[0][index].is_label
        labels = [_text(row, index) for row in head]
        columns.append(_Column(labels, [_text(row, index) for row in body], is_index))
    return columns


def _text(row: list[_Cell], index: int) -> str:
    text = " ".join(row[index].text.split()) if index < len(row) else ""
    return "…" if text == "..." else text


def _table(frame: _Frame, place: Place) -> n.Table:
    columns = _columns(frame)
    if len(columns) > 1 and _only_counts(columns[0]):
        del columns[0]
    # pandas gives the name of the rows a line of the header to itself.
    names_rows = not any(any(column.labels[-1:]) for column in columns if not column.is_index)
    rows = [tuple(n.Cell(place, _header(column, names_rows, place)) for column in columns)]
    for number in range(len(frame.body)):
        rows.append(tuple(_body_cell(column, number, place) for column in columns))
    aligns = tuple("right" if _is_numeric(column) else "" for column in columns)
    return n.Table(place, tuple(n.Row(place, cells) for cells in rows), aligns=aligns)


def _only_counts(column: _Column) -> bool:
    counted = [str(number) for number in range(len(column.values))]
    return column.is_index and not any(column.labels) and column.values == counted


def _is_numeric(column: _Column) -> bool:
    return all(_NUMBER.fullmatch(value) for value in column.values)


def _header(column: _Column, names_rows: bool, place: Place) -> n.Nodes:
    """Each level of the columns has a line, and the corner names each on its own line."""
    labels = [label for label in column.labels if label]
    if column.is_index and names_rows and len(labels) > 1 and column.labels[-1]:
        rows_name = labels.pop()
        labels[-1] = f"{rows_name} \\ {labels[-1]}"
    nodes: list[n.Node] = []
    for label in labels:
        nodes += [n.LineBreak(place), *_with_math(label, place)]
    return tuple(nodes[1:])


def _body_cell(column: _Column, number: int, place: Place) -> n.Cell:
    """In data, dollars are dollars, unless they hold the whole cell."""
    text = column.values[number]
    if column.is_index or _MATH.fullmatch(text):
        return n.Cell(place, _with_math(text, place))
    if text.startswith("-") and _NUMBER.fullmatch(text):
        text = "−" + text.removeprefix("-")
    return n.Cell(place, (n.Text(place, text),))


def _with_math(text: str, place: Place) -> n.Nodes:
    nodes: list[n.Node] = []
    for index, part in enumerate(_MATH.split(text)):
        if index % 2:
            nodes.append(n.Unread(place, part, "inline"))
        elif part:
            nodes.append(n.Text(place, part))
    return tuple(nodes)


def _note(text: str, place: Place) -> n.Nodes:
    words = _with_math(" ".join(text.split()), place)
    return (n.Paragraph(place, words, n.styled_as("table-note")),) if words else ()
