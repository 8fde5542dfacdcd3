"""A CSV, TSV or xlsx file becomes a header and numbered rows of text cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reroll import limits
from reroll.classes.xlsx import SAVE_HINT, read_sheets
from reroll.errors import Fault, Place, ReportError, shorten
from reroll.text.decoding import decode, printable, read_bytes

_PROBE = 200_000  # characters that settle the separator
_UNDIVIDED = "\x1f"  # decode() removes it, so a line split by it stays whole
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
        return text[2:-1] if text.startswith('="') and text.endswith('"', 2) else text

    def filled(self) -> dict[int, str]:
        return {column: text for column in range(len(self.cells)) if (text := self.cell(column))}

    def address(self, column: int) -> str:
        letters, rest = "", column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.number}"

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.separator.join(self.cells[:80]).replace("\n", " "))


Knows = Callable[[str], bool]


def read_table(path: Path, knows: Knows) -> tuple[Row | None, list[Row]]:
    """The header, which is the row with most titles that the caller knows, and the rows below."""
    data, file = read_bytes(path), str(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ReportError("this is an Excel 97 or encrypted workbook", Place(file), SAVE_HINT)
    is_xlsx = data.startswith(b"PK\x03\x04")
    rows = _best_sheet(data, file, knows) if is_xlsx else _best_split(data, file, knows)
    if not (header := _header(rows, knows)):
        return None, rows
    start = rows.index(header)
    below = [row for row in rows[start + 1 :] if row.cells != header.cells]
    for row in rows[:start]:
        if len(shape := _shape(row)) > 1 and shape in map(_shape, below[: limits.HEAD_ROWS]):
            raise ReportError("a student seems to be above the header", row.place, "move the row")
    return header, below


def overlong(header: Row, rows: list[Row]) -> Iterator[Fault]:
    """Rows in which a separator inside a cell, as in `7,5`, has pushed the later cells along."""
    width = len(header.cells)
    usual = max(width, min((len(row.cells) for row in rows), default=0))
    for row in rows:
        if len(row.cells) > usual or "".join(row.cells[width:]).strip():
            message = f"this row has {len(row.cells)} cells, but the header has {width}"
            yield Fault(
                message, row.place, f"put quotes around a cell that holds `{row.separator}`"
            )


def _header(rows: list[Row], knows: Knows) -> Row | None:
    def is_header(row: Row) -> bool:
        is_name = row is not rows[0] and ", " in row.place.text  # as in `Student, Test`
        return _likeness(row, knows)[0] > is_name

    candidates = filter(is_header, rows[: limits.HEAD_ROWS])
    return max(candidates, key=lambda row: _likeness(row, knows), default=None)


def _likeness(header: Row, knows: Knows) -> tuple[int, int]:
    titles = set(header.filled().values())
    return sum(map(knows, titles)), len(titles)


def _shape(row: Row) -> dict[int, list[bool]]:
    kinds = (r"\d", r"[^\W\d]", " ", ":")
    return {c: [bool(re.search(kind, text)) for kind in kinds] for c, text in row.filled().items()}


def _bounded(rows: Iterable[Row], file: str) -> list[Row]:
    found = list(islice(rows, limits.REPORTS + limits.HEAD_ROWS + 1))
    limits.check(len(found) - limits.HEAD_ROWS, limits.REPORTS, "students", Place(file))
    widest = max((len(row.cells) for row in found), default=0)
    limits.check(widest, limits.SHEET_COLUMNS, "columns", Place(file))
    return found


def _best_split(data: bytes, file: str, knows: Knows) -> list[Row]:
    text = decode(data, file).replace("\xa0", " ")
    limits.check(text.count("\n"), limits.SHEET_ROWS, "rows", Place(file))
    limits.check(max(map(text.count, ",;\t|")), limits.SHEET_CELLS, "cells", Place(file))
    declared = re.match(r'"?sep=([^\w"\n])"?[,;\t ]*\n', text, re.IGNORECASE)
    start = declared.end() if declared else 0

    def merit(separator: str) -> tuple[int, ...]:
        head: list[Row] = []
        with suppress(ReportError):  # a bad quote is reported once the separator is settled
            head.extend(islice(_split(text[:_PROBE], start, separator, file), limits.HEAD_ROWS))
        if header := _header(head, knows):
            return *_likeness(header, knows), len(header.cells)
        return 0, bool(head) and all(len(row.cells) > len(row.filled()) == 1 for row in head)

    separator = declared[1] if declared else max(_UNDIVIDED + "\t;,|", key=merit)
    return _bounded(_split(text, start, separator, file), file)


def _split(text: str, start: int, separator: str, file: str) -> Iterator[Row]:
    # A strict reader notices an unclosed quote, but takes no padding around a quoted cell.
    edge = re.escape(separator)
    padding = re.compile(rf'(?<![^{edge}]) *+("(?!"[^"])(?>(?:[^"]+|"")*)") *+(?={edge}|$)')
    divider = re.compile(f"{edge}(?! )")
    lines = (match[0] for match in re.compile(".*\n|.+").finditer(text, start))
    unpadded = (
        padding.sub(r"\1", line) if ' "' in line or '" ' in line else line for line in lines
    )
    reader = csv.reader(unpadded, delimiter=separator, strict=True)
    line = first = 2 if start else 1
    try:
        for number, cells in enumerate(reader, 1):
            if "".join(cells).strip():
                row = Row(file, number, line, cells, separator)
                # Two stray quotes make a valid cell of all the rows between them.
                for cell in cells if first + reader.line_num > line + 1 else ():
                    inner = [len(divider.findall(part)) for part in cell.split("\n")[1:] if part]
                    if inner and min(inner) >= len(cells) - 1:
                        raise ReportError("a quote takes in the rows below", row.place, _QUOTE_HINT)
                yield row
            line = first + reader.line_num
    except csv.Error as error:
        place = Place(file, line, text.split("\n", line)[line - 1][:200])
        message = "a quote is unclosed or out of place, or a cell is far too long"
        raise ReportError(message, place, _QUOTE_HINT) from error


def _best_sheet(data: bytes, file: str, knows: Knows) -> list[Row]:
    sheets = {
        name: rows
        for name, cells in read_sheets(data, Place(file)).items()
        if (rows := _bounded(_sheet_rows(cells, file), file))
    }
    names = [name for name, rows in sheets.items() if _header(rows, knows)] or list(sheets)
    if len(names) > 1:
        message = f"the students could be on any of the sheets {shorten(', '.join(names))}"
        raise ReportError(message, Place(file), "hide the other sheets, or save one as CSV")
    return sheets[names[0]] if names else []


def _sheet_rows(sheet: Iterable[list[str]], file: str) -> Iterator[Row]:
    for number, cells in enumerate(sheet, 1):
        if (text := "".join(cells)).strip():
            yield Row(
                file, number, number, cells if text.isprintable() else [*map(printable, cells)]
            )
