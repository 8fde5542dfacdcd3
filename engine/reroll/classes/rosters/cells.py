"""What the readers and writers of sheets share: a cell's faults, and how its text is treated."""

import re
import unicodedata

from reroll.classes.rosters.spreadsheet import Row
from reroll.errors import Fault, shorten

MARK = re.compile(r"[-+]?(\d{1,9}([.,]\d{0,30})?|[.,]\d{1,30})([eE][-+]?0?\d)?")
ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)  # a long ID, once Excel has saved it
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.]+(e-?\d+)?")
_FORMULA_OR_DATE = re.compile(r"\s*[-=+@]|\d+/\d+$")


class CellError(Exception):
    """What is wrong with a cell, and a hint. Whoever catches it knows which cell."""

    def __init__(self, complaint: str, hint: str) -> None:
        super().__init__(complaint, hint)
        self.complaint = complaint
        self.hint = hint

    def at(self, header: Row, row: Row, column: int) -> Fault:
        where = row.address(column)
        title = header.cell(column)
        if title and row is not header:
            where += f" (row {row.number}, `{shorten(title)}`)"
        text = row.cell(column)
        quoted = f"`{shorten(text)}`" if text else "a blank"
        return Fault(f"{where}: {quoted} {self.complaint}", row.place, self.hint)


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would read as a formula or a date."""
    if _FORMULA_OR_DATE.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def without_apostrophe(text: str) -> str:
    """Undo `as_text`: a spreadsheet keeps the apostrophe when it opens and saves a CSV file."""
    return text[1:] if text == as_text(text[1:]) else text


def half_width(text: str) -> str:
    """`３．５`, as an East Asian keyboard types it, is `3.5`."""
    return _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def folded(text: str) -> str:
    """The text in one case and one Unicode form, for comparing."""
    return unicodedata.normalize("NFKC", text).casefold()
