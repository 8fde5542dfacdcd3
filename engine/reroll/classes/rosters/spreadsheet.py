"""A CSV, TSV or xlsx file becomes a header and numbered rows of text cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reroll import limits
from reroll.classes.rosters.xlsx import SAVE_HINT, Sheet, read_sheets
from reroll.errors import Fault, Place, ReportError, shorten
from reroll.text.decoding import decode, is_unicode, printable, read_bytes

_XLS = b"\xd0\xcf\x11\xe0"  # the first bytes of each kind of workbook
_XLSX = b"PK\x03\x04"
_SAMPLE_SIZE = 200_000  # characters read to choose the separator
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # decode() removes it, so a line split by it stays whole
_QUOTE_HINT = 'put " at both ends of the cell, and write "" for a quote inside it'


class Row(NamedTuple):
    """`number` is what a spreadsheet shows and `line` what an editor does."""

    file: str
    number: int
    line: int
    cells: list[str]
    separator: str = " | "

    def cell(self, column: int) -> str:
        """One line of text, without padding or the `="007"` that guards zeros from Excel."""
        text = self.cells[column] if column < len(self.cells) else ""
        text = " ".join(text.replace("\u200b", "").split())
        if text.startswith('="') and text[2:].endswith('"'):
            return text[2:-1]
        return text

    def joined(self, columns: Iterable[int]) -> str:
        """The text of several cells, such as a first and a last name."""
        texts = [self.cell(column) for column in columns]
        return " ".join(text for text in texts if text)

    def filled(self) -> dict[int, str]:
        """The text of each cell that has any, by column."""
        texts = {}
        for column in range(len(self.cells)):
            text = self.cell(column)
            if text:
                texts[column] = text
        return texts

    def address(self, column: int) -> str:
        letters = ""
        rest = column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.number}"

    @property
    def place(self) -> Place:
        text = self.separator.join(self.cells[:80]).replace("\n", " ")
        return Place(self.file, self.line, text)


IsKnownTitle = Callable[[str], bool]  # whether the caller knows a column's title


class _HeaderScore(NamedTuple):
    """How much a row looks like a header. Of two, the greater is more like one."""

    known_titles: int
    titles: int


def read_table(path: Path, is_known: IsKnownTitle) -> tuple[Row | None, list[Row]]:
    """The header, which is the row with most titles that the caller knows, and the rows below."""
    data = read_bytes(path)
    file = str(path)
    if data.startswith(_XLS):
        raise ReportError("this is an Excel 97 or encrypted workbook", Place(file), SAVE_HINT)
    is_xlsx = data.startswith(_XLSX)
    rows = _best_sheet(data, file, is_known) if is_xlsx else _best_split(data, file, is_known)
    header = _header(rows, is_known)
    if not header:
        return None, rows
    start = rows.index(header)
    below = [row for row in rows[start + 1 :] if row.cells != header.cells]
    for row in rows[:start]:
        shape = _shape(row)
        if len(shape) > 1 and any(_shape(other) == shape for other in below[: limits.HEAD_ROWS]):
            raise ReportError("a student seems to be above the header", row.place, "move the row")
    return header, below


def encoding_warnings(path: Path) -> list[Fault]:
    """Show how the accents of a sheet that is not Unicode were read. Only a person can tell."""
    data = read_bytes(path) if path.is_file() else b""  # a pipe cannot be read again
    if data.startswith((_XLSX, _XLS)) or is_unicode(data):
        return []
    cells = re.split(f'[{_SEPARATORS}"\n]', decode(data, str(path)))
    accented = dict.fromkeys(cell.strip() for cell in cells if not cell.strip().isascii())
    if not accented:
        return []
    shown = shorten(", ".join(accented), 1000)
    message = f"this file is not Unicode, so it was read as Windows-1252: {shown}"
    return [Fault(message, Place(str(path)), "if any of these is wrong, save it as CSV UTF-8")]


def overlong(header: Row, rows: list[Row]) -> Iterator[Fault]:
    """Rows in which a separator inside a cell, as in `7,5`, has pushed the later cells along."""
    width = len(header.cells)
    narrowest = min((len(row.cells) for row in rows), default=0)
    usual = max(width, narrowest)  # every row may end in empty cells
    for row in rows:
        overflow = "".join(row.cells[width:]).strip()
        if overflow or len(row.cells) > usual:
            message = f"this row has {len(row.cells)} cells, but the header has {width}"
            hint = f"put quotes around a cell that holds `{row.separator}`"
            yield Fault(message, row.place, hint)


def _header(rows: list[Row], is_known: IsKnownTitle) -> Row | None:
    candidates = []
    for row in rows[: limits.HEAD_ROWS]:
        may_be_a_name = row is not rows[0] and ", " in row.place.text  # as in `Student, Test`
        titles_needed = 2 if may_be_a_name else 1
        if _header_score(row, is_known).known_titles >= titles_needed:
            candidates.append(row)
    return max(candidates, key=lambda row: _header_score(row, is_known), default=None)


def _header_score(header: Row, is_known: IsKnownTitle) -> _HeaderScore:
    titles = set(header.filled().values())
    known = [title for title in titles if is_known(title)]
    return _HeaderScore(len(known), len(titles))


def _shape(row: Row) -> dict[int, list[bool]]:
    """For each filled cell, whether it has a digit, a letter, a space and a colon."""
    kinds = (r"\d", r"[^\W\d]", " ", ":")
    shape = {}
    for column, text in row.filled().items():
        shape[column] = [bool(re.search(kind, text)) for kind in kinds]
    return shape


def _bounded(rows: Iterable[Row], file: str) -> list[Row]:
    found = list(islice(rows, limits.REPORTS + limits.HEAD_ROWS + 1))
    limits.check(len(found) - limits.HEAD_ROWS, limits.REPORTS, "students", Place(file))
    widest = max((len(row.cells) for row in found), default=0)
    limits.check(widest, limits.SHEET_COLUMNS, "columns", Place(file))
    return found


def _best_split(data: bytes, file: str, is_known: IsKnownTitle) -> list[Row]:
    text = decode(data, file).replace("\xa0", " ")
    limits.check(text.count("\n"), limits.SHEET_ROWS, "rows", Place(file))
    cells = max(text.count(separator) for separator in _SEPARATORS)
    limits.check(cells, limits.SHEET_CELLS, "cells", Place(file))
    declared = re.match(r'"?sep=([^\w"\n])"?[,;\t ]*\n', text, re.IGNORECASE)
    if declared:
        return _bounded(_split(text, declared.end(), declared[1], file), file)
    head = text[:_SAMPLE_SIZE]
    choices = _NO_SEPARATOR + _SEPARATORS
    separator = max(choices, key=lambda choice: _separator_score(choice, head, file, is_known))
    return _bounded(_split(text, 0, separator, file), file)


def _separator_score(
    separator: str, text: str, file: str, is_known: IsKnownTitle
) -> tuple[int, ...]:
    """How well a separator divides the text. Any header beats none."""
    rows = []
    with suppress(ReportError):  # a bad quote is reported once the separator is chosen
        for row in islice(_split(text, 0, separator, file), limits.HEAD_ROWS):
            rows.append(row)
    header = _header(rows, is_known)
    if header:
        score = _header_score(header, is_known)
        return score.known_titles, score.titles, len(header.cells)
    # A list of names that a spreadsheet saved with empty cells beside them.
    if rows and all(len(row.cells) > 1 and len(row.filled()) == 1 for row in rows):
        return 0, 1
    return 0, 0


def _split(text: str, start: int, separator: str, file: str) -> Iterator[Row]:
    reader = csv.reader(_unpadded_lines(text, start, separator), delimiter=separator, strict=True)
    first_line = 2 if start else 1
    line = first_line
    try:
        for number, cells in enumerate(reader, 1):
            next_line = first_line + reader.line_num
            if "".join(cells).strip():
                row = Row(file, number, line, cells, separator)
                if next_line > line + 1 and _swallows_rows(row):
                    raise ReportError("a quote takes in the rows below", row.place, _QUOTE_HINT)
                yield row
            line = next_line
    except csv.Error as error:
        faulty_line = text.split("\n", line)[line - 1]
        message = "a quote is unclosed or out of place, or a cell is far too long"
        raise ReportError(message, Place(file, line, faulty_line[:200]), _QUOTE_HINT) from error


def _unpadded_lines(text: str, start: int, separator: str) -> Iterator[str]:
    """A strict reader notices an unclosed quote, but takes no padding around a quoted cell."""
    edge = re.escape(separator)
    padded_cell = re.compile(rf'(?<![^{edge}]) *+("(?!"[^"])(?>(?:[^"]+|"")*)") *+(?={edge}|$)')
    for match in re.compile(".*\n|.+").finditer(text, start):
        line = match[0]
        if ' "' in line or '" ' in line:
            line = padded_cell.sub(r"\1", line)
        yield line


def _swallows_rows(row: Row) -> bool:
    """Two stray quotes make a valid cell of all the rows between them."""
    divider = re.compile(f"{re.escape(row.separator)}(?! )")
    for cell in row.cells:
        later_lines = [line for line in cell.split("\n")[1:] if line]
        dividers = [len(divider.findall(line)) for line in later_lines]
        if dividers and min(dividers) >= len(row.cells) - 1:
            return True
    return False


def _best_sheet(data: bytes, file: str, is_known: IsKnownTitle) -> list[Row]:
    sheets = {}
    for name, cells in read_sheets(data, Place(file)).items():
        rows = _bounded(_sheet_rows(cells, file), file)
        if rows:
            sheets[name] = rows
    with_header = [name for name, rows in sheets.items() if _header(rows, is_known)]
    names = with_header or list(sheets)
    if len(names) > 1:
        message = f"the students could be on any of the sheets {shorten(', '.join(names))}"
        raise ReportError(message, Place(file), "hide the other sheets, or save one as CSV")
    return sheets[names[0]] if names else []


def _sheet_rows(sheet: Sheet, file: str) -> Iterator[Row]:
    for number, cells in sheet.items():
        text = "".join(cells)
        if not text.strip():
            continue
        if not text.isprintable():
            cells = [printable(cell) for cell in cells]
        yield Row(file, number, number, cells)
