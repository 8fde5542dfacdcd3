"""What the readers of a grader's sheet share: a cell's faults, and how its text is compared."""

import re
import unicodedata

from reroll.classes.spreadsheet import Row
from reroll.errors import Fault, shorten

MARK = re.compile(r"[-+]?(\d{1,9}([.,]\d{0,30})?|[.,]\d{1,30})([eE][-+]?0?\d)?")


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


def folded(text: str) -> str:
    """Without regard to case or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold()
