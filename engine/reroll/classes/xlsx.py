"""The visible sheets of an xlsx workbook, with cells as the spreadsheet shows them."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reroll import limits
from reroll.errors import Place, ReportError

SAVE_HINT = "save the sheet as xlsx or CSV, without a password"
_ROW_NUMBER = re.compile(rb'[^>]*? r="(\d+)"')
_VALUE_CELL = re.compile(
    rb"<c (?P<attributes>[^<>]*+)>(?:<f\b[^<>]*+>(?P<formula>[^<]*+)(?:</f>)?)?"
    rb"(?:<v>(?P<value>[^<]*+)</v>|<v ?/>)?</c>"
)


def read_sheets(data: bytes, place: Place) -> dict[str, Iterator[list[str]]]:
    try:
        book = CalamineWorkbook.from_filelike(_repacked(data, place))
        return {
            sheet.name: map(_texts, book.get_sheet_by_name(sheet.name).to_python(False))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (ReportError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise ReportError("this is not a readable xlsx file", place, SAVE_HINT) from error


def _texts(values: list[Any]) -> list[str]:
    # Excel keeps 15 digits: a longer ID gets an exponent here, rather than wrong digits.
    return [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values]


def _repacked(data: bytes, place: Place) -> io.BytesIO:
    """The workbook, measured before calamine sets memory aside for it, with cells as shown."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [m for m in archive.infolist() if m.filename.endswith((".xml", ".rels"))]
        size = sum(member.file_size for member in members)
        limits.check(size, limits.DOCUMENT_BYTES, "bytes, unpacked", place, "save it as CSV")
        parts = {m.filename: archive.open(m).read(m.file_size) for m in members}
    formats = _telling_formats(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else {}
    if "xl/workbook.xml" not in parts:
        raise ReportError("this is not an xlsx file", place, SAVE_HINT)
    _check_extent(parts, place)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, _as_shown(xml, formats))
    packed.seek(0)
    return packed


def _check_extent(parts: dict[str, bytes], place: Place) -> None:
    """calamine fills the rectangle up to the last cell, and copies a shared string at each use."""
    lengths = [len(item) for item in parts.get("xl/sharedStrings.xml", b"").split(b"si>")[1::2]]
    cells = characters = 0
    for xml in parts.values():
        cells += _area(xml, place)
        shared = re.findall(rb't="s"[^<]{0,99}<(?:\w+:)?v>(\d+)', xml)
        characters += sum(lengths[index] for index in map(int, shared) if index < len(lengths))
    limits.check(
        cells, limits.SHEET_CELLS, "cells", place, "delete any stray cell far from the table"
    )
    limits.check(characters, limits.DOCUMENT_BYTES, "bytes, unpacked", place)


def _area(xml: bytes, place: Place) -> int:
    """Only cells that hold something count: whole columns are often formatted but empty."""
    rows = re.split(rb"<(?:\w{1,9}:)?row\b", xml, maxsplit=limits.SHEET_ROWS + 1)[1:]
    limits.check(len(rows), limits.SHEET_ROWS, "rows", place)
    number = height = width = filled = 0
    for row in rows:
        address = _ROW_NUMBER.match(row)  # it is optional, so rows and cells are counted too
        number = int(address[1]) if address else number + 1
        if cells := row.count(b"</c>") or row.count(b":c>"):
            height, width, filled = max(height, number), max(width, cells), filled + 1
            limits.check(filled - limits.HEAD_ROWS, limits.REPORTS, "students", place)
    for letters in set(re.findall(rb' r="([A-Z]{1,9})\d[^<>/]{0,99}>', xml)):
        width = max(width, sum((c - ord("@")) * 26**i for i, c in enumerate(reversed(letters))))
    return height * width


def _telling_formats(styles: bytes) -> dict[bytes, str]:
    """The styles that change what a number says: leading zeros and percentages."""
    root = ElementTree.fromstring(styles)
    codes = {"9": "0%", "10": "0.00%"}
    for custom in root.iterfind("{*}numFmts/*"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/*"))
    return {b"%d" % i: code for i, code in enumerate(used) if re.fullmatch("0{2,30}|.*%", code)}


def _as_shown(xml: bytes, formats: dict[bytes, str]) -> bytes:
    """calamine reads 00123 as 123, 50% as 0.5, and #REF! or an uncomputed formula as a blank."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        attributes = dict(re.findall(rb'\b([rst])="(\w+)"', cell["attributes"]))
        kind, code = attributes.get(b"t", b"n"), formats.get(attributes.get(b"s", b""), "")
        text = cell["value"] or b""
        if kind == b"n" and not text and cell["formula"] is not None:
            text = b"=" + cell["formula"]
        elif kind == b"n" and text and code.endswith("%"):
            text = b"%g%%" % (float(text) * 100)
        elif kind == b"n" and text and code:
            text = (b"%.15g" % float(text)).zfill(len(code))
        elif kind != b"e":
            return cell[0]
        address = b' r="%s"' % attributes[b"r"] if b"r" in attributes else b""
        return b'<c%s t="str"><v>%s</v></c>' % (address, text)

    signs = [b't="e"', b"<f", *(b's="%s"' % style for style in formats)]
    return _VALUE_CELL.sub(as_text, xml) if re.search(b"|".join(signs), xml) else xml
