"""The visible sheets of an xlsx workbook, with cells as the spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from typing import Any

from reroll import limits
from reroll.errors import Place, ReportError

SAVE_HINT = "save the sheet as xlsx or CSV, without a password"
_STRAY_HINT = "delete any stray cell far from the table"

Sheet = dict[int, list[str]]  # the rows that hold something, by their numbers


def read_sheets(data: bytes, place: Place) -> dict[str, Sheet]:
    from openpyxl import load_workbook  # It is slow to import, and most rosters are CSV files.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.DOCUMENT_BYTES, "bytes, unpacked", place, "save it as CSV")
        # openpyxl warns about features that it would lose on saving, and we only read.
        with warnings.catch_warnings(action="ignore"):
            # One load gives a formula's stored value, and the other gives the formula.
            values = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(data), read_only=True)
            if not values.worksheets:
                raise ReportError("this workbook has no sheet that can be read", place, SAVE_HINT)
            return {
                sheet.title: _read_sheet(sheet, formulas[sheet.title], place)
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            }
    except ReportError:
        raise
    except Exception as error:  # A damaged file can raise almost any exception.
        raise ReportError("this is not a readable xlsx file", place, SAVE_HINT) from error


def _read_sheet(values: Any, formulas: Any, place: Place) -> Sheet:
    # Some programs store a wrong size for the sheet, which would cut rows off.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows: Sheet = {}
    width = cells_read = characters = 0
    for number, (cells, typed) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        limits.check(number, limits.SHEET_ROWS, "rows", place)
        if not cells:
            continue
        texts = list(map(_as_shown, cells, typed))
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            rows[number] = texts
            width = max(width, len(texts))
            limits.check(number * width, limits.SHEET_CELLS, "cells", place, _STRAY_HINT)
        cells_read += len(cells)
        characters += sum(map(len, texts))
        limits.check(cells_read, limits.SHEET_CELLS, "cells", place, _STRAY_HINT)
        limits.check(characters, limits.DOCUMENT_BYTES, "bytes, unpacked", place)
        limits.check(len(rows) - limits.HEAD_ROWS, limits.REPORTS, "students", place)
    return {number: texts + [""] * (width - len(texts)) for number, texts in rows.items()}


def _as_shown(cell: Any, typed: Any) -> str:
    """Keep the zeros of 00123 and the sign of 50%. A formula with no value is not a blank."""
    value = cell.value
    if value is None:
        if typed.data_type == "f" and cell.data_type == "n":
            return str(getattr(typed.value, "text", typed.value))  # An array formula is an object.
        return ""
    if cell.data_type != "n":
        # Excel stores the carriage return of a line break in this form.
        return str(value).replace("_x000D_", "")
    if cell.number_format.endswith("%"):
        return f"{value * 100:g}%"
    # Excel keeps 15 digits, so a longer ID gets an exponent here instead of wrong digits.
    digits = f"{value:.15g}"
    if re.fullmatch("0{2,30}", cell.number_format):
        return digits.zfill(len(cell.number_format))
    return digits
